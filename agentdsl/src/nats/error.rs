//! Why a node is not on the network.

/// Why a [`Node`](super::Node) could not be made, could not connect, or has ended.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name, a URL or a setting cannot be used.
    #[error("{0}")]
    Setting(String),
    /// No server answered.
    #[error("cannot reach a NATS server at {0}")]
    Unreachable(String),
    /// The server has no TLS, or its certificate is not trusted.
    #[error("cannot secure the connection to NATS: {0}")]
    Tls(String),
    /// The credentials cannot be read, or the server refused them.
    #[error("cannot log in to NATS: {0}")]
    Credentials(String),
    /// The stream cannot be made or used.
    #[error("cannot use JetStream: {0}")]
    JetStream(String),
    /// Another process is connected under the node's name.
    #[error("another process is connected as the node `{0}`; give each a name of its own")]
    NameTaken(String),
    /// The node has been closed.
    #[error("the node has closed")]
    Closed,
}

/// The subjects are sound, so the client has ended.
pub(super) fn closed(_: async_nats::SubscribeError) -> Error {
    Error::Closed
}

pub(super) fn jetstream_error(why: impl std::fmt::Display) -> Error {
    Error::JetStream(why.to_string())
}

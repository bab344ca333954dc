//! Where a node's server is, whom it trusts, and how much it holds.

use std::path::PathBuf;
use std::time::Duration;

use tokio_xmpp::xmlstream::Timeouts;

use super::xml::LARGEST;
use crate::remote::transport::Limits;
use crate::time::{hours, millis, secs};

/// Settings for a [`Node`](super::Node), which apply to every agent that logs in through it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    pub(super) server: Option<String>,
    pub(super) root_certificate: Option<PathBuf>,
    pub(super) timeout: Duration,
    pub(super) stanza_size: usize,
    keep_alive: Duration,
    queue: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            server: None,
            root_certificate: None,
            timeout: secs(15),
            stanza_size: 256 << 10,
            keep_alive: secs(30),
            queue: 65_536,
        }
    }
}

impl Config {
    /// The server's `host:port`. The default is the domain of each JID, at port 5222. Either way,
    /// its certificate must be for that domain.
    pub fn server(self, address: impl Into<String>) -> Self {
        Self { server: Some(address.into()), ..self }
    }

    /// Trusts the certificates in this PEM file, in place of the system's.
    pub fn root_certificate(self, path: impl Into<PathBuf>) -> Self {
        Self { root_certificate: Some(path.into()), ..self }
    }

    /// How long the server may take over a step of a login, or to answer a keep-alive. The default
    /// is 15 seconds, and the limit is an hour.
    pub fn timeout(self, limit: Duration) -> Self {
        Self { timeout: limit.clamp(millis(1), hours(1)), ..self }
    }

    /// How long the server may be silent before it is asked for a sign of life. The default is 30
    /// seconds, and the limit is an hour.
    pub fn keep_alive(self, silence: Duration) -> Self {
        Self { keep_alive: silence.clamp(millis(1), hours(1)), ..self }
    }

    /// The most bytes in a stanza that is sent. It must not be above the server's limit, and the
    /// default is Prosody's, 256 KiB.
    pub fn stanza_size(self, bytes: usize) -> Self {
        Self { stanza_size: bytes, ..self }
    }

    /// How many messages may await the server's acknowledgement before sending fails. The default
    /// is 65,536.
    pub fn queue(self, messages: usize) -> Self {
        Self { queue: messages.max(1), ..self }
    }

    pub(super) fn timeouts(&self) -> Timeouts {
        Timeouts { read_timeout: self.keep_alive, response_timeout: self.timeout }
    }

    pub(super) fn limits(&self) -> Limits {
        Limits { queue: self.queue, queue_bytes: 64 << 20, message_size: LARGEST }
    }
}

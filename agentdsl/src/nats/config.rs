//! How a node logs in, how long it waits, and how much it holds.

use std::path::PathBuf;
use std::time::Duration;

use crate::remote::transport::Limits;
use crate::show::opaque_debug;
use crate::time::{hours, millis, minutes, secs};

/// Settings for a [`Node`](super::Node). Its `Debug` shows none of them.
#[derive(Clone)]
#[must_use]
pub struct Config {
    pub(super) credentials: Option<Credentials>,
    pub(super) root_certificate: Option<PathBuf>,
    pub(super) client_certificate: Option<(PathBuf, PathBuf)>,
    pub(super) allows_plaintext: bool,
    pub(super) namespace: String,
    pub(super) has_jetstream: bool,
    pub(super) storage: i64,
    pub(super) replicas: usize,
    pub(super) patience: Duration,
    pub(super) silence: Duration,
    pub(super) jobs: u16,
    pub(super) limits: Limits,
}

#[derive(Clone)]
pub(super) enum Credentials {
    Password { user: String, password: String },
    Token(String),
    Nkey(String),
    File(PathBuf),
}

impl Default for Config {
    fn default() -> Self {
        Self {
            credentials: None,
            root_certificate: None,
            client_certificate: None,
            allows_plaintext: false,
            namespace: "agentdsl".to_owned(),
            has_jetstream: true,
            storage: 1 << 30,
            replicas: 1,
            patience: minutes(1),
            silence: secs(10),
            jobs: 16,
            limits: Limits { queue: 65_536, queue_bytes: 64 << 20, message_size: 1_000_000 },
        }
    }
}

impl Config {
    /// Logs in as a user.
    pub fn password(self, user: impl Into<String>, password: impl Into<String>) -> Self {
        self.credentials(Credentials::Password { user: user.into(), password: password.into() })
    }

    /// Logs in with a token.
    pub fn token(self, token: impl Into<String>) -> Self {
        self.credentials(Credentials::Token(token.into()))
    }

    /// Logs in with the seed of a user's NKey.
    pub fn nkey(self, seed: impl Into<String>) -> Self {
        self.credentials(Credentials::Nkey(seed.into()))
    }

    /// Logs in with a `.creds` file, which holds a JWT and a seed.
    pub fn credentials_file(self, path: impl Into<PathBuf>) -> Self {
        self.credentials(Credentials::File(path.into()))
    }

    fn credentials(self, credentials: Credentials) -> Self {
        Self { credentials: Some(credentials), ..self }
    }

    /// Requires TLS, and trusts the certificates in this PEM file in place of the system's.
    pub fn root_certificate(self, path: impl Into<PathBuf>) -> Self {
        Self { root_certificate: Some(path.into()), ..self }
    }

    /// Requires TLS, and shows the server this certificate. Both are PEM files.
    pub fn client_certificate(self, chain: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { client_certificate: Some((chain.into(), key.into())), ..self }
    }

    /// Lets a server on another machine do without TLS. Whoever is on the way can then read and
    /// change everything, credentials included.
    pub fn allow_plaintext(self) -> Self {
        Self { allows_plaintext: true, ..self }
    }

    /// The name of the stream, and the first word of every subject. Only nodes with the same one
    /// see each other. The default is `agentdsl`.
    pub fn namespace(self, name: impl Into<String>) -> Self {
        Self { namespace: name.into(), ..self }
    }

    /// Stores nothing: mail goes straight to its node, which acknowledges it, and is lost if that
    /// process then crashes. All the nodes of a namespace must agree on this.
    pub fn without_jetstream(self) -> Self {
        Self { has_jetstream: false, ..self }
    }

    /// The most bytes of unhandled mail in the stream, if this node is the one to create it. The
    /// default is 1 GiB.
    pub fn storage(self, bytes: u64) -> Self {
        Self { storage: bytes.max(1).try_into().unwrap_or(i64::MAX), ..self }
    }

    /// How many servers of a cluster keep the stream, if this node is the one to create it. The
    /// default is one.
    pub fn replicas(self, servers: usize) -> Self {
        Self { replicas: servers.max(1), ..self }
    }

    /// How long a message waits for a server that is down or full, and an ask for a node that is
    /// away, before it fails. The default is a minute, and the limit is a year.
    pub fn patience(self, limit: Duration) -> Self {
        Self { patience: limit.clamp(millis(100), hours(365 * 24)), ..self }
    }

    /// How long this node may go unheard before the others take it for dead. The default is ten
    /// seconds, and the limit is an hour.
    pub fn silence(self, limit: Duration) -> Self {
        Self { silence: limit.clamp(millis(100), hours(1)), ..self }
    }

    /// How many of a shared service's messages each agent may have unfinished. The default is 16.
    pub fn jobs(self, messages: u16) -> Self {
        Self { jobs: messages.max(1), ..self }
    }

    /// How many messages may await the server's acknowledgement before sending fails. The default
    /// is 65,536.
    pub fn queue(self, messages: usize) -> Self {
        Self { limits: Limits { queue: messages.max(1), ..self.limits }, ..self }
    }

    /// The most bytes of JSON in a message, in either direction. The default is 1,000,000, which
    /// fits a server's default `max_payload`.
    pub fn message_size(self, bytes: usize) -> Self {
        Self { limits: Limits { message_size: bytes, ..self.limits }, ..self }
    }

    pub(super) fn parcel_size(&self) -> usize {
        super::parcel::FULL.min(self.limits.message_size)
    }

    /// The time between signs of life, of which a few can be lost.
    pub(super) fn beat(&self) -> Duration {
        self.silence / 5
    }
}

opaque_debug!(Config);

//! Who may use a service, and how much.

use std::fmt;
use std::time::Duration;

/// The settings of a [`Service`](super::Service).
#[derive(Clone)]
#[must_use]
pub struct Config {
    pub(super) access: Access,
    pub(super) public_url: Option<String>,
    pub(super) body_limit: usize,
    pub(super) agent_limit: usize,
    pub(super) timeout: Duration,
}

#[derive(Clone, PartialEq)]
pub(super) enum Access {
    Loopback,
    Token(String),
    Anyone,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            access: Access::Loopback,
            public_url: None,
            body_limit: 2 << 20,
            agent_limit: 10_000,
            timeout: Duration::from_secs(30),
        }
    }
}

impl Config {
    /// Has every request carry `Authorization: Bearer token`, and allows any address to be bound.
    pub fn token(self, token: impl Into<String>) -> Self {
        Self { access: Access::Token(token.into()), ..self }
    }

    /// Allows any address to be bound with no token, so that **whoever can reach it can create,
    /// drive, read and delete agents**. It replaces a token.
    pub fn open_to_anyone(self) -> Self {
        Self { access: Access::Anyone, ..self }
    }

    /// What comes before `/ajan` in links, for a service behind a proxy. By default it is taken
    /// from each request.
    pub fn public_url(self, url: impl AsRef<str>) -> Self {
        Self { public_url: Some(url.as_ref().trim_end_matches('/').to_owned()), ..self }
    }

    /// The largest body of a request, in bytes. The default is 2 MiB.
    pub fn body_limit(self, bytes: usize) -> Self {
        Self { body_limit: bytes, ..self }
    }

    /// The most agents that the service has at once. The default is 10,000.
    pub fn agent_limit(self, agents: usize) -> Self {
        Self { agent_limit: agents, ..self }
    }

    /// How long a client has to send a body, and an agent to answer. The default is 30 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }
}

/// It never shows the token.
impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config")
            .field("public_url", &self.public_url)
            .field("body_limit", &self.body_limit)
            .field("agent_limit", &self.agent_limit)
            .field("timeout", &self.timeout)
            .finish_non_exhaustive()
    }
}

//! Who an agent is on the server.

use std::fmt;

/// A JID and its password, for [`Node::log_in`](super::Node::log_in).
#[derive(Clone)]
#[must_use]
pub struct Account {
    pub(super) jid: String,
    pub(super) password: String,
    pub(super) register: bool,
    pub(super) approve_all: bool,
}

impl Account {
    /// The JID is `name@domain`. Its resource is `agentdsl`, unless it ends in `/resource`.
    pub fn new(jid: impl Into<String>, password: impl Into<String>) -> Self {
        Self { jid: jid.into(), password: password.into(), register: false, approve_all: false }
    }

    /// Creates the account first, unless it exists.
    pub fn register(self) -> Self {
        Self { register: true, ..self }
    }

    /// Lets whoever asks see the account's presence.
    pub fn approve_all(self) -> Self {
        Self { approve_all: true, ..self }
    }
}

impl fmt::Debug for Account {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Account").field("jid", &self.jid).finish_non_exhaustive()
    }
}

//! What a session tells its agent. An agent is sent those types that it accepts.

use crate::Peer;

/// A change in the presence of a contact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Presence {
    /// It has come online, or changed its status.
    Available {
        /// The contact.
        who: Peer,
        /// Of its resource with the highest priority.
        status: Status,
    },
    /// Its last resource has gone, or can no longer be seen.
    Unavailable {
        /// The contact.
        who: Peer,
    },
}

/// A change in who may see whose presence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subscription {
    /// It asks to see ours. Answer with [`approve`](super::Session::approve) or
    /// [`deny`](super::Session::deny).
    Requested {
        /// The other account.
        who: Peer,
    },
    /// It no longer wants to see ours.
    Cancelled {
        /// The other account.
        who: Peer,
    },
    /// It lets us see its own.
    Approved {
        /// The other account.
        who: Peer,
    },
    /// It refuses to let us see its own, or no longer lets us.
    Denied {
        /// The other account.
        who: Peer,
    },
}

/// A change in the connection to the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connection {
    /// It has broken. Mail waits while the session reconnects.
    Lost,
    /// It is back, and nothing was lost.
    Resumed,
    /// It is back, but as a new session.
    Renewed,
    /// The server has turned the account away for good, and the agent is logged out.
    Refused,
}

/// What an account that is online says of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Status {
    /// How willing it is to talk.
    pub show: Show,
    /// Free text, or empty.
    pub text: String,
    /// Mail for an account goes to its resources with the highest, unless that is negative.
    pub priority: i8,
}

impl Status {
    /// A status of priority zero.
    pub fn new(show: Show, text: impl Into<String>) -> Self {
        Self { show, text: text.into(), priority: 0 }
    }
}

/// How willing an account is to talk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Show {
    /// It does not say.
    #[default]
    Online,
    /// `chat`.
    Chat,
    /// `away`.
    Away,
    /// `xa`.
    ExtendedAway,
    /// `dnd`.
    DoNotDisturb,
}

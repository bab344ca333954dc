//! A message that could not be posted.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use crate::show::TypeName;
use crate::{Failure, FailureKind, Peer};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Refusal {
    Full,
    Stopped,
}

impl Refusal {
    pub(crate) fn failure(self, what: impl fmt::Display, recipient: &Peer) -> Failure {
        Undeliverable::from(self).failure(what, recipient)
    }
}

pub(crate) enum Undeliverable {
    Refused(Refusal),
    /// It cannot be put on the network, for this reason.
    #[cfg_attr(not(feature = "remote"), allow(dead_code))]
    Unfit(String),
}

impl From<Refusal> for Undeliverable {
    fn from(why: Refusal) -> Self {
        Self::Refused(why)
    }
}

impl Undeliverable {
    fn explain(&self, what: impl fmt::Display, recipient: &Peer) -> String {
        match self {
            Self::Refused(Refusal::Full) => {
                format!("{what} was not delivered: the backlog of `{recipient}` is full")
            }
            Self::Refused(Refusal::Stopped) => {
                format!("{what} was not delivered: `{recipient}` has stopped")
            }
            Self::Unfit(why) => format!("{what} was not sent to `{recipient}`: {why}"),
        }
    }

    pub(crate) fn failure(&self, what: impl fmt::Display, recipient: &Peer) -> Failure {
        Failure::new(FailureKind::Undelivered, self.explain(what, recipient))
    }
}

/// The message, given back: its recipient has stopped or is full, or it cannot cross the network.
pub struct SendError<M> {
    /// The lock only makes the error `Sync`, as `?` needs, whatever the message is.
    message: Mutex<M>,
    recipient: Peer,
    why: Undeliverable,
}

impl<M> SendError<M> {
    #[cold]
    pub(crate) fn new(message: M, recipient: Peer, why: Undeliverable) -> Self {
        Self { message: Mutex::new(message), recipient, why }
    }

    /// The message that was not sent.
    pub fn into_message(self) -> M {
        self.message.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// True if the backlog was full, so that sending it again later may work.
    pub fn is_full(&self) -> bool {
        matches!(self.why, Undeliverable::Refused(Refusal::Full))
    }
}

impl<M> fmt::Display for SendError<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.why.explain(format_args!("`{}`", TypeName::of::<M>()), &self.recipient))
    }
}

impl<M> fmt::Debug for SendError<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<M> std::error::Error for SendError<M> {}

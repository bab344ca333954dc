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
    fn explain(self, what: impl fmt::Display, recipient: &Peer) -> String {
        match self {
            Self::Full => format!("{what} was not delivered: the backlog of `{recipient}` is full"),
            Self::Stopped => format!("{what} was not delivered: `{recipient}` has stopped"),
        }
    }

    pub(crate) fn failure(self, what: impl fmt::Display, recipient: &Peer) -> Failure {
        Failure::new(FailureKind::Undelivered, self.explain(what, recipient))
    }
}

/// The recipient has stopped or its backlog is full, so here is the message back.
pub struct SendError<M> {
    /// The lock only makes the error `Sync`, as `?` needs, whatever the message is.
    message: Mutex<M>,
    recipient: Peer,
    why: Refusal,
}

impl<M> SendError<M> {
    #[cold]
    pub(crate) fn new(message: M, recipient: Peer, why: Refusal) -> Self {
        Self { message: Mutex::new(message), recipient, why }
    }

    /// The message that was not sent.
    pub fn into_message(self) -> M {
        self.message.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// True if the backlog was full, and false if the recipient has stopped.
    pub fn is_full(&self) -> bool {
        self.why == Refusal::Full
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

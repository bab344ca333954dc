//! Why an agent could not log in.

use std::fmt;

/// A failed login. Its text names the step, the cause and what to change.
#[derive(Clone, thiserror::Error)]
#[error("`{jid}` could not log in: {step} failed: {cause}")]
pub struct LoginError {
    jid: String,
    step: Step,
    cause: String,
    lasting: bool,
}

/// The steps of a login, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step {
    /// Checking the account and the agent, before anything is sent.
    Account,
    /// Reaching a server that serves the JID's domain.
    Connection,
    /// Encrypting the connection, and verifying the server's certificate.
    Tls,
    /// Creating the account, if that was asked for.
    Registration,
    /// Proving the password.
    Authentication,
    /// Starting or resuming the session.
    Session,
}

impl LoginError {
    pub(in crate::xmpp) fn new(
        jid: impl fmt::Display,
        step: Step,
        cause: impl Into<Cause>,
    ) -> Self {
        let Cause { text, lasting } = cause.into();
        Self { jid: jid.to_string(), step, cause: text, lasting }
    }

    /// The step that failed.
    #[must_use]
    pub fn step(&self) -> Step {
        self.step
    }

    /// Whether another try would only be refused again.
    pub(in crate::xmpp) fn is_lasting(&self) -> bool {
        self.lasting
    }
}

/// This is what `main` prints when it returns one.
impl fmt::Debug for LoginError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Account => "checking the account",
            Self::Connection => "connecting",
            Self::Tls => "TLS",
            Self::Registration => "registration",
            Self::Authentication => "authentication",
            Self::Session => "starting the session",
        })
    }
}

/// What went wrong within one step.
pub(in crate::xmpp) struct Cause {
    text: String,
    lasting: bool,
}

impl Cause {
    pub(super) fn lasting(text: impl Into<String>) -> Self {
        Self { text: text.into(), lasting: true }
    }
}

impl<T: fmt::Display> From<T> for Cause {
    fn from(cause: T) -> Self {
        Self { text: cause.to_string(), lasting: false }
    }
}

//! What happened with nobody to tell.

use std::fmt;
use std::time::Duration;

use crate::{Failure, Peer};

/// An unhandled failure, a panic, or a message that nothing took.
///
/// A [`System`](crate::System) logs each one, and a [`Sim`](crate::Sim) ends the run with it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The agent that it happened to.
    pub agent: Peer,
    /// When, by that agent's clock.
    pub time: Duration,
    /// What happened.
    pub failure: Failure,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "agent `{}`, at {:?}: {}", self.agent, self.time, self.failure)
    }
}

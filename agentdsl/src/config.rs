//! The limits that a `System` and a `Sim` have in common.

use std::time::Duration;

/// Limits for every agent of a [`System`](crate::System) or a [`Sim`](crate::Sim).
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    pub(crate) backlog: u32,
    pub(crate) stop_deadline: Duration,
    #[cfg(feature = "rdf")]
    pub(crate) query_time: Duration,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            backlog: 1 << 22,
            stop_deadline: Duration::from_secs(10),
            #[cfg(feature = "rdf")]
            query_time: Duration::from_secs(5),
        }
    }
}

impl Config {
    /// How many messages an agent may have unfinished: in its inbox, in its behaviours' mailboxes,
    /// or with a plan that is still waiting. The default is 4,194,304.
    pub fn backlog(self, limit: u32) -> Self {
        Self { backlog: limit.clamp(1, i32::MAX.cast_unsigned()), ..self }
    }

    /// How long an agent's `stop` plans may take. The default is ten seconds.
    pub fn stop_deadline(self, deadline: Duration) -> Self {
        Self { stop_deadline: deadline, ..self }
    }
}

//! Why an action or a journey fails. Each is the `cause()` of a `Failure`.

use std::time::Duration;

use super::Walk;

/// Why a body did not carry out an action.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BodyError {
    /// There was no link to the engine, and none came in time. Nothing was sent.
    #[error("no link to the engine after {waited:?}: {why}")]
    NotConnected {
        /// The body's `connect_timeout`.
        waited: Duration,
        /// What went wrong last.
        why: String,
    },
    /// The link broke. The engine may or may not have carried out the action.
    #[error("the link to the engine was lost: {0}")]
    LinkLost(String),
    /// The body did not say that the walk had ended.
    #[error(
        "{walk} was not signalled within {waited:?}: check that the scene has its target and \
         signals such walks, or raise the body's `walk_timeout`"
    )]
    NoSignal {
        /// Which.
        walk: Walk,
        /// The body's `walk_timeout`.
        waited: Duration,
    },
    /// The body said that the walk had ended, but not that it was `completed`.
    #[error("{walk} ended as `{}`: {}", status.escape_debug(), reason.escape_debug())]
    Stopped {
        /// Which.
        walk: Walk,
        /// The signal's.
        status: String,
        /// The signal's.
        reason: String,
    },
    /// JSON has no such number.
    #[error("a step's length must be a finite number, not {0}")]
    BadLength(f64),
}

/// Why there is no route.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RouteError {
    /// No fact mentions this name.
    #[error("`{0}` is not on the map")]
    Unknown(String),
    /// No fact mentions the place where the body is.
    #[error("the body is at `{0}`, which is not on the map: walk it to a place that is")]
    Lost(String),
    /// Nothing joins the two.
    #[error("`{to}` cannot be reached from `{from}`: no chain of `ec` or `po` facts joins them")]
    Unreachable {
        /// Where the body is.
        from: String,
        /// The target.
        to: String,
    },
    /// Every route enters a place that is believed `blocked`.
    #[error("`{to}` cannot be reached from `{from}` while `{by}` is blocked")]
    Blocked {
        /// Where the body is.
        from: String,
        /// The target.
        to: String,
        /// The first such place, on a route that has the fewest.
        by: String,
    },
}

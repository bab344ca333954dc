//! Twenty-seven small Jason programs, ported plan by plan, and idioms for what has no keyword.
//!
//! A test's name starts with its scenario's number. Where the output is not Jason's, its comment
//! gives Jason's and the rule that decides ours.

mod beliefs;
mod control;
mod failures;
mod goals;
mod messages;

use agentdsl::prelude::*;

use crate::world::{Log, on_both};

/// Checks all that one agent says when it is left alone.
#[track_caller]
fn says<A: Agent>(make: impl Fn(Log) -> A, expected: &str) {
    on_both(|world| {
        let log = Log::default();
        world.spawn("bob", make(log.clone()));
        world.pass(hours(1));
        assert_eq!(log.take(), expected);
    });
}

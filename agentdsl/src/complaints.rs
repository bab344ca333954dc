//! Reports trouble from the network, at a rate and a length that the network cannot choose.

use std::fmt::Display;
use std::mem::take;
use std::time::Duration;

use tokio::time::Instant;

use crate::{Failure, FailureKind, Peer};

const PERIOD: Duration = Duration::from_secs(60);
const MOST_IN_A_PERIOD: u32 = 20;
const MOST_CHARACTERS: usize = 400;

pub(crate) struct Complaints {
    node: Peer,
    period_ends: Instant,
    made: u32,
    withheld: u64,
}

impl Complaints {
    pub(crate) fn new(node: Peer) -> Self {
        Self { node, period_ends: Instant::now(), made: 0, withheld: 0 }
    }

    pub(crate) fn make(&mut self, now: Instant, complaint: impl Display) {
        self.catch_up(now);
        if self.made == 0 {
            self.period_ends = now + PERIOD;
        }
        if self.made < MOST_IN_A_PERIOD {
            self.made += 1;
            self.report(one_short_line(&complaint.to_string()));
        } else {
            self.withheld += 1;
        }
    }

    /// When `catch_up` will have something to report.
    pub(crate) fn next_due(&self) -> Option<Instant> {
        (self.withheld > 0).then_some(self.period_ends)
    }

    pub(crate) fn catch_up(&mut self, now: Instant) {
        if now >= self.period_ends {
            self.end_period();
        }
    }

    fn end_period(&mut self) {
        self.made = 0;
        if let count @ 1.. = take(&mut self.withheld) {
            self.report(format!("{count} more network problems were not reported one by one"));
        }
    }

    fn report(&self, text: String) {
        self.node.report(Failure::new(FailureKind::Protocol, text));
    }
}

impl Drop for Complaints {
    fn drop(&mut self) {
        self.end_period();
    }
}

/// The text quotes a stranger, who must not be able to forge a line of the log.
fn one_short_line(text: &str) -> String {
    let mut characters = text.chars().map(|it| if it.is_control() { '\u{fffd}' } else { it });
    let mut line: String = characters.by_ref().take(MOST_CHARACTERS).collect();
    line.extend(characters.next().map(|_| '…'));
    line
}

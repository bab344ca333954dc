//! Reports trouble from the network, at a rate and a length that the network cannot choose.

use std::fmt::Display;
use std::mem::take;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::runtime::Handle;

use crate::sync::lock;
use crate::{Failure, FailureKind, Peer};

const PERIOD: Duration = Duration::from_secs(60);
const MOST_IN_A_PERIOD: u64 = 20;
const MOST_CHARACTERS: usize = 400;

pub(crate) struct Complaints {
    /// Whose they are, unless one says otherwise.
    owner: Peer,
    runtime: Handle,
    in_this_period: Mutex<u64>,
}

impl Complaints {
    pub(crate) fn new(owner: Peer) -> Arc<Self> {
        Arc::new(Self { owner, runtime: Handle::current(), in_this_period: Mutex::new(0) })
    }

    pub(crate) fn make(self: &Arc<Self>, complaint: impl Display) {
        self.make_for(&self.owner, FailureKind::Protocol, complaint);
    }

    pub(crate) fn make_for(
        self: &Arc<Self>,
        agent: &Peer,
        kind: FailureKind,
        complaint: impl Display,
    ) {
        let earlier = {
            let mut count = lock(&self.in_this_period);
            *count += 1;
            *count - 1
        };
        if earlier == 0 {
            let this = Arc::downgrade(self);
            self.runtime.spawn(async move {
                tokio::time::sleep(PERIOD).await;
                this.upgrade().inspect(|it| it.end_period());
            });
        }
        if earlier < MOST_IN_A_PERIOD {
            agent.report(Failure::new(kind, one_line(&complaint.to_string(), MOST_CHARACTERS)));
        }
    }

    /// Says how many were withheld.
    pub(crate) fn end_period(&self) {
        let made = take(&mut *lock(&self.in_this_period));
        if let count @ 1.. = made.saturating_sub(MOST_IN_A_PERIOD) {
            let text = format!("{count} more network problems were not reported one by one");
            self.owner.report(Failure::new(FailureKind::Protocol, text));
        }
    }
}

impl Drop for Complaints {
    fn drop(&mut self) {
        self.end_period();
    }
}

/// The text quotes a stranger, who must not be able to forge a line of the log.
pub(crate) fn one_line(text: &str, most_characters: usize) -> String {
    let mut characters = text.chars().map(|it| if it.is_control() { '\u{fffd}' } else { it });
    let mut line: String = characters.by_ref().take(most_characters).collect();
    line.extend(characters.next().map(|_| '…'));
    line
}

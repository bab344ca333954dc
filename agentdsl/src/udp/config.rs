//! How hard a node tries, and how much it holds.

use std::time::Duration;

use crate::time::{hours, millis, secs};

/// Limits for a [`Node`](super::Node). Each applies to every remote address separately.
#[derive(Clone, Debug)]
#[must_use]
pub struct Config {
    first_pause: Duration,
    longest_pause: Duration,
    pub(super) tries: u32,
    pub(super) copies: u32,
    pub(super) window: usize,
    pub(super) queue: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            first_pause: millis(100),
            longest_pause: secs(2),
            tries: 40,
            copies: 3,
            window: 1024,
            queue: 65_536,
        }
    }
}

impl Config {
    /// The pause before a message is sent again, which doubles from `first` up to `longest`. The
    /// default is from 100 ms to two seconds, and the limit is an hour.
    pub fn back_off(self, first: Duration, longest: Duration) -> Self {
        let first_pause = first.clamp(millis(1), hours(1));
        Self { first_pause, longest_pause: longest.clamp(first_pause, hours(1)), ..self }
    }

    /// How often a message is sent without being acknowledged before it is given up on and
    /// reported. The default is 40, which takes a little over a minute.
    pub fn tries(self, tries: u32) -> Self {
        Self { tries: tries.max(1), ..self }
    }

    /// How often each message is sent to a Python adapter. The default is three.
    pub fn copies(self, copies: u32) -> Self {
        Self { copies: copies.max(1), ..self }
    }

    /// How many messages may be in flight. The default is 1,024.
    pub fn window(self, messages: usize) -> Self {
        Self { window: messages.max(1), ..self }
    }

    /// How many messages may be waiting or in flight before `emit` fails. The default is 65,536.
    pub fn queue(self, messages: usize) -> Self {
        Self { queue: messages.max(1), ..self }
    }

    /// How long to wait after sending a message that had been sent this often before.
    pub(super) fn pause(&self, earlier_sends: u32) -> Duration {
        self.first_pause.saturating_mul(2_u32.saturating_pow(earlier_sends)).min(self.longest_pause)
    }
}

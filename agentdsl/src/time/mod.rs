//! Time as the driver tells it: real on a `System`, virtual in a `Sim`.

mod timers;
mod within;

use std::future::Future;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

pub(crate) use self::timers::{Timer, Timers, call_after, nanos};
pub use self::within::{Elapsed, Timeout, Within};
use crate::show::opaque_debug;

/// `n` milliseconds.
#[must_use]
pub const fn millis(n: u64) -> Duration {
    Duration::from_millis(n)
}

/// `n` seconds.
#[must_use]
pub const fn secs(n: u64) -> Duration {
    Duration::from_secs(n)
}

/// `n` minutes.
#[must_use]
pub const fn minutes(n: u64) -> Duration {
    secs(n.saturating_mul(60))
}

/// `n` hours.
#[must_use]
pub const fn hours(n: u64) -> Duration {
    minutes(n.saturating_mul(60))
}

/// The future from [`Agent::sleep`](crate::Agent::sleep).
#[must_use = "a sleep does nothing unless it is awaited"]
pub struct Sleep(pub(crate) Timer);

impl Future for Sleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        self.0.poll(cx)
    }
}

opaque_debug!(Sleep);

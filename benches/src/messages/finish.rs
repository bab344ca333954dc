//! How agents tell the benchmark that they are done, in the same way for every library.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU64};

use tokio::sync::Notify;

/// Adds up a known number of reports.
#[derive(Clone, Default)]
pub struct Finish(Arc<Shared>);

#[derive(Default)]
struct Shared {
    missing: AtomicU64,
    total: AtomicU64,
    complete: Notify,
    called_off: AtomicBool,
}

impl Finish {
    /// Begins a round, before anything that could report is set going.
    pub fn expect(&self, reports: u64) {
        self.0.missing.store(reports, Relaxed);
    }

    pub fn report(&self, value: u64) {
        self.0.total.fetch_add(value, Relaxed);
        if self.0.missing.fetch_sub(1, AcqRel) == 1 {
            self.0.complete.notify_one();
        }
    }

    /// The sum of this round's reports, once they are all in.
    pub async fn total(self) -> u64 {
        self.0.complete.notified().await;
        self.0.total.swap(0, Relaxed)
    }

    /// Asks work that has no end of its own to report now.
    pub fn call_off(&self) {
        self.0.called_off.store(true, Relaxed);
    }

    pub fn is_called_off(&self) -> bool {
        self.0.called_off.load(Relaxed)
    }
}

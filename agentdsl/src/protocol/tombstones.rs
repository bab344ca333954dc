//! Remembers freed enactments for a while, so that a late duplicate does not open one again.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use foldhash::fast::RandomState;

/// How long a space remembers them: whichever limit is reached first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Retention {
    pub count: usize,
    pub time: Duration,
}

/// Which messages an enactment had: one bit each, which long protocols share.
#[derive(Clone, Copy)]
pub(super) struct Seen(u64);

impl Seen {
    /// For an enactment that was dropped on purpose, so that nothing more about it is news.
    pub(super) const EVERYTHING: Self = Self(u64::MAX);

    pub(super) fn one(message: usize) -> Self {
        Self(1 << (message % 64))
    }

    pub(super) fn has(self, message: usize) -> bool {
        self.0 & Self::one(message).0 != 0
    }
}

/// An enactment is known here only by a 64-bit fingerprint, so none of its values is kept alive.
#[derive(Default)]
pub(super) struct Tombstones {
    by_fingerprint: HashMap<u64, (Seen, Duration), RandomState>,
    oldest_first: VecDeque<u64>,
}

impl Tombstones {
    pub(super) fn add(
        &mut self,
        fingerprint: u64,
        seen: Seen,
        now: Duration,
        retention: Retention,
    ) {
        while let Some(oldest) = self.oldest_first.front()
            && (self.oldest_first.len() > retention.count || self.get(*oldest, now).is_none())
        {
            self.by_fingerprint.remove(oldest);
            self.oldest_first.pop_front();
        }
        let (known, until) = self.by_fingerprint.entry(fingerprint).or_insert_with(|| {
            self.oldest_first.push_back(fingerprint);
            (seen, now)
        });
        (known.0, *until) = (known.0 | seen.0, now.saturating_add(retention.time));
    }

    pub(super) fn get(&self, fingerprint: u64, now: Duration) -> Option<Seen> {
        self.by_fingerprint
            .get(&fingerprint)
            .filter(|(_, until)| now < *until)
            .map(|(seen, _)| *seen)
    }
}

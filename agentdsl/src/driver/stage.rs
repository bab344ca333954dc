//! The half of a `Sim` that agents can reach.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::mail::cell::AnyCell;
use crate::mail::identity::Identity;
use crate::runtime::running::Task;
use crate::runtime::turn;
use crate::runtime::world::Driver;
use crate::sync::lock;
use crate::{Faults, Report};

#[derive(Default)]
pub(super) struct Stage {
    pub nanos: AtomicU64,
    /// Agents that are awake between two runs. Each stays in its cell, where it can be peeked at.
    pub shelved: Mutex<VecDeque<Arc<dyn AnyCell>>>,
    pub unread: Mutex<VecDeque<Report>>,
    /// There is something in `shelved` or `unread`.
    pub news: AtomicBool,
    pub ended: AtomicBool,
    pub faults: Mutex<Option<(Faults, fastrand::Rng)>>,
    #[cfg(feature = "inspector")]
    pub onlookers: super::onlookers::Onlookers,
}

impl Driver for Stage {
    fn schedule(&self, task: Task) {
        let cell = task.shelve();
        if !self.ended.load(Relaxed) {
            lock(&self.shelved).push_back(cell);
            self.news.store(true, Relaxed);
        }
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(self.nanos.load(Relaxed))
    }

    fn protocol_delays(&self, to: &Identity) -> Option<Vec<Duration>> {
        let mut faults = lock(&self.faults);
        let (faults, rng) = faults.as_mut()?;
        let ends = [turn::current().id(), to.id].map(|agent| to.world.seed_for(agent));
        Some(faults.arrivals(rng, self.now(), ends, to.world.seed_for(0)))
    }

    fn run_blocking(&self, work: Box<dyn FnOnce() + Send>) {
        work();
    }

    fn report(&self, report: Report) {
        if !self.ended.load(Relaxed) {
            lock(&self.unread).push_back(report);
            self.news.store(true, Relaxed);
        }
    }
}

//! What the agents of one `System` or `Sim` share, and the little that they need from its driver.

use std::any::Any;
use std::sync::{Arc, Mutex};
use std::task::Context;
use std::time::Duration;

use super::directory::Directory;
use super::registry::Registry;
use super::running::Task;
use super::turn;
use crate::mail::identity::Identity;
use crate::time::Timers;
use crate::trace::Listeners;
use crate::{Config, Report};

/// An executor and a clock.
pub(crate) trait Driver: Any + Send + Sync {
    /// Runs an agent that was woken from a thread which is not driving this world.
    fn schedule(&self, task: Task);

    /// Ordinary code is waiting for an answer from this agent, so its thread could be running it.
    fn lend_thread(&self, _agent: &Identity, _cx: &mut Context<'_>) {}

    /// The agent that is running has made work for others, which an idle thread could be doing.
    fn share_work(&self) {}

    /// The time since the world began.
    fn now(&self) -> Duration;

    /// The earliest timer is now earlier than it was.
    fn reset_alarm(&self) {}

    /// If protocol messages are being mistreated: after how long each copy of the next one arrives.
    fn protocol_delays(&self, _to: &Identity) -> Option<Vec<Duration>> {
        None
    }

    /// Runs work that would hold up other agents.
    fn run_blocking(&self, work: Box<dyn FnOnce() + Send>);

    fn report(&self, report: Report);
}

pub(crate) struct World {
    pub driver: Arc<dyn Driver>,
    pub config: Config,
    pub timers: Timers,
    pub directory: Directory,
    pub listeners: Listeners,
    pub(super) registry: Mutex<Registry>,
    seed: u64,
}

impl World {
    pub(crate) fn new(driver: Arc<dyn Driver>, config: Config, seed: u64) -> Arc<Self> {
        let (timers, directory, listeners, registry) = Default::default();
        Arc::new(Self { driver, config, timers, directory, listeners, registry, seed })
    }

    /// The thread that woke an agent runs it next, if it can: that is what makes a hop cheap.
    #[inline(always)]
    pub(crate) fn schedule(self: &Arc<Self>, task: Task) {
        match turn::enqueue(self, task) {
            Err(task) => self.driver.schedule(task),
            Ok(ready) if ready > 1 && ready.is_power_of_two() => self.driver.share_work(),
            Ok(_) => {}
        }
    }

    /// Each agent draws from a stream of its own, so the order of agents does not change it.
    pub(crate) fn seed_for(&self, agent: u64) -> u64 {
        let mix = |seed| fastrand::Rng::with_seed(seed).u64(..);
        mix(mix(self.seed) ^ agent)
    }
}

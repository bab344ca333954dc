//! Code that a `Sim` calls between turns, when no agent is running.

use std::sync::{Arc, Mutex, Weak};

use crate::sync::lock;

/// It may read agents and hold the run up, and neither changes what the agents do.
pub(crate) trait Onlooker: Send + Sync + 'static {
    fn between_turns(&self);
}

#[derive(Default)]
pub(super) struct Onlookers(Mutex<Vec<Weak<dyn Onlooker>>>);

impl Onlookers {
    pub(super) fn add(&self, onlooker: &Arc<impl Onlooker>) {
        lock(&self.0).push(Arc::downgrade(onlooker) as _);
    }

    /// Calls each, and says whether there was one.
    pub(super) fn call(&self) -> bool {
        let mut all = lock(&self.0);
        all.retain(|it| it.upgrade().inspect(|it| it.between_turns()).is_some());
        !all.is_empty()
    }
}

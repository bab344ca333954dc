//! Who hears one world's events.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use tracing::Level;
use tracing::level_filters::{LevelFilter, STATIC_MAX_LEVEL};

use super::{Event, EventId};
use crate::runtime::world::World;
use crate::show::opaque_debug;
use crate::sync::lock;

/// In the whole process.
static LISTENING: AtomicUsize = AtomicUsize::new(0);

type Listener = Arc<dyn Fn(&Event) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Listeners {
    /// Replaced whole, so that none is called under the lock.
    all: Mutex<Arc<[Listener]>>,
    count: AtomicUsize,
    numbered: AtomicU64,
}

/// False if nobody listens to any world, which takes two loads to find out.
#[inline(always)]
pub(crate) fn anyone() -> bool {
    let is_logged = || Level::TRACE <= STATIC_MAX_LEVEL && Level::TRACE <= LevelFilter::current();
    super::context::BUILT_IN && (LISTENING.load(Relaxed) > 0 || is_logged())
}

impl Listeners {
    pub(crate) fn any(&self) -> bool {
        self.count.load(Relaxed) > 0 || tracing::enabled!(target: "agentdsl::trace", Level::TRACE)
    }

    pub(super) fn next_id(&self) -> EventId {
        EventId(std::num::NonZeroU64::MIN.saturating_add(self.numbered.fetch_add(1, Relaxed)))
    }

    pub(super) fn tell(&self, event: &Event) {
        tracing::trace!(
            target: "agentdsl::trace",
            agent = %event.agent,
            id = event.id.0.get(),
            cause = event.cause.map(|cause| cause.0.get()),
            time = ?event.time,
            file = event.location.map(|it| it.file()),
            line = event.location.map(|it| it.line()),
            "{}",
            event.what,
        );
        let all = lock(&self.all).clone();
        // A listener's panic has been printed by the hook, and is no fault of the agent's.
        all.iter().for_each(|listener| drop(catch_unwind(AssertUnwindSafe(|| listener(event)))));
    }
}

/// Keeps a listener listening, until it is dropped.
#[must_use = "dropping this stops the listener"]
pub struct Listening(Weak<World>, Listener);

impl World {
    pub(crate) fn listen(self: &Arc<Self>, listener: Listener) -> Listening {
        let mut all = lock(&self.listeners.all);
        *all = all.iter().chain([&listener]).cloned().collect();
        self.listeners.count.fetch_add(1, Relaxed);
        LISTENING.fetch_add(1, Relaxed);
        Listening(Arc::downgrade(self), listener)
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        LISTENING.fetch_sub(1, Relaxed);
        let Some(world) = self.0.upgrade() else { return };
        let mut all = lock(&world.listeners.all);
        *all = all.iter().filter(|it| !Arc::ptr_eq(it, &self.1)).cloned().collect();
        world.listeners.count.fetch_sub(1, Relaxed);
    }
}

opaque_debug!(Listening);

//! Every timer of one world, in the order in which they fire.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use crate::runtime::world::World;
use crate::sync::lock;

/// A deadline in nanoseconds, then the order of setting, so that ties fire in a fixed order.
type Key = (u64, u64);

#[derive(Default)]
pub(crate) struct Timers(Mutex<Pending>);

#[derive(Default)]
struct Pending {
    wakers: BTreeMap<Key, Waker>,
    set: u64,
    /// The deadline that the driver last heard of, which it will wake up for.
    alarm: Option<u64>,
}

/// Five centuries is as good as never.
pub(crate) fn nanos(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}

impl Timers {
    /// Fires the timers that are due.
    pub(crate) fn fire(&self, now: Duration) {
        let mut pending = lock(&self.0);
        let mut due = Vec::new();
        while let Some(first) = pending.wakers.first_entry().filter(|it| it.key().0 <= nanos(now)) {
            due.push(first.remove());
        }
        drop(pending);
        due.into_iter().for_each(Waker::wake);
    }

    /// When the driver should next call [`Timers::fire`].
    pub(crate) fn next_alarm(&self) -> Option<Duration> {
        let mut pending = lock(&self.0);
        pending.alarm = pending.wakers.first_key_value().map(|(key, _)| key.0);
        pending.alarm.filter(|alarm| *alarm < u64::MAX).map(Duration::from_nanos)
    }
}

/// One deadline. Dropping it cancels it.
pub(crate) struct Timer {
    world: Arc<World>,
    deadline: u64,
    serial: Option<u64>,
}

impl Timer {
    pub(crate) fn at(world: Arc<World>, deadline: Duration) -> Self {
        Self { world, deadline: nanos(deadline), serial: None }
    }

    pub(crate) fn after(world: Arc<World>, delay: Duration) -> Self {
        let deadline = world.driver.now().saturating_add(delay);
        Self::at(world, deadline)
    }

    pub(crate) fn is_due(&self) -> bool {
        self.deadline <= nanos(self.world.driver.now())
    }

    /// A timer always waits to be fired, even one that is already due. So timers end in the order
    /// of their deadlines however late the driver is, and `sleep(0)` lets others run.
    pub(crate) fn poll(&mut self, cx: &Context<'_>) -> Poll<()> {
        let Some(serial) = self.serial else {
            self.wake_when_due(cx.waker());
            return Poll::Pending;
        };
        match lock(&self.world.timers.0).wakers.get_mut(&(self.deadline, serial)) {
            Some(waker) => waker.clone_from(cx.waker()),
            None => return Poll::Ready(()),
        }
        Poll::Pending
    }

    pub(crate) fn wake_when_due(&mut self, waker: &Waker) {
        let mut pending = lock(&self.world.timers.0);
        pending.set += 1;
        let serial = *self.serial.insert(pending.set);
        pending.wakers.insert((self.deadline, serial), waker.clone());
        if pending.alarm.is_none_or(|alarm| self.deadline < alarm) {
            pending.alarm = Some(self.deadline);
            drop(pending);
            self.world.driver.reset_alarm();
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        if let Some(serial) = self.serial {
            let waker = lock(&self.world.timers.0).wakers.remove(&(self.deadline, serial));
            drop(waker);
        }
    }
}

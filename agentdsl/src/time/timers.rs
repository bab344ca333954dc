//! Every timer of one world, in the order in which they fire.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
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
    /// How many are housekeeping, which no run of a `Sim` waits for. Their serials are odd.
    background: usize,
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
            let ((_, serial), waker) = first.remove_entry();
            pending.background -= usize::from(serial % 2 == 1);
            due.push(waker);
        }
        drop(pending);
        due.into_iter().for_each(Waker::wake);
    }

    /// Whether any is more than housekeeping.
    pub(crate) fn any_awaited(&self) -> bool {
        let pending = lock(&self.0);
        pending.wakers.len() > pending.background
    }

    pub(crate) fn clear(&self) {
        let pending = std::mem::take(&mut *lock(&self.0));
        drop(pending);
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
    background: bool,
}

impl Timer {
    pub(crate) fn at(world: Arc<World>, deadline: Duration) -> Self {
        Self { world, deadline: nanos(deadline), serial: None, background: false }
    }

    pub(crate) fn after(world: Arc<World>, delay: Duration) -> Self {
        let deadline = world.driver.now().saturating_add(delay);
        Self::at(world, deadline)
    }

    pub(crate) fn in_background(mut self) -> Self {
        self.background = true;
        self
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
        pending.set += 2;
        pending.background += usize::from(self.background);
        let serial = *self.serial.insert(pending.set + u64::from(self.background));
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
            let mut pending = lock(&self.world.timers.0);
            let waker = pending.wakers.remove(&(self.deadline, serial));
            pending.background -= usize::from(self.background && waker.is_some());
            drop(pending);
        }
    }
}

/// Calls `f` after a delay, whatever becomes of the caller.
pub(crate) fn call_after(world: &Arc<World>, delay: Duration, f: impl FnOnce() + Send + 'static) {
    struct Call<F>(Mutex<Option<F>>);

    impl<F: FnOnce() + Send> Wake for Call<F> {
        fn wake(self: Arc<Self>) {
            let f = lock(&self.0).take();
            f.into_iter().for_each(|f| f());
        }
    }

    let mut timer = Timer::after(world.clone(), delay);
    timer.wake_when_due(&Arc::new(Call(Mutex::new(Some(f)))).into());
    timer.serial = None;
}

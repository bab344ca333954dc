//! Every timer of one world, in the order in which they fire.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use slab::Slab;

use crate::runtime::world::World;
use crate::sync::{BriefLock, lock};

#[derive(Default)]
pub(crate) struct Timers(BriefLock<Pending>);

#[derive(Default)]
struct Pending {
    /// A deadline in nanoseconds, and its timer. One that is cancelled stays until it comes up.
    order: BinaryHeap<Reverse<(u64, Ticket)>>,
    waiting: Slab<Waiting>,
    set: u64,
    /// How many are housekeeping, which no run of a `Sim` waits for.
    background: usize,
    /// The deadline that the driver last heard of, which it will wake up for.
    alarm: Option<u64>,
}

/// Ordered by when it was set, so that ties fire in a fixed order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    serial: u64,
    slot: usize,
}

struct Waiting {
    serial: u64,
    waker: Waker,
    background: bool,
}

impl Ticket {
    fn is_in(self, waiting: &Slab<Waiting>) -> bool {
        waiting.get(self.slot).is_some_and(|it| it.serial == self.serial)
    }
}

impl Pending {
    /// Takes a timer out, unless it has fired or been cancelled.
    fn remove(&mut self, ticket: Ticket) -> Option<Waker> {
        let removed = ticket.is_in(&self.waiting).then(|| self.waiting.remove(ticket.slot))?;
        self.background -= usize::from(removed.background);
        Some(removed.waker)
    }

    /// Keeps cancelled timers, and the room that a burst needed, from piling up.
    fn tidy(&mut self) {
        if self.order.len() > 2 * self.waiting.len() + 64 {
            self.order.retain(|Reverse((_, ticket))| ticket.is_in(&self.waiting));
        }
        if self.waiting.is_empty() && self.waiting.capacity() > 1024 {
            (self.order, self.waiting) = Default::default();
        }
    }
}

/// Five centuries is as good as never.
pub(crate) fn nanos(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}

impl Timers {
    /// Fires the timers that are due.
    pub(crate) fn fire(&self, now: Duration) {
        let mut pending = self.0.lock();
        let mut due = Vec::new();
        while let Some(&Reverse((deadline, ticket))) = pending.order.peek()
            && deadline <= nanos(now)
        {
            pending.order.pop();
            due.extend(pending.remove(ticket));
        }
        pending.tidy();
        drop(pending);
        due.into_iter().for_each(Waker::wake);
    }

    /// Whether any is more than housekeeping.
    pub(crate) fn any_awaited(&self) -> bool {
        let pending = self.0.lock();
        pending.waiting.len() > pending.background
    }

    pub(crate) fn clear(&self) {
        let mut pending = self.0.lock();
        let waiting = std::mem::take(&mut pending.waiting);
        pending.background = 0;
        drop((pending, waiting));
    }

    /// When the driver should next call [`Timers::fire`].
    pub(crate) fn next_alarm(&self) -> Option<Duration> {
        let pending = &mut *self.0.lock();
        while pending
            .order
            .peek()
            .is_some_and(|Reverse((_, ticket))| !ticket.is_in(&pending.waiting))
        {
            pending.order.pop();
        }
        pending.alarm = pending.order.peek().map(|Reverse((deadline, _))| *deadline);
        pending.alarm.filter(|alarm| *alarm < u64::MAX).map(Duration::from_nanos)
    }
}

/// One deadline. Dropping it cancels it.
pub(crate) struct Timer {
    world: Arc<World>,
    deadline: u64,
    ticket: Option<Ticket>,
    fired: bool,
    background: bool,
}

impl Timer {
    pub(crate) fn at(world: Arc<World>, deadline: Duration) -> Self {
        Self { world, deadline: nanos(deadline), ticket: None, fired: false, background: false }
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
        let Some(ticket) = self.ticket else {
            if self.fired {
                return Poll::Ready(());
            }
            self.wake_when_due(cx.waker());
            return Poll::Pending;
        };
        let mut pending = self.world.timers.0.lock();
        if !ticket.is_in(&pending.waiting) {
            (self.ticket, self.fired) = (None, true);
            return Poll::Ready(());
        }
        pending.waiting[ticket.slot].waker.clone_from(cx.waker());
        Poll::Pending
    }

    pub(crate) fn wake_when_due(&mut self, waker: &Waker) {
        let (waker, background) = (waker.clone(), self.background);
        let mut pending = self.world.timers.0.lock();
        pending.set += 1;
        pending.background += usize::from(background);
        let serial = pending.set;
        let ticket = *self.ticket.insert(Ticket {
            serial,
            slot: pending.waiting.insert(Waiting { serial, waker, background }),
        });
        pending.order.push(Reverse((self.deadline, ticket)));
        if pending.alarm.is_none_or(|alarm| self.deadline < alarm) {
            pending.alarm = Some(self.deadline);
            drop(pending);
            self.world.driver.reset_alarm();
        }
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        if let Some(ticket) = self.ticket {
            let mut pending = self.world.timers.0.lock();
            let waker = pending.remove(ticket);
            pending.tidy();
            drop((pending, waker));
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
    timer.ticket = None;
}

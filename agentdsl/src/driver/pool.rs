//! One Tokio task for each worker, and each runs many agents.
//!
//! A runner keeps the agents that it wakes and runs them itself, so a message costs no trip through
//! Tokio's scheduler. It hands some over only when it has more than one and another runner is idle.

use std::cell::Cell;
use std::collections::VecDeque;
use std::future::{Future, poll_fn};
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use crate::runtime::running::Task;
use crate::runtime::turn;
use crate::runtime::world::{Driver, World};
use crate::sync::{OnDrop, lock, remember};
use crate::{Config, Report};

/// How long a runner keeps its worker from Tokio's timers, I/O and other tasks.
const SLICE: Duration = Duration::from_micros(250);

/// Roughly how often a runner looks at the clock and at the shared queue.
const GLANCE: Duration = Duration::from_micros(20);

/// The most steps between two glances, which bounds the harm when cheap work turns heavy.
const LONGEST_STRIDE: u32 = 256;

thread_local! {
    /// The pool whose runner is on this thread, and when that runner last looked at the clock.
    static LAST_GLANCE: Cell<Option<(usize, Instant)>> = const { Cell::new(None) };
}

type Handler = Arc<dyn Fn(Report) + Send + Sync>;

pub(super) struct Pool {
    pub runtime: Handle,
    pub on_report: Mutex<Option<Handler>>,
    shared: Mutex<Shared>,
    /// Copies of what the lock guards, which a runner reads without taking it.
    has_idle: AtomicBool,
    has_queued: AtomicBool,
    parallel: bool,
    epoch: tokio::time::Instant,
}

struct Shared {
    queue: VecDeque<Task>,
    /// The runners that have nothing to do, by number.
    idle: Vec<(usize, Waker)>,
    timekeeper: Option<Waker>,
    closed: bool,
}

impl Pool {
    pub(super) fn start(config: Config) -> (Arc<Self>, Arc<World>) {
        let runtime = Handle::current();
        let workers = runtime.metrics().num_workers();
        let alarm = Box::pin(tokio::time::sleep(Duration::ZERO));
        let shared =
            Shared { queue: VecDeque::new(), idle: Vec::new(), timekeeper: None, closed: false };
        let pool = Arc::new(Self {
            runtime,
            on_report: Mutex::default(),
            shared: Mutex::new(shared),
            has_idle: false.into(),
            has_queued: false.into(),
            parallel: workers > 1,
            epoch: tokio::time::Instant::now(),
        });
        let world = World::new(pool.clone(), config, RandomState::new().hash_one(()));
        for number in 0..workers {
            let (pool, world) = (pool.clone(), world.clone());
            let runner =
                Runner { pool: pool.clone(), world, number, ready: VecDeque::new(), stride: 1 };
            // Agents give way by their own count; Tokio's would stall every one of them at once.
            pool.runtime.spawn(tokio::task::unconstrained(runner.run()));
        }
        pool.runtime.spawn(pool.clone().keep_time(world.clone(), alarm));
        (pool, world)
    }

    /// Fires the world's timers from one Tokio timer.
    async fn keep_time(
        self: Arc<Self>,
        world: Arc<World>,
        mut alarm: std::pin::Pin<Box<tokio::time::Sleep>>,
    ) {
        poll_fn(|cx| {
            let mut shared = lock(&self.shared);
            if shared.closed {
                return Poll::Ready(());
            }
            remember(&mut shared.timekeeper, cx);
            drop(shared);
            world.timers.fire(self.now());
            if let Some(next) = world.timers.next_alarm() {
                alarm.as_mut().reset(self.epoch + next);
                if alarm.as_mut().poll(cx).is_ready() {
                    cx.waker().wake_by_ref();
                }
            }
            Poll::Pending
        })
        .await;
    }

    /// Queues agents for any runner, and says whether that woke one.
    fn hand_over(&self, tasks: impl Iterator<Item = Task>) -> bool {
        let mut shared = lock(&self.shared);
        if shared.closed {
            drop(shared);
            tasks.for_each(|task| drop(task.shelve()));
            return false;
        }
        shared.queue.extend(tasks);
        self.has_queued.store(true, Relaxed);
        let idle = shared.idle.pop();
        self.has_idle.store(!shared.idle.is_empty(), Relaxed);
        drop(shared);
        idle.map(|(_, runner)| runner.wake()).is_some()
    }

    /// Gives the later half of this thread's agents to an idle runner.
    #[cold]
    fn spill(&self) {
        let spare = turn::ready(|ready| ready.split_off(ready.len() / 2));
        if self.hand_over(spare.into_iter()) {
            self.dislodge();
        }
    }

    /// Tokio keeps the task that a worker woke last in a slot that no other worker can steal from.
    /// Waking one more pushes it out.
    fn dislodge(&self) {
        if self.parallel && self.last_glance().is_some() {
            self.runtime.spawn(async {});
        }
    }

    fn last_glance(&self) -> Option<Instant> {
        LAST_GLANCE
            .get()
            .filter(|(pool, _)| *pool == std::ptr::from_ref(self).addr())
            .map(|it| it.1)
    }

    /// Moves a share of the shared queue to this thread. If it is empty, `parking` goes idle.
    fn take_share(&self, parking: Option<(usize, &Context<'_>)>) -> Poll<bool> {
        let mut shared = lock(&self.shared);
        if shared.closed {
            return Poll::Ready(false);
        }
        if shared.queue.is_empty() {
            if let Some((number, cx)) = parking {
                shared.idle.retain(|(idle, _)| *idle != number);
                shared.idle.push((number, cx.waker().clone()));
                self.has_idle.store(true, Relaxed);
            }
            return Poll::Pending;
        }
        // Half only, so that a runner which is on its way finds something too.
        let share = if self.parallel { shared.queue.len().div_ceil(2) } else { shared.queue.len() };
        turn::ready(|ready| ready.extend(shared.queue.drain(..share)));
        if shared.queue.is_empty() {
            self.has_queued.store(false, Relaxed);
            crate::mail::cell::trim(&mut shared.queue);
        }
        Poll::Ready(true)
    }

    /// Ends the runners, and frees whatever agents are left.
    pub(super) fn close(&self, world: &World) {
        let mut shared = lock(&self.shared);
        shared.closed = true;
        let queue = std::mem::take(&mut shared.queue);
        let idle = std::mem::take(&mut shared.idle).into_iter().map(|(_, runner)| runner);
        let sleepers: Vec<_> = idle.chain(shared.timekeeper.take()).collect();
        drop(shared);
        sleepers.into_iter().for_each(Waker::wake);
        queue.into_iter().for_each(|task| drop(task.shelve()));
        world.abandon();
        lock(&self.on_report).take();
    }
}

impl Driver for Pool {
    fn schedule(&self, task: Task) {
        self.hand_over(std::iter::once(task));
    }

    fn share_work(&self) {
        if self.has_idle.load(Relaxed)
            && self.last_glance().is_some_and(|glance| {
                turn::ready(|ready| !ready.is_empty()) && glance.elapsed() > 4 * GLANCE
            })
        {
            self.spill();
        }
    }

    fn now(&self) -> Duration {
        // A paused Tokio clock is the runtime's, and the caller may be on any thread.
        let _runtime = Handle::try_current().is_err().then(|| self.runtime.enter());
        self.epoch.elapsed()
    }

    fn reset_alarm(&self) {
        let timekeeper = lock(&self.shared).timekeeper.take();
        if let Some(timekeeper) = timekeeper {
            timekeeper.wake();
            self.dislodge();
        }
    }

    fn run_blocking(&self, work: Box<dyn FnOnce() + Send>) {
        self.runtime.spawn_blocking(work);
    }

    fn report(&self, report: Report) {
        let handler = lock(&self.on_report).clone();
        match handler {
            Some(handler) => handler(report),
            None => super::log(&report),
        }
    }
}

struct Runner {
    pool: Arc<Pool>,
    world: Arc<World>,
    number: usize,
    ready: VecDeque<Task>,
    /// How many steps fit between two glances, going by the last ones.
    stride: u32,
}

impl Runner {
    async fn run(mut self) {
        while poll_fn(|cx| self.poll_slice(cx)).await {
            tokio::task::yield_now().await;
        }
    }

    /// Runs agents until the slice is over, which gives true, or there are none.
    fn poll_slice(&mut self, cx: &Context<'_>) -> Poll<bool> {
        let Self { pool, world, number, ready, stride } = self;
        let _outer = OnDrop(LAST_GLANCE.get(), |outer: &mut _| LAST_GLANCE.set(*outer));
        turn::drive(world, ready, || {
            let began = Instant::now();
            let mut glanced = began;
            loop {
                LAST_GLANCE.set(Some((Arc::as_ptr(pool).addr(), glanced)));
                let mut budget = *stride;
                while budget > 0 {
                    let (next, more) = turn::ready(|ready| (ready.pop_front(), !ready.is_empty()));
                    let Some(task) = next else {
                        if !std::task::ready!(pool.take_share(Some((*number, cx)))) {
                            return Poll::Ready(false);
                        }
                        continue;
                    };
                    if more && pool.has_idle.load(Relaxed) {
                        pool.spill();
                    }
                    if let Some(unfinished) = task.run(&mut budget) {
                        turn::ready(|ready| ready.push_back(unfinished));
                    }
                }
                let now = Instant::now();
                let quick = now - std::mem::replace(&mut glanced, now) < GLANCE;
                *stride = if quick { *stride * 2 } else { *stride / 4 }.clamp(1, LONGEST_STRIDE);
                if pool.has_queued.load(Relaxed) && pool.take_share(None) == Poll::Ready(false) {
                    return Poll::Ready(false);
                }
                if now - began > SLICE {
                    return Poll::Ready(true);
                }
            }
        })
    }
}

/// The runtime is shutting down, or the pool has closed.
impl Drop for Runner {
    fn drop(&mut self) {
        self.ready.drain(..).for_each(|task| drop(task.shelve()));
        self.pool.close(&self.world);
    }
}

//! What a `System`'s runners share: the agents that are ready, the timers, and who is idle.

use std::cell::Cell;
use std::collections::VecDeque;
use std::future::{Future, poll_fn};
use std::hash::{BuildHasher, RandomState};
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use super::runner::Runner;
use crate::mail::identity::Identity;
use crate::runtime::running::Task;
use crate::runtime::turn;
use crate::runtime::world::{Driver, World};
use crate::sync::{BriefLock, lock, remember};
use crate::{Config, Report};

/// A plan that has run this long is taken to be heavy.
const LONG_PLAN: Duration = Duration::from_micros(80);

thread_local! {
    /// The pool whose runner is on this thread, and when that runner last looked at the clock.
    pub(super) static LAST_GLANCE: Cell<Option<(usize, Instant)>> = const { Cell::new(None) };
}

type Handler = Arc<dyn Fn(Report) + Send + Sync>;

pub(super) struct Pool {
    pub runtime: Handle,
    pub on_report: Mutex<Option<Handler>>,
    shared: Mutex<Shared>,
    /// For each runner, the agents that wait behind the one that it is running.
    lanes: Box<[Lane]>,
    /// Copies of what the lock guards, which a runner reads without taking it.
    has_idle: AtomicBool,
    has_yielded: AtomicBool,
    pub has_queued: AtomicBool,
    pub parallel: bool,
    epoch: tokio::time::Instant,
}

/// Aligned so that two runners never write to one cache line.
#[derive(Default)]
#[repr(align(128))]
struct Lane(BriefLock<VecDeque<Task>>);

struct Shared {
    queue: VecDeque<Task>,
    /// The runners that have nothing to do, by number.
    idle: Vec<(usize, Waker)>,
    /// Those that have yielded to Tokio, and have yet to run again.
    yielded: Vec<(usize, Waker)>,
    timekeeper: Option<Waker>,
    closed: bool,
}

impl Pool {
    pub(super) fn start(config: Config) -> (Arc<Self>, Arc<World>) {
        let runtime = Handle::current();
        let workers = runtime.metrics().num_workers();
        let alarm = Box::pin(tokio::time::sleep(Duration::ZERO));
        let shared = Shared {
            queue: VecDeque::new(),
            idle: Vec::new(),
            yielded: Vec::new(),
            timekeeper: None,
            closed: false,
        };
        let pool = Arc::new(Self {
            runtime,
            on_report: Mutex::default(),
            shared: Mutex::new(shared),
            lanes: (0..workers).map(|_| Lane::default()).collect(),
            has_idle: false.into(),
            has_yielded: false.into(),
            has_queued: false.into(),
            parallel: workers > 1,
            epoch: tokio::time::Instant::now(),
        });
        let world = World::new(pool.clone(), config, RandomState::new().hash_one(()));
        for number in 0..workers {
            let runner = Runner::new(pool.clone(), world.clone(), number);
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
        self.wake_one(shared)
    }

    fn wake_one(&self, mut shared: MutexGuard<'_, Shared>) -> bool {
        let idle = shared.idle.pop();
        self.has_idle.store(!shared.idle.is_empty(), Relaxed);
        drop(shared);
        idle.map(|(_, runner)| runner.wake()).is_some()
    }

    /// Puts this thread's agents in a runner's lane, where others can steal them, and takes the
    /// first. The flag says whether any is left there.
    pub(super) fn next_in_lane(&self, runner: usize) -> (Option<Task>, bool) {
        let mut lane = self.lanes[runner].0.lock();
        turn::ready(|ready| ready.drain(..).for_each(|task| lane.push_back(task)));
        let (next, more) = (lane.pop_front(), !lane.is_empty());
        // A runner says that it is idle before it takes this lock to look, so one sees the other.
        let wanted = more && self.has_idle.load(Relaxed);
        drop(lane);
        if wanted && self.wake_one(lock(&self.shared)) {
            self.dislodge();
        }
        (next, more)
    }

    pub(super) fn note_yield(&self, runner: usize, cx: &Context<'_>) {
        if self.parallel {
            lock(&self.shared).yielded.push((runner, cx.waker().clone()));
            self.has_yielded.store(true, Relaxed);
        }
    }

    /// Tokio holds a task that has yielded until its worker has nothing else to run, and no other
    /// worker can steal it. So a runner that starts, perhaps on that worker, sets the others free.
    pub(super) fn free_the_yielded(&self, runner: usize) {
        if !self.has_yielded.load(Relaxed) {
            return;
        }
        let mut shared = lock(&self.shared);
        self.has_yielded.store(false, Relaxed);
        let others: Vec<_> = shared.yielded.drain(..).filter(|(it, _)| *it != runner).collect();
        drop(shared);
        for (_, other) in others {
            other.wake();
            self.dislodge();
        }
    }

    /// Moves the later half of some lane to this thread.
    fn steal(&self) -> bool {
        self.lanes.iter().any(|lane| {
            let mut lane = lane.0.lock();
            let (kept, any) = (lane.len() / 2, !lane.is_empty());
            turn::ready(|ready| ready.extend(lane.drain(kept..)));
            any
        })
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

    /// Finds work for a runner that has none, or else has it woken when there is some. False once
    /// the pool has closed.
    pub(super) fn poll_work(&self, runner: usize, cx: &Context<'_>) -> Poll<bool> {
        let mut shared = lock(&self.shared);
        shared.idle.retain(|(idle, _)| *idle != runner);
        self.has_idle.store(true, Relaxed);
        if shared.closed || self.take_share(&mut shared) || (self.parallel && self.steal()) {
            self.has_idle.store(!shared.idle.is_empty(), Relaxed);
            return Poll::Ready(!shared.closed);
        }
        shared.idle.push((runner, cx.waker().clone()));
        Poll::Pending
    }

    /// For a busy runner, so that agents woken from outside never wait long.
    pub(super) fn next_arrival(&self) -> Option<Task> {
        self.take_arrival(VecDeque::pop_front)
    }

    fn take_arrival(&self, pick: impl FnOnce(&mut VecDeque<Task>) -> Option<Task>) -> Option<Task> {
        let mut shared = lock(&self.shared);
        let task = pick(&mut shared.queue);
        self.has_queued.store(!shared.queue.is_empty(), Relaxed);
        task
    }

    /// Moves a share of the shared queue to this thread, and says whether there was any.
    fn take_share(&self, shared: &mut Shared) -> bool {
        // Half only, so that a runner which is on its way finds something too.
        let share = if self.parallel { shared.queue.len().div_ceil(2) } else { shared.queue.len() };
        turn::ready(|ready| ready.extend(shared.queue.drain(..share)));
        if shared.queue.is_empty() {
            self.has_queued.store(false, Relaxed);
            crate::sync::trim(&mut shared.queue, 1024);
        }
        share > 0
    }

    /// Ends the runners, and frees whatever agents are left.
    pub(super) fn close(&self, world: &World) {
        let mut shared = lock(&self.shared);
        shared.closed = true;
        let mut queue = std::mem::take(&mut shared.queue);
        self.lanes.iter().for_each(|lane| queue.append(&mut lane.0.lock()));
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

    /// Only one of this runtime's tasks does so, since plans may use the runtime too.
    fn lend_thread(&self, agent: &Identity, cx: &mut Context<'_>) {
        let is_ours = || Handle::try_current().is_ok_and(|it| it.id() == self.runtime.id());
        if !(self.has_queued.load(Relaxed) && tokio::task::try_id().is_some() && is_ours()) {
            return;
        }
        // A task whose every ask is answered at once must still give way to others.
        let Poll::Ready(progress) = tokio::task::coop::poll_proceed(cx) else { return };
        let is_it = |task: &mut Task| std::ptr::eq(task.identity(), agent);
        let Some(task) = self.take_arrival(|queue| queue.pop_back_if(is_it)) else { return };
        progress.made_progress();
        // One step reads the question. If that is not the end of it, a runner takes over.
        let mut step = Some(task);
        let run = poll_fn(|_| Poll::Ready(step.take().and_then(|task| task.run(&mut 1))));
        if let Poll::Ready(Some(unfinished)) = pin!(tokio::task::unconstrained(run)).poll(cx) {
            self.schedule(unfinished);
        }
    }

    fn share_work(&self) {
        if self.has_idle.load(Relaxed)
            && self.last_glance().is_some_and(|glance| {
                turn::ready(|ready| !ready.is_empty()) && glance.elapsed() > LONG_PLAN
            })
            && self.hand_over(turn::ready(std::mem::take).into_iter())
        {
            self.dislodge();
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

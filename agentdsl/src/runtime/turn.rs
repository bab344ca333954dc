//! What this thread is doing: whose turn it is, and which agents are next.
//!
//! Futures reach their agent through here, so none of them has to borrow it.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Context, Waker};

use super::running::Task;
use super::world::World;
use crate::mail::cell::AnyCell;
use crate::{Failure, Peer};

/// How many times an intention may find a wait already over before it gives way.
pub(crate) const FUEL: u32 = 64;

thread_local! {
    static TURN: Turn = const { Turn::new() };
    static QUEUE: Queue = const { Queue::new() };
}

/// The agent that is running.
pub(crate) struct Turn {
    /// Where the agent's state rests while no plan holds the baton.
    pub home: Cell<Option<Box<dyn Any>>>,
    pub agent: RefCell<Option<Arc<dyn AnyCell>>>,
    /// The agent's own intentions that it has woken. They run before its next message.
    pub woken: RefCell<VecDeque<u32>>,
    pub fuel: Cell<u32>,
    /// This poll did more than look, so fields may have changed.
    pub ran_user_code: Cell<bool>,
    /// A wake-up is going to the back of the mailbox on purpose.
    pub giving_way: Cell<bool>,
    /// Why the code being polled keeps the agent's other intentions from running, if it does.
    pub alone: Cell<Option<Alone>>,
    /// An `#[atomic]` wait has the baton, so that it is missing by design.
    pub kept: Cell<bool>,
    /// One of the fields below has something in it.
    pub unusual: Cell<bool>,
    /// Why the intention being polled must be dropped, which whoever asked for it is told.
    pub abort: RefCell<Option<Failure>>,
    /// Branches of one intention that found the baton with a sibling.
    pub starved: RefCell<Vec<Waker>>,
    /// `defer` blocks that were dropped while a plan held the baton.
    pub late: RefCell<Vec<Late>>,
}

pub(crate) type Late = Box<dyn FnOnce(&mut dyn Any)>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Alone {
    Atomic,
    Preemptive,
}

/// The agents that this thread will run.
struct Queue {
    /// The world whose driver is on this thread.
    world: RefCell<Option<Arc<World>>>,
    ready: RefCell<VecDeque<Task>>,
    /// The goals and behaviours seen running, while a `Sim` looks for an endless loop.
    witness: RefCell<Option<Vec<&'static str>>>,
}

impl Turn {
    const fn new() -> Self {
        Self {
            home: Cell::new(None),
            agent: RefCell::new(None),
            woken: RefCell::new(VecDeque::new()),
            fuel: Cell::new(FUEL),
            ran_user_code: Cell::new(false),
            giving_way: Cell::new(false),
            alone: Cell::new(None),
            kept: Cell::new(false),
            unusual: Cell::new(false),
            abort: RefCell::new(None),
            starved: RefCell::new(Vec::new()),
            late: RefCell::new(Vec::new()),
        }
    }

    fn swap(&self, other: &Self) {
        self.home.swap(&other.home);
        self.agent.swap(&other.agent);
        self.woken.swap(&other.woken);
        self.fuel.swap(&other.fuel);
        self.ran_user_code.swap(&other.ran_user_code);
        self.alone.swap(&other.alone);
        self.kept.swap(&other.kept);
        self.unusual.swap(&other.unusual);
        self.abort.swap(&other.abort);
        self.starved.swap(&other.starved);
        self.late.swap(&other.late);
    }

    #[inline]
    pub(crate) fn is<T: ?Sized>(&self, cell: &Arc<T>) -> bool {
        let running = self.agent.borrow();
        running.as_ref().is_some_and(|it| std::ptr::addr_eq(Arc::as_ptr(it), Arc::as_ptr(cell)))
    }
}

impl Queue {
    const fn new() -> Self {
        Self {
            world: RefCell::new(None),
            ready: RefCell::new(VecDeque::new()),
            witness: RefCell::new(None),
        }
    }
}

#[inline]
pub(crate) fn with<R>(f: impl FnOnce(&Turn) -> R) -> R {
    TURN.with(f)
}

/// Like [`with`], for code that destructors call while a thread ends.
#[inline]
pub(crate) fn try_with<R: Default>(f: impl FnOnce(&Turn) -> R) -> R {
    TURN.try_with(f).unwrap_or_default()
}

/// The agent whose turn it is, or else the outside.
#[inline]
pub(crate) fn current() -> Peer {
    Peer(try_with(|turn| turn.agent.borrow().clone()))
}

/// The world of the running agent, or of the `Sim` that is blocking on this code.
pub(crate) fn world() -> Option<Arc<World>> {
    let agents = with(|turn| turn.agent.borrow().as_ref().map(|it| it.identity().world.clone()));
    agents.or_else(|| QUEUE.with(|queue| queue.world.borrow().clone()))
}

/// Sets the running agent's turn aside, so that `f` can run another.
pub(crate) fn nested<R>(f: impl FnOnce() -> R) -> R {
    let outer = crate::sync::OnDrop(Turn::new(), |outer: &mut Turn| try_with(|it| it.swap(outer)));
    try_with(|turn| turn.swap(&outer.0));
    f()
}

/// Counts one wait that was already over. False means that it is time to give way.
#[inline]
pub(crate) fn burn_fuel(turn: &Turn) -> bool {
    let Some(left) = turn.fuel.get().checked_sub(1) else { return false };
    turn.fuel.set(left);
    true
}

/// Has the intention polled again after the mail that has arrived so far.
pub(crate) fn give_way(cx: &Context<'_>) {
    with(|turn| turn.giving_way.set(true));
    cx.waker().wake_by_ref();
    with(|turn| turn.giving_way.set(false));
}

/// Has the intention that is being polled dropped, with this as its failure.
pub(crate) fn abort(failure: Failure) {
    with(|turn| {
        turn.abort.borrow_mut().get_or_insert(failure);
        turn.unusual.set(true);
    });
}

/// Makes this thread the driver of `world` while `f` runs, with `ready` as its queue.
pub(crate) fn drive<R>(world: &Arc<World>, ready: &mut VecDeque<Task>, f: impl FnOnce() -> R) -> R {
    let swap = |(world, ready): &mut (Option<Arc<World>>, &mut VecDeque<Task>)| {
        QUEUE.with(|queue| {
            std::mem::swap(&mut *queue.world.borrow_mut(), world);
            std::mem::swap(&mut *queue.ready.borrow_mut(), ready);
        });
    };
    let mut outer = crate::sync::OnDrop((Some(world.clone()), ready), swap);
    swap(&mut outer.0);
    f()
}

/// Queues an agent if this thread drives its world, and says how many are ready now.
#[inline]
pub(crate) fn enqueue(world: &Arc<World>, task: Task) -> Result<usize, Task> {
    let is_driven =
        |queue: &Queue| queue.world.borrow().as_ref().is_some_and(|it| Arc::ptr_eq(it, world));
    if QUEUE.try_with(is_driven) != Ok(true) {
        return Err(task);
    }
    Ok(ready(|ready| {
        ready.push_back(task);
        ready.len()
    }))
}

#[inline]
pub(crate) fn ready<R>(f: impl FnOnce(&mut VecDeque<Task>) -> R) -> R {
    QUEUE.with(|queue| f(&mut queue.ready.borrow_mut()))
}

/// The goals and behaviours that ran during `f`.
pub(crate) fn witness(f: impl FnOnce()) -> Vec<&'static str> {
    QUEUE.with(|queue| queue.witness.replace(Some(Vec::new())));
    f();
    QUEUE.with(|queue| queue.witness.take()).unwrap_or_default()
}

#[inline]
pub(crate) fn note_running(name: &'static str) {
    QUEUE.with(|queue| {
        if let Some(seen) = &mut *queue.witness.borrow_mut()
            && !seen.contains(&name)
        {
            seen.push(name);
        }
    });
}

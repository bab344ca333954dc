//! What this thread is doing: whose turn it is, and which agents are next.
//!
//! Futures reach their agent through here, so none of them has to borrow it.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::task::{Context, Waker};
use std::thread::LocalKey;

use super::running::Task;
use super::world::World;
use crate::mail::cell::AnyCell;
use crate::trace::context::{self, Tracing};
use crate::{Failure, FailureKind, Peer};

/// How many times an intention may find a wait already over before it gives way.
pub(crate) const FUEL: u32 = 256;

/// The number of no intention.
pub(crate) const NOBODY: u32 = u32::MAX;

thread_local! {
    // Without destructors, so that reaching them is one address calculation and never fails.
    static TURN: ManuallyDrop<Turn> = const { ManuallyDrop::new(Turn::new()) };
    static QUEUE: ManuallyDrop<Queue> = const { ManuallyDrop::new(Queue::new()) };
    static JANITOR: Janitor = const { Janitor };
}

/// Frees the buffers that turns have left in [`TURN`], when the thread ends.
struct Janitor;

impl Drop for Janitor {
    fn drop(&mut self) {
        with(|turn| drop((turn.woken.take(), turn.starved.take(), turn.late.take())));
    }
}

/// The agent that is running.
pub(crate) struct Turn {
    /// Where the agent's state rests while no plan holds the baton.
    pub home: Cell<Option<Box<dyn Any>>>,
    pub agent: RefCell<Option<Arc<dyn AnyCell>>>,
    /// The agent's own intentions that it has woken. They run before its next message.
    pub woken: RefCell<VecDeque<u32>>,
    /// The intention that is being polled, and the address of its waker.
    pub intention: Cell<(u32, usize)>,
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
    pub tracing: Tracing,
    /// The kind of the last failure that this thread reported.
    pub reported: Cell<Option<FailureKind>>,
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
            intention: Cell::new((NOBODY, 0)),
            fuel: Cell::new(FUEL),
            ran_user_code: Cell::new(false),
            giving_way: Cell::new(false),
            alone: Cell::new(None),
            kept: Cell::new(false),
            unusual: Cell::new(false),
            abort: RefCell::new(None),
            starved: RefCell::new(Vec::new()),
            late: RefCell::new(Vec::new()),
            tracing: Tracing::new(),
            reported: Cell::new(None),
        }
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

/// `LocalKey::with` is often not inlined, and these are on the path of every message.
#[inline(always)]
fn reach<T, R>(key: &'static LocalKey<ManuallyDrop<T>>, f: impl FnOnce(&T) -> R) -> R {
    key.try_with(
        #[inline(always)]
        |value| f(value),
    )
    .unwrap_or_else(|_| unreachable!("it has no destructor"))
}

#[inline(always)]
pub(crate) fn with<R>(f: impl FnOnce(&Turn) -> R) -> R {
    reach(&TURN, f)
}

/// The agent whose turn it is, or else the outside.
#[inline]
pub(crate) fn current() -> Peer {
    Peer(with(|turn| turn.agent.borrow().clone()))
}

/// The world of the running agent, or of the `Sim` that is blocking on this code.
pub(crate) fn world() -> Option<Arc<World>> {
    let agents = with(|turn| turn.agent.borrow().as_ref().map(|it| it.identity().world.clone()));
    agents.or_else(|| reach(&QUEUE, |queue| queue.world.borrow().clone()))
}

/// Sets the running agent's turn aside, so that `f` can run another.
pub(crate) fn nested<R>(f: impl FnOnce() -> R) -> R {
    let _outer = SetAside::new();
    f()
}

/// A turn that is put back on drop.
struct SetAside {
    home: Option<Box<dyn Any>>,
    agent: Option<Arc<dyn AnyCell>>,
    intention: (u32, usize),
    flags: (u32, bool, Option<Alone>, bool),
    tracing: (bool, context::Context),
    lists: Option<Box<Lists>>,
}

type Lists = (VecDeque<u32>, Option<Failure>, Vec<Waker>, Vec<Late>);

impl SetAside {
    #[inline]
    fn new() -> Self {
        with(|turn| {
            let has_lists = turn.unusual.take() || has_woken();
            Self {
                home: turn.home.take(),
                agent: turn.agent.take(),
                intention: turn.intention.get(),
                flags: (
                    turn.fuel.get(),
                    turn.ran_user_code.take(),
                    turn.alone.take(),
                    turn.kept.take(),
                ),
                tracing: (turn.tracing.on.take(), turn.tracing.context.get()),
                lists: has_lists.then(|| {
                    Box::new((
                        turn.woken.take(),
                        turn.abort.take(),
                        turn.starved.take(),
                        turn.late.take(),
                    ))
                }),
            }
        })
    }
}

impl Drop for SetAside {
    #[inline]
    fn drop(&mut self) {
        with(|turn| {
            turn.home.set(self.home.take());
            turn.agent.replace(self.agent.take());
            let (fuel, ran_user_code, alone, kept) = self.flags;
            turn.intention.set(self.intention);
            turn.fuel.set(fuel);
            turn.ran_user_code.set(ran_user_code);
            turn.alone.set(alone);
            turn.kept.set(kept);
            turn.tracing.on.set(self.tracing.0);
            turn.tracing.context.set(self.tracing.1);
            turn.unusual.set(self.lists.is_some());
            if let Some(lists) = self.lists.take() {
                let (woken, abort, starved, late) = *lists;
                drop((turn.woken.replace(woken), turn.abort.replace(abort)));
                drop((turn.starved.replace(starved), turn.late.replace(late)));
            }
        });
    }
}

#[inline(always)]
pub(crate) fn has_woken() -> bool {
    with(|turn| !turn.woken.borrow().is_empty())
}

/// Has one of the running agent's own intentions polled before its next message.
#[inline]
pub(crate) fn wake_here(intention: u32) {
    if intention != NOBODY {
        with(|turn| turn.woken.borrow_mut().push_back(intention));
    }
}

/// The intention whose own waker this is, if it is being polled, in the agent at this address.
#[inline]
pub(crate) fn intention_behind(waker: &Waker, agent: usize) -> Option<u32> {
    with(|turn| {
        let (intention, own) = turn.intention.get();
        let is_here =
            turn.agent.borrow().as_ref().is_some_and(|it| Arc::as_ptr(it).addr() == agent);
        (is_here && waker.data().addr() == own).then_some(intention)
    })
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
    let _ = JANITOR.try_with(|_| ());
    // A note left by other code must not bear on this world's order.
    super::flood::forget();
    let swap = |(world, ready): &mut (Option<Arc<World>>, &mut VecDeque<Task>)| {
        reach(&QUEUE, |queue| {
            std::mem::swap(&mut *queue.world.borrow_mut(), world);
            std::mem::swap(&mut *queue.ready.borrow_mut(), ready);
        });
    };
    let mut outer = crate::sync::OnDrop((Some(world.clone()), ready), swap);
    swap(&mut outer.0);
    f()
}

/// Queues an agent if this thread drives its world, and says how many are ready now.
#[inline(always)]
pub(crate) fn enqueue(world: &Arc<World>, task: Task) -> Result<usize, Task> {
    let is_driven =
        |queue: &Queue| queue.world.borrow().as_ref().is_some_and(|it| Arc::ptr_eq(it, world));
    if !reach(&QUEUE, is_driven) {
        return Err(task);
    }
    Ok(ready(|ready| {
        ready.push_back(task);
        ready.len()
    }))
}

#[inline(always)]
pub(crate) fn ready<R>(f: impl FnOnce(&mut VecDeque<Task>) -> R) -> R {
    reach(&QUEUE, |queue| f(&mut queue.ready.borrow_mut()))
}

/// The goals and behaviours that ran during `f`.
pub(crate) fn witness(f: impl FnOnce()) -> Vec<&'static str> {
    reach(&QUEUE, |queue| queue.witness.replace(Some(Vec::new())));
    f();
    reach(&QUEUE, |queue| queue.witness.take()).unwrap_or_default()
}

#[inline]
pub(crate) fn note_running(name: &'static str) {
    reach(&QUEUE, |queue| {
        if let Some(seen) = &mut *queue.witness.borrow_mut()
            && !seen.contains(&name)
        {
            seen.push(name);
        }
    });
}

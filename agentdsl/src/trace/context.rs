//! What this thread's next event will have as its cause, and the making of that event.
//!
//! Nothing here may change the order in which anything runs: a seed must give the same run whether
//! or not it is traced.

use std::cell::Cell;
use std::panic::Location;

pub(crate) use super::listeners::anyone;
use super::{Event, EventId, What};
use crate::Peer;
use crate::runtime::turn;
use crate::runtime::world::World;

/// The benchmark builds without it, to measure what it costs.
pub(super) const BUILT_IN: bool = !cfg!(agentdsl_untraced);

pub(crate) type Place = &'static Location<'static>;

/// Why the code that is running is running.
#[derive(Clone, Copy, Default)]
pub(crate) struct Context {
    pub cause: Option<EventId>,
    /// The innermost goal's adoption.
    pub goal: Option<EventId>,
}

/// Part of a [`Turn`](turn::Turn).
pub(crate) struct Tracing {
    /// Someone listens to the agent whose turn it is.
    pub on: Cell<bool>,
    pub context: Cell<Context>,
    /// The line that is changing beliefs, or emitting.
    pub(super) place: Cell<Option<Place>>,
    /// A listener is running, and what it does is not traced.
    telling: Cell<bool>,
}

impl Tracing {
    pub(crate) const fn new() -> Self {
        Self {
            on: Cell::new(false),
            context: Cell::new(Context { cause: None, goal: None }),
            place: Cell::new(None),
            telling: Cell::new(false),
        }
    }
}

/// Whether the running agent is traced.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn is_on() -> bool {
    BUILT_IN && turn::with(|turn| turn.tracing.on.get())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn get() -> Context {
    if BUILT_IN { turn::with(|turn| turn.tracing.context.get()) } else { Context::default() }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn replace(context: Context) -> Context {
    if BUILT_IN { turn::with(|turn| turn.tracing.context.replace(context)) } else { context }
}

/// Begins work that is no part of any goal.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn begin(cause: Option<EventId>) {
    replace(Context { cause, goal: None });
}

/// Has what follows caused by this.
pub(crate) fn follow(cause: Option<EventId>) {
    replace(Context { cause, ..get() });
}

/// Makes an event of the running agent's.
pub(crate) fn emit(location: Option<Place>, what: What) -> Option<EventId> {
    let agent = turn::current();
    emit_in(&agent.0.as_ref()?.identity().world, agent.clone(), location, what)
}

pub(crate) fn emit_in(
    world: &World,
    agent: Peer,
    location: Option<Place>,
    what: What,
) -> Option<EventId> {
    if !world.listeners.any() || turn::with(|turn| turn.tracing.telling.replace(true)) {
        return None;
    }
    let _told =
        crate::sync::OnDrop((), |(): &mut ()| turn::with(|turn| turn.tracing.telling.set(false)));
    let is_ours = turn::current().0.is_some_and(|it| std::ptr::eq(&*it.identity().world, world));
    let (id, cause) = (world.listeners.next_id(), get().cause.filter(|_| is_ours));
    world.listeners.tell(&Event { id, time: world.driver.now(), agent, cause, location, what });
    Some(id)
}

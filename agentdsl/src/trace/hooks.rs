//! What the runtime and generated code call. Each costs one test while nobody listens.

use std::any::TypeId;
use std::cell::RefCell;
use std::fmt::Debug;
use std::panic::Location;

use super::context::{self, Place, emit, emit_in, follow, is_on};
use super::{EventId, Manner, Rejection, Shown, What};
use crate::Peer;
use crate::runtime::turn;
use crate::show::shown;

thread_local! {
    /// The contexts that have failed since a plan was last chosen.
    static REJECTIONS: RefCell<Vec<Rejection>> = const { RefCell::new(Vec::new()) };
    /// While a trigger is tried again: why it had no plan the last time.
    static SAID: RefCell<Option<Vec<Rejection>>> = const { RefCell::new(None) };
}

impl Shown {
    pub(crate) fn new(ty: TypeId, text: String) -> Self {
        Self { ty, text }
    }

    pub(crate) fn of<T: 'static>(value: &dyn Debug) -> Self {
        Self::new(TypeId::of::<T>(), shown(value))
    }
}

/// The plan at the caller's line has been chosen.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn chosen() {
    #[cold]
    fn note(plan: Place) {
        SAID.take();
        follow(emit(Some(plan), What::Plan { passed_over: REJECTIONS.take() }));
    }

    if is_on() {
        note(Location::caller());
    }
}

/// The context of the plan at the caller's line is false, with this many of its parts not passed.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn rejected(parts: &'static [&'static str], left: usize) {
    #[cold]
    fn note(plan: Place, parts: &'static [&'static str], left: usize) {
        let part = parts.get(parts.len().wrapping_sub(left)).unwrap_or(&"");
        REJECTIONS.with_borrow_mut(|all| all.push(Rejection { plan, part }));
    }

    if is_on() {
        note(Location::caller(), parts, left);
    }
}

/// No plan applies. Unless one was `needed`, that is news only if some trigger matched.
#[inline]
pub(crate) fn no_plan(needed: bool) {
    #[cold]
    fn note(needed: bool) {
        let rejections = REJECTIONS.take();
        let said =
            SAID.with_borrow_mut(|it| Some(std::mem::replace(it.as_mut()?, rejections.clone())));
        if needed || !(rejections.is_empty() || said.as_ref() == Some(&rejections)) {
            let location = rejections.first().map(|it| it.plan);
            follow(emit(location, What::NoPlan { rejections }));
        }
    }

    if is_on() {
        note(needed);
    }
}

/// A context has panicked, and those that failed before it must not be put down to another plan.
#[cold]
pub(crate) fn forget_rejections() {
    REJECTIONS.take();
    SAID.take();
}

/// A trigger that is tried until a plan applies. Having none is news only when the reasons change.
pub(crate) struct Retried {
    trigger: Option<EventId>,
    said: Vec<Rejection>,
}

impl Retried {
    #[inline]
    pub(crate) fn new() -> Self {
        Self { trigger: context::get().cause, said: Vec::new() }
    }

    #[inline]
    pub(crate) fn attempt<R>(&mut self, choose: impl FnOnce() -> R) -> R {
        let is_traced = is_on();
        if is_traced {
            follow(self.trigger);
            SAID.set(Some(std::mem::take(&mut self.said)));
        }
        let chosen = choose();
        if is_traced {
            self.said = SAID.take().unwrap_or_default();
        }
        chosen
    }
}

/// The beliefs that change next, or the protocol message that is sent, are the caller's doing.
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn acting() {
    if is_on() {
        std::hint::cold_path();
        set_place(Some(Location::caller()));
    }
}

pub(crate) fn place() -> Option<Place> {
    turn::with(|turn| turn.tracing.place.get())
}

pub(crate) fn set_place(place: Option<Place>) {
    turn::with(|turn| turn.tracing.place.set(place));
}

/// How a belief's facts are shown.
#[derive(Debug)]
pub struct Label<Row> {
    /// Its struct.
    pub ty: TypeId,
    /// One fact.
    pub show: fn(&Row) -> String,
}

#[cold]
pub(crate) fn belief_changed(added: bool, fact: Shown) -> Option<EventId> {
    let what = if added { What::Believed { fact } } else { What::Forgot { fact } };
    emit(place(), what)
}

/// Whether anyone listens to this agent's world. The caller need not be in a turn.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn is_heard(agent: &crate::mail::identity::Identity) -> bool {
    context::anyone() && agent.world.listeners.any()
}

#[cold]
pub(crate) fn sent(to: Peer, manner: Manner, item: Shown, place: Place) -> Option<EventId> {
    let world = to.0.as_ref()?.identity().world.clone();
    emit_in(&world, turn::current(), Some(place), What::Sent { to, manner, item })
}

#[cold]
pub(crate) fn received(from: Peer, message: Shown) {
    follow(emit(None, What::Received { from, message }));
}

/// Makes an event of an agent that may not be the one that is running.
#[cold]
pub(crate) fn about(agent: &Peer, location: Option<Place>, what: What) -> Option<EventId> {
    emit_in(&agent.0.as_ref()?.identity().world, agent.clone(), location, what)
}

/// Makes an event that causes what follows it.
#[cold]
pub(crate) fn leading(location: Option<Place>, what: What) {
    follow(emit(location, what));
}

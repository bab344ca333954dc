//! One goal in a trace, from its adoption to its end, however often it waits.

use super::context::{self, Context, emit};
use super::{Ending, EventId, Shown, What};
use crate::Failure;

/// Empty unless the goal was adopted while someone listened.
#[derive(Default)]
pub(crate) struct Span(Option<Box<Open>>);

struct Open {
    goal: Shown,
    adopted: EventId,
    /// The caller's context while the goal is running, and the goal's own while it waits.
    other: Context,
    is_running: bool,
    ending: Ending,
}

impl Span {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn adopt(goal: impl FnOnce() -> Option<Shown>) -> Self {
        Self(if context::is_on() {
            goal().and_then(|goal| Open::new(goal, context::get()))
        } else {
            None
        })
    }

    #[cfg(feature = "inspector")]
    pub(crate) fn adopted(&self) -> Option<EventId> {
        self.0.as_ref().map(|open| open.adopted)
    }

    /// The goal's plan has called the same goal as its last step.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn go_on(&mut self, goal: impl FnOnce() -> Shown) {
        if let Some(mut last) = self.0.take() {
            std::hint::cold_path();
            let (plan, caller) = (context::get().cause, last.other);
            last.ending = Ending::Continued;
            drop(last);
            context::replace(Context { cause: plan, ..caller });
            self.0 = Open::new(goal(), caller);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn set_running(&mut self, running: bool) {
        if let Some(open) = &mut self.0 {
            open.set_running(running);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn end(&mut self, failure: Option<&Failure>) {
        if let Some(open) = self.0.take() {
            open.end(failure.cloned());
        }
    }
}

impl Open {
    #[cold]
    fn new(goal: Shown, caller: Context) -> Option<Box<Self>> {
        let adopted = emit(None, What::Adopted { goal: goal.clone(), parent: caller.goal })?;
        context::replace(Context { cause: Some(adopted), goal: Some(adopted) });
        Some(Box::new(Self {
            goal,
            adopted,
            other: caller,
            is_running: true,
            ending: Ending::Cancelled,
        }))
    }

    #[cold]
    fn set_running(&mut self, running: bool) {
        if std::mem::replace(&mut self.is_running, running) != running {
            self.other = context::replace(self.other);
        }
    }

    #[cold]
    #[allow(clippy::boxed_local, reason = "freeing it stays off the path of every goal")]
    fn end(mut self: Box<Self>, failure: Option<Failure>) {
        self.ending = match failure {
            None => Ending::Achieved,
            Some(failure) if failure.is_unwinding() => Ending::Cancelled,
            Some(failure) => Ending::Failed(failure),
        };
    }
}

impl Drop for Open {
    #[cold]
    fn drop(&mut self) {
        let (goal, ending) = (self.goal.clone(), self.ending.clone());
        self.set_running(true);
        emit(None, What::GoalEnded { goal, adopted: self.adopted, ending });
        self.set_running(false);
    }
}

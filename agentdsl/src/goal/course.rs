//! What happens between one plan of a goal and the next, whether or not the goal can wait.

use std::ops::ControlFlow::{self, Break, Continue};
use std::panic::Location;

use super::{AtOnce, Pursues, depth};
use crate::failure::{Failed, Outcome};
use crate::runtime::program::Program;
use crate::show::opaque_debug;
use crate::trace::span::Span;
use crate::trace::{Shown, What, context, hooks};
use crate::{Failure, FailureKind, GoalFrame, Peer};

/// How a plan for a goal ends, when it does not fail.
pub enum Step<G, T> {
    /// With the goal's result.
    Done(T),
    /// With a call of the same goal as its last step.
    Again(G),
}

/// Which of a goal's plans may be chosen, and which one was.
#[derive(Debug, Default)]
pub struct Choice {
    /// `+!` plans before this one have been tried.
    next: u32,
    chosen: Option<(u32, &'static Location<'static>)>,
    /// The last plan's failure, while backtracking or recovering.
    failure: Option<Failure>,
    recovering: bool,
    /// Who asked for the goal, if it was not the agent itself.
    from: Option<Peer>,
}

impl Choice {
    /// Whether `+!` plan number `plan` may be tried.
    #[inline]
    #[must_use]
    pub fn allows(&self, plan: u32) -> bool {
        !self.recovering && plan >= self.next
    }

    /// The failure, when it is the turn of the `-!` plans.
    #[inline]
    #[must_use]
    pub fn failure(&self) -> Option<Failure> {
        self.failure.as_ref().filter(|_| self.recovering).cloned()
    }

    /// Who asked for the goal.
    pub fn sender<A: Program>(&self, agent: &A) -> Peer {
        self.from.clone().unwrap_or_else(|| agent.mind().me())
    }

    /// Records the plan that is about to run.
    #[inline]
    #[track_caller]
    pub fn take(&mut self, plan: u32) {
        hooks::chosen();
        self.chosen = Some((plan, Location::caller()));
    }

    /// No plan applies to `goal`.
    #[cold]
    pub fn none(&self, goal: &dyn std::fmt::Debug) -> Failed {
        hooks::no_plan(self.failure.is_none());
        Failed(self.failure.clone().unwrap_or_else(|| {
            Failure::new(FailureKind::NoPlan, format!("no plan applies to the goal `{goal:?}`"))
        }))
    }
}

/// One goal, from its call to its result.
pub(super) struct Course<G> {
    /// Absent once a plan has been given it and nothing else will need it.
    pub goal: Option<G>,
    /// What the caller asked for, whose conditions still count after a tail call.
    pub asked: Option<G>,
    pub choice: Choice,
}

impl<G: Clone + Send + 'static> Course<G> {
    #[inline]
    pub(super) fn new(goal: G, from: Option<Peer>) -> Self {
        Self { goal: Some(goal), asked: None, choice: Choice { from, ..Choice::default() } }
    }

    /// The goal's place in the trace.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn span<A: Pursues<G>>(&self) -> Span {
        Span::adopt(|| self.goal.clone().map(item::<A, G>))
    }

    /// The goal to hand to a plan, or else how the attempt ends without one.
    #[inline]
    pub(super) fn begin<A: Pursues<G>>(
        &mut self,
        agent: &A,
    ) -> ControlFlow<Outcome<Step<G, A::Output>>, G> {
        let kept =
            const { A::GOAL.waits || A::GOAL.ensures || A::GOAL.recovers || A::GOAL.backtrack };
        let goal = if kept { self.goal.clone() } else { self.goal.take() };
        let goal = goal.expect("a goal that is tried again is kept");
        if self.choice.failure.is_none() && !agent.requires(&goal) {
            return Break(Err(unmet::<A, G>(FailureKind::Requires, "requires")));
        }
        self.reached(agent).map_or(Continue(goal), |result| Break(Ok(Step::Done(result))))
    }

    #[inline]
    pub(super) fn reached<A: Pursues<G>>(&self, agent: &A) -> Option<A::Output> {
        reached(agent, self.goal.as_ref(), self.asked.as_ref())
    }

    /// Takes an attempt's outcome, and either ends the goal or prepares the next attempt.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn after<A: Pursues<G>>(
        &mut self,
        agent: &A,
        outcome: Outcome<Step<G, A::Output>>,
        span: &mut Span,
    ) -> ControlFlow<Outcome<A::Output>> {
        let next = match outcome {
            Ok(Step::Again(next)) => {
                span.go_on(|| item::<A, G>(next.clone()));
                let last = self.goal.replace(next);
                if A::GOAL.ensures || A::GOAL.until {
                    self.asked = self.asked.take().or(last);
                }
                let choice = &mut self.choice;
                (choice.next, choice.chosen, choice.failure, choice.recovering) =
                    (0, None, None, false);
                return Continue(());
            }
            Ok(Step::Done(result)) => {
                if !A::GOAL.ensures
                    || self.goal.iter().chain(&self.asked).all(|it| agent.ensures(it))
                {
                    span.end(None);
                    return Break(Ok(result));
                }
                self.failed::<A>(unmet::<A, G>(FailureKind::Ensures, "ensures").0)
            }
            Err(failed) => self.failed::<A>(failed.0),
        };
        if let Break(Err(Failed(failure))) = &next {
            span.end(Some(failure));
        }
        next
    }

    #[cold]
    fn failed<A: Pursues<G>>(&mut self, mut failure: Failure) -> ControlFlow<Outcome<A::Output>> {
        let choice = &mut self.choice;
        let chosen = choice.chosen.take();
        if let Some((_, plan)) = chosen.filter(|_| context::is_on() && !failure.is_unwinding()) {
            hooks::leading(
                failure.location().or(Some(plan)),
                What::PlanFailed { failure: failure.clone() },
            );
        }
        // One that comes back, passed on by `fail!` or for want of a plan, has this frame already.
        if !choice.failure.take().is_some_and(|known| known.has_same_cause(&failure)) {
            failure =
                failure.through(GoalFrame { goal: A::GOAL.name, plan: chosen.map(|it| it.1) });
        }
        if failure.is_unwinding() || choice.recovering {
            return Break(Err(Failed(failure)));
        }
        match chosen {
            Some((plan, _)) if A::GOAL.backtrack => choice.next = plan.saturating_add(1),
            _ if A::GOAL.recovers => choice.recovering = true,
            _ => return Break(Err(Failed(failure))),
        }
        choice.failure = Some(failure);
        Continue(())
    }

    /// Another intention has ended the goal, so no other `+!` plan may be tried.
    pub(super) fn stop_backtracking(&mut self) {
        if let Some((plan, _)) = &mut self.choice.chosen {
            *plan = u32::MAX;
        }
    }
}

/// The result of a goal whose `until` holds. After a tail call, it is the caller's that counts.
#[inline]
pub(super) fn reached<A: Pursues<G>, G: Clone + Send + 'static>(
    agent: &A,
    goal: Option<&G>,
    asked: Option<&G>,
) -> Option<A::Output> {
    asked.or(goal).filter(|_| A::GOAL.until).and_then(|goal| agent.reached(goal))
}

/// It takes a copy, so that the goal itself can stay in registers where this is not called.
#[cold]
fn item<A: Pursues<G>, G: Clone + Send + 'static>(goal: G) -> Shown {
    Shown::of::<G>(A::show(&goal))
}

#[cold]
fn unmet<A: Pursues<G>, G: Clone + Send + 'static>(kind: FailureKind, clause: &str) -> Failed {
    let text = format!("what the goal `{}` {clause} does not hold", A::GOAL.name);
    Failed(Failure::new(kind, text))
}

/// `!goal(..)`, for a goal that cannot wait.
///
/// # Errors
/// If the goal fails and does not recover.
#[inline]
pub fn call<A: AtOnce<G>, G: Clone + Send + 'static>(goal: G, agent: &mut A) -> Outcome<A::Output> {
    let mut course = Course::new(goal, None);
    let mut span = course.span::<A>();
    loop {
        let outcome = match course.begin(agent) {
            Continue(goal) => agent.attempt_now(goal, &mut course.choice),
            Break(outcome) => outcome,
        };
        if let Break(result) = course.after(agent, outcome, &mut span) {
            return result;
        }
    }
}

/// [`call`], where the goal may be calling itself.
///
/// # Errors
/// Also if goals are nested too deeply.
#[inline]
pub fn call_recursively<A: AtOnce<G>, G: Clone + Send + 'static>(
    goal: G,
    agent: &mut A,
) -> Outcome<A::Output> {
    let _level = depth::Level::enter().ok_or_else(depth::too_deep)?;
    call(goal, agent)
}

opaque_debug!(Step<G, T>);

//! Pursues a goal that can wait: as a sub-goal, or as an intention of its own.

use std::future::{Future, pending, poll_fn, ready};
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;
use std::task::{Context, Poll};

use super::Pursues;
use super::control::Control;
use super::course::{Course, Step};
use super::depth::Pursuit;
use super::frame::Frame;
use crate::failure::{Failed, Outcome};
use crate::mail::reply::{self, Responder};
use crate::runtime::baton::{self, Baton, Wait};
use crate::runtime::mind::Job;
use crate::runtime::plan::{self, Chosen, LAST_RANK, Plan};
use crate::runtime::turn;
use crate::sync::{lock, remember};
use crate::{Failure, Handle, Peer};

type Listing<A, G> = Option<Arc<Control<G, <A as Pursues<G>>::Output>>>;

/// How another intention, or its `until`, ended a goal.
type Interruption<A, G> = Result<<A as Pursues<G>>::Output, Failure>;

/// `!goal(..)`, for a goal that can wait. The agent is only there to give its type.
#[inline]
pub fn pursue<A: Pursues<G>, G: Clone + Send + 'static>(
    goal: G,
    _: &A,
) -> impl Future<Output = Outcome<A::Output>> + Send + use<A, G> {
    run::<A, G>(goal, None, None)
}

/// [`pursue`], on the heap, where the goal may be calling itself.
#[inline]
pub fn pursue_boxed<A: Pursues<G>, G: Clone + Send + 'static>(
    goal: G,
    agent: &A,
) -> Pursuit<A::Output> {
    Pursuit::new(pursue(goal, agent))
}

pub(super) async fn run<A: Pursues<G>, G: Clone + Send + 'static>(
    goal: G,
    from: Option<Peer>,
    listing: Listing<A, G>,
) -> Outcome<A::Output> {
    let mut course = Course::new(goal, from);
    let mut frame = Frame::<A, G>::new(listing);
    let mut interrupted = {
        let frame = &mut frame;
        poll_fn(move |cx| frame.poll_command(cx)).await
    };
    let mut baton = Baton::<A>::acquire().await;
    frame.span = course.span::<A>();
    if A::GOAL.exclusive && interrupted.is_none() {
        interrupted = wait_in_line(&mut frame, &mut course, &mut baton).await;
    }
    loop {
        let outcome = if let Some(result) = interrupted.take() {
            course.stop_backtracking();
            result.map(Step::Done).map_err(Failed)
        } else {
            let begun = course.begin(baton.state());
            let Course { goal, asked, choice } = &mut course;
            let attempted = match begun {
                Break(outcome) => Ok(outcome),
                Continue(copy) => {
                    frame.guard(goal, asked, A::attempt(&mut baton, copy, choice)).await
                }
            };
            match attempted {
                Err(interruption) => {
                    interrupted = Some(interruption);
                    continue;
                }
                Ok(Ok(Step::Done(_))) if A::GOAL.until => {
                    interrupted = Some(wait_until(&mut frame, &mut course, &mut baton).await);
                    continue;
                }
                Ok(outcome) => outcome,
            }
        };
        if let Break(result) = course.after(baton.state(), outcome, &mut frame.span) {
            return result;
        }
        if !turn::with(turn::burn_fuel) {
            let give_way = ready(()).__away(&mut baton);
            interrupted = frame.guard(&mut course.goal, &mut course.asked, give_way).await.err();
        }
    }
}

/// Waits until no other intention is pursuing this `#[exclusive]` goal.
async fn wait_in_line<A: Pursues<G>, G: Clone + Send + 'static>(
    frame: &mut Frame<A, G>,
    course: &mut Course<G>,
    baton: &mut Baton<A>,
) -> Option<Interruption<A, G>> {
    let turnstile = baton.state().mind_mut().more().goals.turnstile::<G>();
    if turnstile.is_held_by_caller() {
        return None;
    }
    let seat = turnstile.queue(0);
    if !seat.try_take() {
        baton::refuse_if_atomic("an `#[exclusive]` goal", None);
        frame.queued = true;
        let waited =
            frame.guard(&mut course.goal, &mut course.asked, seat.granted().__away(baton)).await;
        frame.queued = false;
        if let Err(interruption) = waited {
            return Some(interruption);
        }
    }
    frame.seat = Some(seat);
    None
}

/// The plan has ended, but the goal is not done until its `until` holds.
async fn wait_until<A: Pursues<G>, G: Clone + Send + 'static>(
    frame: &mut Frame<A, G>,
    course: &mut Course<G>,
    baton: &mut Baton<A>,
) -> Interruption<A, G> {
    if let Some(result) = course.reached(baton.state()) {
        return Ok(result);
    }
    baton::refuse_if_atomic("a goal's `until`", None);
    let forever = pending::<std::convert::Infallible>().__away(baton);
    let Err(interruption) = frame.guard(&mut course.goal, &mut course.asked, forever).await;
    interruption
}

/// `!!goal(..)`.
#[track_caller]
pub fn intend<A: Pursues<G>, G: Clone + Send + 'static>(
    agent: &mut A,
    goal: G,
) -> Handle<A::Output> {
    turn::note_running(A::GOAL.name);
    let (responder, ask) = reply::channel();
    let plan = intention(agent, goal, None, responder);
    agent.mind_mut().push(Job::Launch(plan));
    Handle::own(ask, A::GOAL.waits)
}

pub(crate) fn intention<A: Pursues<G>, G: Clone + Send + 'static>(
    agent: &mut A,
    goal: G,
    from: Option<Peer>,
    responder: Responder<A::Output>,
) -> Plan {
    let control = agent.mind_mut().more().goals.add::<A, G>(goal.clone(), true);
    if A::PREEMPTIVE && A::GOAL.waits {
        return plan::intention(contend(agent, LAST_RANK, goal, from, control), Some(responder));
    }
    plan::intention(run::<A, G>(goal, from, Some(control)), Some(responder))
}

/// In a pre-emptive agent: pursues the goal from the start each time that it gets the floor.
pub(super) fn contend<A: Pursues<G>, G: Clone + Send + 'static>(
    agent: &mut A,
    rank: u32,
    goal: G,
    from: Option<Peer>,
    control: Arc<Control<G, A::Output>>,
) -> impl Future<Output = Outcome<A::Output>> + Send + use<A, G> {
    let listed = control.clone();
    let in_line = move |cx: &mut Context<'_>| {
        let mut shared = lock(&listed.shared);
        shared.queued = true;
        remember(&mut shared.waker, cx);
        // Any other command may lead to a `-!` plan, which has to wait for its turn.
        let needs_no_plan = |command: &mut Interruption<A, G>| match command {
            Ok(_) => !A::GOAL.ensures,
            Err(failure) => failure.is_unwinding(),
        };
        shared
            .command
            .take_if(needs_no_plan)
            .map_or(Poll::Pending, |it| Poll::Ready(it.map_err(Failed)))
    };
    let again = move |_: &mut A| {
        Chosen::waits(rank, run::<A, G>(goal.clone(), from.clone(), Some(control.clone())))
    };
    plan::contend_unless(
        agent,
        rank,
        again,
        |never: std::convert::Infallible| match never {},
        in_line,
    )
}

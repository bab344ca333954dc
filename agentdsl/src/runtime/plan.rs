//! From a chosen plan to an intention, and from its outcome to whoever should hear of it.

use std::future::{Future, poll_fn};
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use super::baton::Baton;
use super::program::{Event, Program};
use super::turn;
use super::turnstile::Turnstile;
use crate::failure::{Failed, Outcome};
use crate::mail::reply::Responder;
use crate::show::opaque_debug;
use crate::trace::hooks;
use crate::{Either, either};

/// An intention, as the scheduler sees it.
pub(crate) type Plan = Pin<Box<dyn Future<Output = ()> + Send>>;

/// A plan's body that has not started.
pub(crate) type Body<T> = Pin<Box<dyn Future<Output = Outcome<T>> + Send>>;

/// The rank of every intention that a pre-emptive agent does not single out.
pub const LAST_RANK: u32 = u32::MAX;

/// What came of looking for a plan for a trigger of type `M`.
pub enum Chosen<M, T> {
    /// None applies, and here is the trigger back.
    Nothing(M),
    /// One that cannot wait has run.
    Ran(Outcome<T>),
    /// One that can wait is ready to start. The lower its rank, the more urgent it is.
    Waits(u32, Body<T>),
}

impl<M, T> Chosen<M, T> {
    /// A plan that can wait.
    #[inline]
    pub fn waits(rank: u32, body: impl Future<Output = Outcome<T>> + Send + 'static) -> Self {
        Self::Waits(rank, Box::pin(body))
    }
}

/// Gives the `?` in an `async` block its type.
#[inline]
pub fn body<T, F: Future<Output = Outcome<T>>>(body: F) -> F {
    body
}

/// Handles an event. One with no applicable plan is of no interest to the agent.
#[inline]
pub(crate) fn react<A: Program>(agent: &mut A, event: Event<A::Change>) -> Option<Plan> {
    let reacted = match event {
        Event::Stop(_) => start(agent.react(event)),
        _ => try_react(agent, event, A::react),
    };
    reacted.unwrap_or_default()
}

/// Runs the plan that `choose` finds for an event, or returns it if it waits. `Err` if there is none.
#[inline]
pub(crate) fn try_react<A: Program, E: Clone + Send + 'static>(
    agent: &mut A,
    event: E,
    choose: fn(&mut A, E) -> Chosen<(), ()>,
) -> Result<Option<Plan>, ()> {
    if !A::PREEMPTIVE {
        return start(choose(agent, event));
    }
    match choose(agent, event.clone()) {
        Chosen::Waits(rank, _) => {
            let again = move |agent: &mut A| choose(agent, event.clone());
            Ok(Some(intention(contend(agent, rank, again, |()| Ok(())), None)))
        }
        chosen => start(chosen),
    }
}

#[inline]
fn start(chosen: Chosen<(), ()>) -> Result<Option<Plan>, ()> {
    match chosen {
        Chosen::Nothing(()) => {
            hooks::no_plan(false);
            Err(())
        }
        Chosen::Ran(outcome) => {
            report_if_failed(outcome);
            Ok(None)
        }
        Chosen::Waits(_, body) => Ok(Some(intention(body, None))),
    }
}

/// In a pre-emptive agent: waits for the floor and then chooses a plan, again after each
/// pre-emption.
pub(crate) fn contend<A: Program, M, T: Send, C>(
    agent: &mut A,
    rank: u32,
    choose: C,
    no_plan: fn(M) -> Outcome<T>,
) -> impl Future<Output = Outcome<T>> + Send + use<A, M, T, C>
where
    C: FnMut(&mut A) -> Chosen<M, T> + Send,
{
    contend_unless(agent, rank, choose, no_plan, |_| Poll::Pending)
}

/// [`contend`], which `in_line` may end while it waits for the floor.
pub(crate) fn contend_unless<A: Program, M, T: Send, C, L>(
    agent: &mut A,
    rank: u32,
    mut choose: C,
    no_plan: fn(M) -> Outcome<T>,
    mut in_line: L,
) -> impl Future<Output = Outcome<T>> + Send + use<A, M, T, C, L>
where
    C: FnMut(&mut A) -> Chosen<M, T> + Send,
    L: FnMut(&mut Context<'_>) -> Poll<Outcome<T>> + Send,
{
    let floor = agent.mind_mut().more().floor.get_or_insert_with(Turnstile::new).clone();
    async move {
        let mut seat = floor.queue(rank);
        loop {
            if let Either::Right(outcome) = either(seat.granted(), poll_fn(&mut in_line)).await {
                return outcome;
            }
            let body = match choose(Baton::acquire().await.state()) {
                Chosen::Nothing(trigger) => return no_plan(trigger),
                Chosen::Ran(outcome) => return outcome,
                Chosen::Waits(_, body) => body,
            };
            if let Some(outcome) = seat.until_outranked(body).await {
                return outcome;
            }
        }
    }
}

/// Makes an intention of `body`, which whoever holds the other end of `responder` can cancel.
pub(crate) fn intention<T: Send + 'static>(
    body: impl Future<Output = Outcome<T>> + Send + 'static,
    responder: Option<Responder<T>>,
) -> Plan {
    Box::pin(Intention { body: Some(body), responder })
}

pin_project! {
    struct Intention<F, T> where T: Send, T: 'static {
        #[pin]
        body: Option<F>,
        responder: Option<Responder<T>>,
    }
}

impl<T: Send + 'static, F: Future<Output = Outcome<T>>> Future for Intention<F, T> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let mut this = self.project();
        if this.responder.as_ref().is_some_and(Responder::is_cancelled) {
            return Poll::Ready(());
        }
        let body = this.body.as_mut().as_pin_mut().expect("a finished intention is not polled");
        let Poll::Ready(outcome) = body.poll(cx) else {
            if let Some(responder) = this.responder {
                responder.wake_on_cancel(cx);
            }
            return Poll::Pending;
        };
        this.body.set(None);
        conclude(outcome, this.responder.take());
        Poll::Ready(())
    }
}

/// Sends an outcome to whoever asked for it. A failure that nobody asked for is reported.
#[inline]
pub(crate) fn conclude<T: Send + 'static>(outcome: Outcome<T>, responder: Option<Responder<T>>) {
    match responder {
        Some(responder) => responder.finish(outcome.map_err(|failed| failed.0)),
        None => report_if_failed(outcome),
    }
}

#[inline(always)]
pub(crate) fn report_if_failed<T>(outcome: Outcome<T>) {
    if let Err(failed) = outcome {
        report(failed);
    }
}

#[cold]
fn report(Failed(failure): Failed) {
    if !failure.is_unwinding() {
        turn::current().report(failure);
    }
}

opaque_debug!(Chosen<M, T>);

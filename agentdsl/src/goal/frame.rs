//! Stands between a waiting goal and its plan, and cuts the plan short when the goal is over.

use std::future::Future;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use super::Pursues;
use super::control::Control;
use super::course::reached;
use crate::Failure;
use crate::belief::watch::Watch;
use crate::runtime::turnstile::Seat;
use crate::runtime::{baton, turn};
use crate::sync::{lock, remember};
use crate::trace::span::Span;

pub(super) struct Frame<A: Pursues<G>, G: Clone + Send + 'static> {
    pub control: Option<Arc<Control<G, A::Output>>>,
    /// Its place in line, if it is `#[exclusive]`.
    pub seat: Option<Seat>,
    pub queued: bool,
    pub span: Span,
    until: Watch,
}

impl<A: Pursues<G>, G: Clone + Send + 'static> Frame<A, G> {
    #[inline]
    pub(super) fn new(control: Option<Arc<Control<G, A::Output>>>) -> Self {
        Self { control, seat: None, queued: false, span: Span::default(), until: Watch::default() }
    }

    /// Runs `work` on behalf of `goal`. An `Err` is how something else ended the goal first.
    #[inline]
    pub(super) fn guard<'a, F: Future>(
        &'a mut self,
        goal: &'a mut Option<G>,
        asked: &'a mut Option<G>,
        work: F,
    ) -> Guarded<'a, A, G, F> {
        Guarded { frame: self, goal, asked, work, waited: false }
    }

    /// What another intention has commanded. Pending while the goal is suspended.
    #[inline]
    pub(super) fn poll_command(
        &self,
        cx: &Context<'_>,
    ) -> Poll<Option<Result<A::Output, Failure>>> {
        let Some(control) = self.control.as_ref().filter(|it| it.attention.load(Relaxed)) else {
            return Poll::Ready(None);
        };
        let mut shared = lock(&control.shared);
        if shared.command.is_none() && shared.suspended {
            remember(&mut shared.waker, cx);
            return Poll::Pending;
        }
        shared.suspended = false;
        control.attention.store(false, Relaxed);
        Poll::Ready(shared.command.take())
    }

    #[inline]
    pub(super) fn set_polling(&self, polling: bool) {
        if let Some(control) = &self.control {
            control.polling.store(polling, Relaxed);
        }
        if let Some(seat) = self.seat.as_ref().filter(|_| !self.queued) {
            seat.turnstile.inside.store(polling, Relaxed);
        }
    }

    /// Lists the goal, which is about to wait. Inside `#[atomic]` nobody could look, so it is not.
    fn publish(&mut self, goal: &G, fresh: bool, cx: &Context<'_>) {
        turn::note_running(A::GOAL.name);
        let known = self.control.is_some();
        if !known {
            let add = |agent: &mut A| {
                agent.mind_mut().more().goals.add::<A, G>(goal.clone(), self.queued)
            };
            self.control = baton::visit_or_retry(cx, add);
        }
        let Some(control) = &self.control else { return };
        let mut shared = lock(&control.shared);
        if known && fresh {
            shared.goal = goal.clone();
        }
        shared.queued = self.queued;
        #[cfg(feature = "inspector")]
        shared.stamp.renew(self.span.adopted());
        remember(&mut shared.waker, cx);
    }

    fn check_until(
        &mut self,
        goal: Option<&G>,
        asked: Option<&G>,
        cx: &Context<'_>,
    ) -> Option<A::Output> {
        let check =
            |agent: &mut A| self.until.check(agent, cx.waker(), |it| reached(it, goal, asked));
        baton::visit_or_retry(cx, check).flatten()
    }
}

pin_project! {
    pub(super) struct Guarded<'a, A: Pursues<G>, G, F> where G: Clone, G: Send, G: 'static {
        frame: &'a mut Frame<A, G>,
        goal: &'a mut Option<G>,
        asked: &'a mut Option<G>,
        #[pin]
        work: F,
        waited: bool,
    }
}

impl<A: Pursues<G>, G: Clone + Send + 'static, F: Future> Future for Guarded<'_, A, G, F> {
    type Output = Result<F::Output, Result<A::Output, Failure>>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        let (frame, goal, asked) = (&mut **this.frame, this.goal.as_ref(), this.asked.as_ref());
        if *this.waited {
            let command = std::task::ready!(frame.poll_command(cx));
            frame.span.set_running(true);
            if let Some(command) = command {
                return Poll::Ready(Err(command));
            }
            if A::GOAL.until
                && let Some(result) = frame.check_until(goal, asked, cx)
            {
                return Poll::Ready(Err(Ok(result)));
            }
        }
        frame.set_polling(true);
        let polled = this.work.poll(cx);
        frame.set_polling(false);
        if let Poll::Ready(output) = polled {
            return Poll::Ready(Ok(output));
        }
        if A::GOAL.until
            && let Some(result) = frame.check_until(goal, asked, cx)
        {
            return Poll::Ready(Err(Ok(result)));
        }
        let fresh = !std::mem::replace(this.waited, true);
        goal.into_iter().for_each(|goal| frame.publish(goal, fresh, cx));
        frame.span.set_running(false);
        Poll::Pending
    }
}

//! A hold on an intention: to await it, or to cancel it.

use std::future::{Future, IntoFuture, poll_fn};
use std::panic::Location;
use std::pin::Pin;
use std::task::{Context, Poll};

use super::reply::Ask;
use crate::Failure;
use crate::runtime::baton;
use crate::show::opaque_debug;

/// A running intention, from `!!goal`, [`add_behaviour`](crate::Agent::add_behaviour),
/// [`achieve`](crate::Addr::achieve) or [`act`](crate::Addr::act).
///
/// Dropping the handle lets the intention run on. Awaiting it takes charge of the intention: if
/// that wait is given up, by a timeout, a lost race or a cancellation, the intention is cancelled
/// too. To wait without taking charge, use [`finished`](Handle::finished).
pub struct Handle<T> {
    ask: Ask<T>,
    /// Where the agent started it, if the agent that did is also the one that runs it.
    own: Option<&'static Location<'static>>,
    /// One that cannot wait runs even while a pre-emptive agent is busy with another.
    can_wait: bool,
}

impl<T> Handle<T> {
    pub(crate) fn remote(ask: Ask<T>) -> Self {
        Self { ask, own: None, can_wait: true }
    }

    #[track_caller]
    pub(crate) fn own(ask: Ask<T>, can_wait: bool) -> Self {
        Self { ask, own: Some(Location::caller()), can_wait }
    }

    /// Cancels the intention. Its `defer` blocks run and its `-!` plans do not.
    pub fn cancel(&self) {
        self.ask.cancel();
    }

    /// Whether it has ended, in any way.
    #[must_use]
    pub fn is_finished(&self) -> bool {
        self.ask.has_arrived()
    }

    /// Waits for it to end. Awaiting the handle then gives its result at once.
    pub fn finished(&mut self) -> impl Future<Output = ()> {
        poll_fn(|cx| self.unless_stuck(self.ask.poll_arrived(cx)))
    }

    fn unless_stuck<R>(&self, polled: Poll<R>) -> Poll<R> {
        if let (Poll::Pending, Some(at)) = (&polled, self.own) {
            let refuse =
                if self.can_wait { baton::refuse_if_alone } else { baton::refuse_if_atomic };
            refuse("another intention", Some(at));
        }
        polled
    }
}

impl<T> IntoFuture for Handle<T> {
    type Output = Result<T, Failure>;
    type IntoFuture = Joined<T>;

    fn into_future(self) -> Joined<T> {
        Joined(self)
    }
}

/// A [`Handle`] that is being awaited. Dropping it cancels the intention.
#[must_use = "dropping this cancels the intention"]
pub struct Joined<T>(Handle<T>);

impl<T> Future for Joined<T> {
    type Output = Result<T, Failure>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let polled = Pin::new(&mut self.0.ask).poll(cx);
        self.0.unless_stuck(polled)
    }
}

impl<T> Drop for Joined<T> {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

opaque_debug!(Handle<T>, Joined<T>);

//! The agent's state as a baton: a plan holds it while it runs, and sends it home to wait.
//!
//! The macros turn `future.await` into `future.away(baton).await.resume(rebind self)`, so the
//! borrow checker itself refuses a reference to the state across a wait.

use std::any::Any;
use std::future::{Future, IntoFuture, poll_fn};
use std::panic::Location;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use super::turn::{self, Alone, Turn};
use crate::show::opaque_debug;
use crate::{Failure, FailureKind};

/// Holds the agent's state whenever its plan is running.
pub struct Baton<A: 'static>(Option<Box<A>>);

impl<A: 'static> Baton<A> {
    /// Takes the state at the start of a plan.
    pub fn acquire() -> impl Future<Output = Self> + Send {
        poll_fn(|cx| {
            turn::with(|turn| {
                let state = ready!(poll_take(turn, cx));
                turn.ran_user_code.set(true);
                Poll::Ready(Self(Some(state)))
            })
        })
    }

    pub(crate) fn empty() -> Self {
        Self(None)
    }

    /// Takes the state, unless it is held already, for a look that changes nothing.
    #[inline]
    pub(crate) fn poll_borrow(&mut self, cx: &Context<'_>) -> Poll<()> {
        if self.0.is_none() {
            self.0 = Some(ready!(turn::with(|turn| poll_take(turn, cx))));
        }
        Poll::Ready(())
    }

    /// The state, which a running plan always has.
    #[inline]
    pub fn state(&mut self) -> &mut A {
        match self.0 {
            Some(ref mut state) => state,
            None => self.regain(),
        }
    }

    /// After a wait that was dropped before it could take the state back.
    #[cold]
    fn regain(&mut self) -> &mut A {
        note_user_code();
        self.0.insert(turn::with(take).expect("a running plan holds the baton"))
    }

    #[inline]
    pub(crate) fn release(&mut self) {
        if let Some(state) = self.0.take() {
            turn::with(|turn| put(turn, state));
        }
    }
}

impl<A: 'static> Drop for Baton<A> {
    #[inline]
    fn drop(&mut self) {
        self.release();
    }
}

#[inline]
pub(crate) fn note_user_code() {
    turn::with(|turn| turn.ran_user_code.set(true));
}

#[inline]
pub(crate) fn put<A: 'static>(turn: &Turn, mut state: Box<A>) {
    if turn.unusual.get() && !std::thread::panicking() {
        run_late(turn, &mut *state);
    }
    turn.kept.set(false);
    if let Some(other) = turn.home.replace(Some(state)) {
        std::hint::cold_path();
        drop(other);
    }
}

#[cold]
pub(super) fn run_late(turn: &Turn, state: &mut dyn Any) {
    turn.late.take().into_iter().for_each(|block| block(state));
}

#[inline]
pub(crate) fn take<A: 'static>(turn: &Turn) -> Option<Box<A>> {
    turn.home.take()?.downcast().map_err(|other| turn.home.set(Some(other))).ok()
}

#[inline]
fn poll_take<A: 'static>(turn: &Turn, cx: &Context<'_>) -> Poll<Box<A>> {
    take(turn).map_or_else(|| starve(turn, cx), Poll::Ready)
}

/// The baton is with a sibling branch of this intention, so wait for it to come home.
#[cold]
fn starve<T>(turn: &Turn, cx: &Context<'_>) -> Poll<T> {
    assert!(
        turn.agent.borrow().is_some() && turn.home.take().is_none(),
        "a goal, `wait!` or behaviour was awaited outside its agent; await it in one of the \
         agent's plans"
    );
    if turn.alone.get() == Some(Alone::Atomic) {
        turn::abort(Failure::new(
            FailureKind::Stuck,
            "an `#[atomic]` plan keeps the agent's state, and waits for something that needs it; \
             write a sub-goal as `!goal(..)`, or move the wait out of `#[atomic]`",
        ));
    }
    wake_when_home(cx);
    Poll::Pending
}

#[cold]
fn wake_when_home(cx: &Context<'_>) {
    turn::with(|turn| {
        turn.starved.borrow_mut().push(cx.waker().clone());
        turn.unusual.set(true);
    });
}

/// Runs `f` on the state if it is home, and otherwise has the caller polled again when it is.
pub(crate) fn visit_or_retry<A: 'static, R>(
    cx: &Context<'_>,
    f: impl FnOnce(&mut A) -> R,
) -> Option<R> {
    let visited = visit(f);
    if visited.is_none() {
        wake_when_home(cx);
    }
    visited
}

/// Whether a plan is waiting with the running agent's state.
pub(crate) fn is_kept() -> bool {
    turn::with(|turn| {
        let home = turn.home.take();
        let is_kept = home.is_none() && turn.agent.borrow().is_some();
        turn.home.set(home);
        is_kept
    })
}

/// Runs `f` on the state if it is home.
#[inline]
pub(crate) fn visit<A: 'static, R>(f: impl FnOnce(&mut A) -> R) -> Option<R> {
    let mut baton = Baton(Some(turn::with(take)?));
    Some(f(baton.state()))
}

/// Runs `f` on the state as soon as it is home.
#[inline]
pub(crate) fn poll_visit<A: 'static, R>(cx: &Context<'_>, f: impl FnOnce(&mut A) -> R) -> Poll<R> {
    let mut baton = Baton::empty();
    baton.poll_borrow(cx).map(|()| f(baton.state()))
}

/// Fails the intention if it is about to wait for one that it keeps from running.
pub(crate) fn refuse_if_alone(waiting_for: &str, at: Option<&'static Location<'static>>) {
    let why = match turn::with(|turn| turn.alone.get()) {
        None => return,
        Some(Alone::Atomic) => "nothing else in the agent runs during `#[atomic]`",
        Some(Alone::Preemptive) => "a `#[preemptive]` agent runs one intention at a time",
    };
    let text = format!("this wait for {waiting_for} can never end, because {why}");
    turn::abort(at.into_iter().fold(Failure::new(FailureKind::Stuck, text), Failure::at));
}

/// Likewise, for what other agents and plans that cannot wait could still bring about.
pub(crate) fn refuse_if_atomic(waiting_for: &str, at: Option<&'static Location<'static>>) {
    if turn::with(|turn| turn.alone.get()) == Some(Alone::Atomic) {
        refuse_if_alone(waiting_for, at);
    }
}

/// What the macros put in front of each `.await`.
pub trait Wait: Sized {
    /// An ordinary wait: the state goes home, and the rest of the agent carries on.
    #[inline]
    fn __away<A>(self, baton: &mut Baton<A>) -> Away<'_, A, Self::IntoFuture>
    where
        Self: IntoFuture,
    {
        Away { baton, future: Some(self.into_future()), output: None, atomic: false, begun: false }
    }

    /// A sub-goal inside `#[atomic]`: it gets the state, but only while it is being polled.
    fn __lend<A>(self, baton: &mut Baton<A>) -> Away<'_, A, Self::IntoFuture>
    where
        Self: IntoFuture,
    {
        Away { atomic: true, ..self.__away(baton) }
    }

    /// Stands in for a wait that has had its error.
    #[must_use]
    fn __unawaited(self) -> Self::Output
    where
        Self: IntoFuture,
    {
        crate::__private::mistake()
    }

    /// Any other wait inside `#[atomic]`: the state stays with the plan.
    fn __keep(self) -> Keep<Self::IntoFuture>
    where
        Self: IntoFuture,
    {
        Keep { future: self.into_future() }
    }
}

impl<T> Wait for T {}

pin_project! {
    /// See [`Wait::__away`].
    pub struct Away<'a, A: 'static, F: Future> {
        baton: &'a mut Baton<A>,
        #[pin]
        future: Option<F>,
        // Kept only if an `#[atomic]` sibling has the baton when the future ends.
        output: Option<F::Output>,
        atomic: bool,
        begun: bool,
    }
}

impl<A: 'static, F: Future> Future for Away<'_, A, F> {
    type Output = Back<F::Output>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        this.baton.release();
        if let Some(future) = this.future.as_mut().as_pin_mut() {
            let poll = || {
                // Only a new wait counts, or a deep stack of them could never be resumed.
                if std::mem::replace(this.begun, true) || turn::with(turn::burn_fuel) {
                    return future.poll(cx);
                }
                turn::give_way(cx);
                Poll::Pending
            };
            let Poll::Ready(output) = (if *this.atomic { atomically(poll) } else { poll() }) else {
                if *this.atomic {
                    this.baton.0 = turn::with(take);
                }
                return Poll::Pending;
            };
            // Dropped while the state is home, so that a sub-goal cut short can run its `defer`s.
            this.future.set(None);
            *this.output = Some(output);
        }
        ready!(this.baton.poll_borrow(cx));
        note_user_code();
        Poll::Ready(Back(this.output.take().expect("a finished wait is not polled")))
    }
}

/// The result of a wait.
#[derive(Debug)]
pub struct Back<T>(pub(crate) T);

impl<T> Back<T> {
    /// Gives the result, once the argument has borrowed the state again.
    #[inline]
    pub fn resume<A>(self, _state: &A) -> T {
        self.0
    }
}

pin_project! {
    /// See [`Wait::__keep`].
    pub struct Keep<F> {
        #[pin]
        future: F,
    }
}

impl<F: Future> Future for Keep<F> {
    type Output = F::Output;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<F::Output> {
        atomically(|| self.project().future.poll(cx))
    }
}

fn atomically<T>(poll: impl FnOnce() -> Poll<T>) -> Poll<T> {
    let polled = alone(Alone::Atomic, poll);
    if polled.is_pending() {
        turn::with(|turn| turn.kept.set(true));
    }
    polled
}

pub(crate) fn alone<T>(why: Alone, poll: impl FnOnce() -> T) -> T {
    let outer = turn::with(|turn| turn.alone.replace(Some(why)));
    let polled = poll();
    turn::with(|turn| turn.alone.set(outer));
    polled
}

/// Between two turns of a loop: lets mail and other agents in, if the loop has been running long.
#[inline]
pub(crate) async fn breathe<A: 'static>(baton: &mut Baton<A>, name: &'static str) {
    if !turn::with(turn::burn_fuel) {
        turn::note_running(name);
        std::future::ready(()).__away(baton).await;
    }
}

opaque_debug!(Keep<F>);

impl<A> std::fmt::Debug for Baton<A> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Baton").field("held", &self.0.is_some()).finish()
    }
}

impl<A, F: Future> std::fmt::Debug for Away<'_, A, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Away").finish_non_exhaustive()
    }
}

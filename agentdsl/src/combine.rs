//! Waiting for several things at once.
//!
//! These take the place of `join!` and `select!`, whose hidden `.await` a plan cannot hand the
//! agent's state over at. Whatever they give up on is dropped, which cancels a goal or a handle.

use std::future::{Future, IntoFuture, poll_fn};
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use crate::sync::{lock, remember};

/// Which of two waits ended first, and with what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Either<A, B> {
    /// The first.
    Left(A),
    /// The second.
    Right(B),
}

async fn first<A: Future, B: Future>(
    mut a: Pin<&mut A>,
    mut b: Pin<&mut B>,
) -> Either<A::Output, B::Output> {
    poll_fn(|cx| match a.as_mut().poll(cx) {
        Poll::Ready(a) => Poll::Ready(Either::Left(a)),
        Poll::Pending => b.as_mut().poll(cx).map(Either::Right),
    })
    .await
}

/// Waits for whichever ends first, in any way. If both have, that is `a`.
pub fn either<A: IntoFuture, B: IntoFuture>(
    a: A,
    b: B,
) -> impl Future<Output = Either<A::Output, B::Output>> {
    let (a, b) = (a.into_future(), b.into_future());
    async { first(pin!(a), pin!(b)).await }
}

/// Waits for both to succeed. The first failure is the result, and gives up the other.
pub fn join<A, B, T, U, E>(a: A, b: B) -> impl Future<Output = Result<(T, U), E>>
where
    A: IntoFuture<Output = Result<T, E>>,
    B: IntoFuture<Output = Result<U, E>>,
{
    let (a, b) = (a.into_future(), b.into_future());
    async {
        let (mut a, mut b) = (pin!(a), pin!(b));
        match first(a.as_mut(), b.as_mut()).await {
            Either::Left(a) => Ok((a?, b.await?)),
            Either::Right(b) => {
                let b = b?;
                Ok((a.await?, b))
            }
        }
    }
}

/// Waits for the first to succeed, and gives up the other. If both fail, the later failure is the
/// result.
pub fn race<A, B, T, E>(a: A, b: B) -> impl Future<Output = Result<T, E>>
where
    A: IntoFuture<Output = Result<T, E>>,
    B: IntoFuture<Output = Result<T, E>>,
{
    let (a, b) = (a.into_future(), b.into_future());
    async {
        let (mut a, mut b) = (pin!(a), pin!(b));
        match first(a.as_mut(), b.as_mut()).await {
            Either::Left(Ok(won)) | Either::Right(Ok(won)) => Ok(won),
            Either::Left(Err(_)) => b.await,
            Either::Right(Err(_)) => a.await,
        }
    }
}

/// [`join`] for any number of waits. The results keep their order.
pub fn join_all<I, F, T, E>(waits: I) -> impl Future<Output = Result<Vec<T>, E>> + use<I, F, T, E>
where
    I: IntoIterator<Item = F>,
    F: IntoFuture<Output = Result<T, E>>,
{
    let mut crowd = Crowd::new(waits);
    async move {
        let mut results: Vec<_> = crowd.members.iter().map(|_| None).collect();
        for _ in 0..results.len() {
            let (at, result) = poll_fn(|cx| crowd.poll_next(cx)).await;
            results[at] = Some(result?);
        }
        Ok(results.into_iter().flatten().collect())
    }
}

/// Futures with a waker each, so that one that is woken does not cost a poll of all the others.
struct Crowd<F> {
    members: Vec<Option<(Pin<Box<F>>, Waker)>>,
    woken: Arc<Mutex<Woken>>,
}

struct Woken {
    members: std::collections::VecDeque<usize>,
    owner: Option<Waker>,
}

struct MemberWaker(usize, Arc<Mutex<Woken>>);

impl Wake for MemberWaker {
    fn wake(self: Arc<Self>) {
        let mut woken = lock(&self.1);
        woken.members.push_back(self.0);
        let owner = woken.owner.take();
        drop(woken);
        owner.into_iter().for_each(Waker::wake);
    }
}

impl<F: Future> Crowd<F> {
    fn new(waits: impl IntoIterator<Item = impl IntoFuture<IntoFuture = F>>) -> Self {
        let woken = Arc::new(Mutex::new(Woken { members: [].into(), owner: None }));
        let member = |(at, wait): (usize, F)| {
            Some((Box::pin(wait), Arc::new(MemberWaker(at, woken.clone())).into()))
        };
        let members: Vec<_> =
            waits.into_iter().map(IntoFuture::into_future).enumerate().map(member).collect();
        lock(&woken).members.extend(0..members.len());
        Self { members, woken }
    }

    fn poll_next(&mut self, cx: &Context<'_>) -> Poll<(usize, F::Output)> {
        let mut woken = lock(&self.woken);
        remember(&mut woken.owner, cx);
        if crate::runtime::baton::is_kept() {
            // One of them may be in an `#[atomic]` wait, which has to show at each poll.
            woken.members = (0..self.members.len()).collect();
        }
        // Only those woken so far: one that gives way must not be polled again in this turn.
        let count = woken.members.len();
        drop(woken);
        for _ in 0..count {
            let Some(at) = lock(&self.woken).members.pop_front() else { break };
            let Some((future, waker)) = &mut self.members[at] else { continue };
            if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(waker)) {
                self.members[at] = None;
                return Poll::Ready((at, output));
            }
        }
        Poll::Pending
    }
}

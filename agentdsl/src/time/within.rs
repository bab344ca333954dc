//! A time limit on any wait.

use std::future::{Future, IntoFuture};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use pin_project_lite::pin_project;

use super::Timer;
use crate::runtime::turn;
use crate::show::opaque_debug;

/// Gives every future, and every [`Handle`](crate::Handle), a `within` method.
pub trait Within: IntoFuture + Sized {
    /// Waits for at most `limit`, on the clock of the agent or `Sim` that awaits it, and otherwise
    /// on Tokio's. When the time is up, the wait is dropped.
    fn within(self, limit: Duration) -> Timeout<Self::IntoFuture> {
        Timeout { future: self.into_future(), limit, clock: None }
    }
}

impl<F: IntoFuture> Within for F {}

/// The time allowed by [`Within::within`] ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("timed out after {0:?}")]
pub struct Elapsed(pub(crate) Duration);

pin_project! {
    /// The future from [`Within::within`].
    #[must_use = "a wait does nothing unless it is awaited"]
    pub struct Timeout<F> {
        #[pin]
        future: F,
        limit: Duration,
        clock: Option<Clock>,
    }
}

enum Clock {
    World(Timer),
    #[cfg(feature = "tokio")]
    Tokio(Pin<Box<tokio::time::Sleep>>),
}

impl Clock {
    fn start(limit: Duration) -> Self {
        match turn::world() {
            Some(world) => Self::World(Timer::after(world, limit)),
            #[cfg(feature = "tokio")]
            None => Self::Tokio(Box::pin(tokio::time::sleep(limit))),
            #[cfg(not(feature = "tokio"))]
            None => panic!("`within` needs a clock: await it in an agent or in `Sim::block_on`"),
        }
    }
}

impl<F: Future> Future for Timeout<F> {
    type Output = Result<F::Output, Elapsed>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        if let Poll::Ready(output) = this.future.poll(cx) {
            return Poll::Ready(Ok(output));
        }
        ready!(match this.clock.get_or_insert_with(|| Clock::start(*this.limit)) {
            Clock::World(timer) => timer.poll(cx),
            #[cfg(feature = "tokio")]
            Clock::Tokio(sleep) => sleep.as_mut().poll(cx),
        });
        Poll::Ready(Err(Elapsed(*this.limit)))
    }
}

opaque_debug!(Timeout<F>);

//! One answer, from the plan that gives it to whoever asked.

use std::future::Future;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use super::cell::Signal;
use crate::runtime::turn;
use crate::show::opaque_debug;
use crate::sync::{lock, remember};
use crate::{Failure, FailureKind, Peer};

struct Slot<T> {
    cancelled: AtomicBool,
    exchange: Mutex<Exchange<T>>,
}

struct Exchange<T> {
    answer: Option<Result<T, Failure>>,
    /// The answer may be read: all that its sender sent before it has been handled.
    arrived: bool,
    /// The `Ask` was dropped.
    abandoned: bool,
    /// Until the answer is given, the agent that asked. Then, for a failure, whose it is.
    party: Peer,
    asker: Option<Waker>,
    worker: Option<Waker>,
}

/// An answer that has been through the asker's mailbox.
pub(crate) trait Arrival: Send + Sync {
    fn arrive(&self);
}

impl<T: Send> Arrival for Slot<T> {
    fn arrive(&self) {
        let mut exchange = lock(&self.exchange);
        exchange.arrived = true;
        let asker = exchange.asker.take();
        drop(exchange);
        asker.into_iter().for_each(Waker::wake);
    }
}

#[inline]
pub(crate) fn channel<T: Send>() -> (Responder<T>, Ask<T>) {
    let exchange = Exchange {
        answer: None,
        arrived: false,
        abandoned: false,
        party: turn::current(),
        asker: None,
        worker: None,
    };
    let slot = Arc::new(Slot { cancelled: false.into(), exchange: Mutex::new(exchange) });
    (Responder(Some(slot.clone())), Ask(Some(slot)))
}

/// For a message that was sent, not asked.
pub(crate) fn unheard<T: Send>() -> Responder<T> {
    Responder(None)
}

/// The way to answer an ask that a mock took with [`Reserved::take_ask`](crate::Reserved::take_ask).
///
/// Dropping it fails the ask.
pub struct Responder<T: Send + 'static>(Option<Arc<Slot<T>>>);

impl<T: Send + 'static> Responder<T> {
    /// Answers.
    pub fn reply(self, value: T) {
        self.finish(Ok(value));
    }

    /// Fails the ask.
    #[track_caller]
    pub fn fail(self, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) {
        self.finish(Err(Failure::caused_by(cause.into())));
    }

    /// Whether the asker has cancelled.
    #[inline]
    #[must_use]
    pub fn is_cancelled(&self) -> bool {
        self.0.as_ref().is_some_and(|slot| slot.cancelled.load(Ordering::Acquire))
    }

    pub(crate) fn wake_on_cancel(&self, cx: &Context<'_>) {
        if let Some(slot) = &self.0 {
            remember(&mut lock(&slot.exchange).worker, cx);
        }
        if self.is_cancelled() {
            cx.waker().wake_by_ref();
        }
    }

    #[inline]
    pub(crate) fn finish(mut self, answer: Result<T, Failure>) {
        // A cancellation is news to the asker only; any other failure has to reach someone.
        let culprit = if answer.as_ref().is_err_and(|failure| !failure.is_unwinding()) {
            turn::current()
        } else {
            Peer(None)
        };
        self.give(answer.map_err(|failure| failure.unwinding(false)), culprit);
    }

    pub(crate) fn refuse(mut self, failure: Failure, recipient: Peer) {
        self.give(Err(failure), recipient);
    }

    fn give(&mut self, answer: Result<T, Failure>, culprit: Peer) {
        let Some(slot) = self.0.take() else { return };
        let mut exchange = lock(&slot.exchange);
        if exchange.abandoned {
            drop(exchange);
            return report_unheard(Some(answer), &culprit);
        }
        exchange.answer = Some(answer);
        let asker = std::mem::replace(&mut exchange.party, culprit).0;
        match asker.filter(|asker| !turn::with(|turn| turn.is(asker))) {
            Some(asker) => {
                drop(exchange);
                asker.post_signal(Signal::Reply(slot));
            }
            None => {
                exchange.arrived = true;
                let waker = exchange.asker.take();
                drop(exchange);
                waker.into_iter().for_each(Waker::wake);
            }
        }
    }

    #[cold]
    fn give_up(&mut self) {
        let aborted = turn::with(|turn| turn.abort.take());
        let stuck = aborted.as_ref().is_some_and(|failure| failure.kind() == FailureKind::Stuck);
        let failure = aborted.unwrap_or_else(|| {
            if std::thread::panicking() {
                Failure::new(FailureKind::Panicked, format!("`{}` panicked", turn::current()))
            } else {
                Failure::new(FailureKind::Cancelled, "the intention was cancelled")
            }
        });
        self.give(Err(failure), if stuck { turn::current() } else { Peer(None) });
    }
}

impl<T: Send + 'static> Drop for Responder<T> {
    #[inline]
    fn drop(&mut self) {
        if self.0.is_some() {
            self.give_up();
        }
    }
}

fn report_unheard<T>(answer: Option<Result<T, Failure>>, culprit: &Peer) {
    if let Some(Err(failure)) = answer {
        culprit.report(failure);
    }
}

/// The answer to an [`Addr::ask`](crate::Addr::ask), as a future. The message is already sent.
///
/// If this is dropped the plan still runs, and its failure, if any, is reported.
#[must_use = "await the answer, or use `send` if there is no need for one"]
pub struct Ask<T>(Option<Arc<Slot<T>>>);

impl<T> Ask<T> {
    pub(crate) fn cancel(&self) {
        let Some(slot) = &self.0 else { return };
        slot.cancelled.store(true, Ordering::Release);
        let worker = lock(&slot.exchange).worker.take();
        worker.into_iter().for_each(Waker::wake);
    }

    pub(crate) fn has_arrived(&self) -> bool {
        self.0.as_ref().is_none_or(|slot| lock(&slot.exchange).arrived)
    }

    pub(crate) fn poll_arrived(&self, cx: &Context<'_>) -> Poll<()> {
        let Some(slot) = &self.0 else { return Poll::Ready(()) };
        let mut exchange = lock(&slot.exchange);
        if exchange.arrived {
            return Poll::Ready(());
        }
        remember(&mut exchange.asker, cx);
        Poll::Pending
    }
}

impl<T> Future for Ask<T> {
    type Output = Result<T, Failure>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let slot = self.0.as_ref().expect("an answer is awaited once");
        let mut exchange = lock(&slot.exchange);
        let arrived = exchange.arrived;
        let Some(answer) = exchange.answer.take_if(|_| arrived) else {
            remember(&mut exchange.asker, cx);
            return Poll::Pending;
        };
        drop(exchange);
        self.0 = None;
        Poll::Ready(answer)
    }
}

impl<T> Drop for Ask<T> {
    #[inline]
    fn drop(&mut self) {
        let Some(slot) = self.0.take() else { return };
        let mut exchange = lock(&slot.exchange);
        exchange.abandoned = true;
        let (answer, party) = (exchange.answer.take(), Peer(exchange.party.0.take()));
        drop(exchange);
        report_unheard(answer, &party);
    }
}

opaque_debug!(Ask<T>, Responder<T: Send>);

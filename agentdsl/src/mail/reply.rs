//! One answer, from the plan that gives it to whoever asked.

use std::future::Future;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{
    AtomicBool, AtomicU32,
    Ordering::{Acquire, Relaxed, Release, SeqCst},
};
use std::task::{Context, Poll, Waker};

use super::cell::AnyCell;
use super::envelope::Signal;
use crate::runtime::baton;
use crate::runtime::turn::{self, NOBODY};
use crate::show::opaque_debug;
use crate::sync::{BriefLock, remember};
use crate::trace::{What, context};
use crate::{Failure, FailureKind, Peer};

struct Slot<T> {
    cancelled: AtomicBool,
    /// The answer may be read: all that its sender sent before it has been handled.
    arrived: AtomicBool,
    /// The address of the agent that asked.
    asker: usize,
    /// It asked itself, so it cannot be answered while it lets nothing else run.
    asked_itself: bool,
    /// Its intention that is waiting. Only that agent touches this, so the usual wait needs
    /// neither the lock nor a waker.
    intention: AtomicU32,
    /// Anything else is waiting, and has left a waker.
    has_waker: AtomicBool,
    exchange: BriefLock<Exchange<T>>,
}

struct Exchange<T> {
    answer: Option<Result<T, Failure>>,
    /// The `Ask` was dropped.
    abandoned: bool,
    /// Until the answer is given, the agent that asked. Then, for a failure, whose it is.
    party: Peer,
    waker: Option<Waker>,
    worker: Option<Waker>,
}

/// An answer on its way through the asker's mailbox.
pub(crate) trait Arrival: Send + Sync {
    /// Lets it be read, and says which of the asker's intentions is waiting for it.
    fn arrive(&self) -> u32;
}

impl<T: Send> Arrival for Slot<T> {
    fn arrive(&self) -> u32 {
        // Each side sets its flag and then reads the other's, so one of them sees both.
        self.arrived.store(true, SeqCst);
        if self.has_waker.load(SeqCst) {
            let waker = self.exchange.lock().waker.take();
            waker.into_iter().for_each(Waker::wake);
        }
        self.intention.load(Relaxed)
    }
}

impl<T> Slot<T> {
    #[inline]
    fn poll_arrived(&self, cx: &Context<'_>) -> Poll<()> {
        if self.arrived.load(Acquire) {
            return Poll::Ready(());
        }
        if self.asked_itself {
            baton::refuse_if_atomic("the agent's own answer", None);
        }
        match turn::intention_behind(cx.waker(), self.asker) {
            Some(intention) => {
                self.intention.store(intention, Relaxed);
                Poll::Pending
            }
            None => self.leave_waker(cx),
        }
    }

    fn leave_waker(&self, cx: &Context<'_>) -> Poll<()> {
        remember(&mut self.exchange.lock().waker, cx);
        self.has_waker.store(true, SeqCst);
        if self.arrived.load(SeqCst) { Poll::Ready(()) } else { Poll::Pending }
    }
}

pub(crate) fn channel<T: Send>() -> (Responder<T>, Ask<T>) {
    channel_to(&())
}

/// For an answer from the agent that has this cell.
#[inline]
pub(crate) fn channel_to<T: Send>(cell: &(impl ?Sized + Sync)) -> (Responder<T>, Ask<T>) {
    let party = turn::current();
    let slot = Arc::new(Slot {
        cancelled: false.into(),
        arrived: false.into(),
        asker: party.address(),
        asked_itself: party.is_at(cell),
        intention: NOBODY.into(),
        has_waker: false.into(),
        exchange: BriefLock::new(Exchange {
            answer: None,
            abandoned: false,
            party,
            waker: None,
            worker: None,
        }),
    });
    (Responder(Some(slot.clone())), Ask(Some(slot), Peer(None)))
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
        self.0.as_ref().is_some_and(|slot| slot.cancelled.load(Acquire))
    }

    pub(crate) fn is_abandoned(&self) -> bool {
        self.0.as_ref().is_none_or(|slot| slot.exchange.lock().abandoned)
    }

    pub(crate) fn wake_on_cancel(&self, cx: &Context<'_>) {
        if let Some(slot) = &self.0 {
            remember(&mut slot.exchange.lock().worker, cx);
        }
        if self.is_cancelled() {
            cx.waker().wake_by_ref();
        }
    }

    #[inline]
    pub(crate) fn finish(mut self, answer: Result<T, Failure>) {
        match answer {
            Ok(_) => self.give(answer, Peer(None)),
            // A cancellation is news to the asker only; any other failure has to reach someone.
            Err(failure) if failure.is_unwinding() => {
                self.give(Err(failure.unwinding(false)), Peer(None))
            }
            Err(_) => self.give(answer, turn::current()),
        }
    }

    pub(crate) fn refuse(mut self, failure: Failure, recipient: Peer) {
        self.give(Err(failure), recipient);
    }

    #[inline]
    fn give(&mut self, answer: Result<T, Failure>, culprit: Peer) {
        let Some(slot) = self.0.take() else { return };
        if context::is_on() && slot.asker != turn::current().address() {
            let to = slot.exchange.lock().party.clone();
            note_answer(to, answer.as_ref().err().cloned());
        }
        let mut exchange = slot.exchange.lock();
        if exchange.abandoned {
            drop(exchange);
            return report_unheard(Some(answer), &culprit);
        }
        exchange.answer = Some(answer);
        let asker = std::mem::replace(&mut exchange.party, culprit).0;
        drop(exchange);
        match asker {
            Some(asker) if !turn::with(|turn| turn.is(&asker)) => {
                asker.post_signal(Signal::Reply(slot))
            }
            _ => turn::wake_here(slot.arrive()),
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

#[cold]
fn note_answer(to: Peer, failure: Option<Failure>) {
    context::emit(None, What::Answered { to, failure });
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
pub struct Ask<T>(
    Option<Arc<Slot<T>>>,
    /// Until it is first polled, the agent that ordinary code has asked.
    Peer,
);

impl<T> Ask<T> {
    /// If the asker is not an agent, has it offer its thread to the one that it asks.
    #[inline]
    pub(crate) fn of(mut self, agent: impl FnOnce() -> Peer) -> Self {
        if self.0.as_ref().is_some_and(|slot| slot.asker == 0) {
            self.1 = agent();
        }
        self
    }

    pub(crate) fn cancel(&self) {
        self.mark_cancelled().into_iter().for_each(Waker::wake);
    }

    /// Gives the waker of whoever is working on the answer.
    pub(crate) fn mark_cancelled(&self) -> Option<Waker> {
        let slot = self.0.as_ref()?;
        slot.cancelled.store(true, Release);
        slot.exchange.lock().worker.take()
    }

    pub(crate) fn has_arrived(&self) -> bool {
        self.0.as_ref().is_none_or(|slot| slot.arrived.load(Acquire))
    }

    #[inline]
    pub(crate) fn poll_arrived(&self, cx: &Context<'_>) -> Poll<()> {
        self.0.as_ref().map_or(Poll::Ready(()), |slot| slot.poll_arrived(cx))
    }
}

impl<T> Future for Ask<T> {
    type Output = Result<T, Failure>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        if let Some(agent) = self.1.0.take() {
            lend_thread(&*agent, cx);
        }
        std::task::ready!(self.poll_arrived(cx));
        let answer = self.0.take().and_then(|slot| slot.exchange.lock().answer.take());
        Poll::Ready(answer.expect("an answer is awaited once"))
    }
}

#[inline(never)]
fn lend_thread(agent: &dyn AnyCell, cx: &mut Context<'_>) {
    if turn::with(|turn| turn.agent.borrow().is_none()) {
        agent.identity().world.driver.lend_thread(agent.identity(), cx);
    }
}

impl<T> Drop for Ask<T> {
    #[inline]
    fn drop(&mut self) {
        let Some(slot) = self.0.take() else { return };
        let mut exchange = slot.exchange.lock();
        exchange.abandoned = true;
        let (answer, party) = (exchange.answer.take(), Peer(exchange.party.0.take()));
        drop(exchange);
        report_unheard(answer, &party);
    }
}

opaque_debug!(Ask<T>, Responder<T: Send>);

//! Frames that a transport has yet to settle: they hold senders back, and none ends in silence.

use std::borrow::Cow;
use std::fmt::Display;
use std::future::poll_fn;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use super::exchange::{Exchange, Limits};
use super::frame::{Frame, Verb, describe};
use super::handled::Handled;
use crate::protocol::instance::Instance;
use crate::show::opaque_debug;
use crate::sync::{OnDrop, Waiters, lock};
use crate::{Failure, FailureKind, Peer, Responder};

/// A transport's duty to say what became of one frame. Dropping it reports the frame as lost.
///
/// Settling it may run a report handler, so hold no lock then.
pub struct Ticket {
    exchange: Arc<Exchange>,
    bytes: usize,
    about: (Verb, Cow<'static, str>),
    sender: Peer,
    to: Peer,
    /// `None` once it is settled.
    waiting: Option<Waiting>,
}

/// Who else has an interest in a frame.
pub(super) enum Waiting {
    Nobody,
    /// It is the request with this number.
    Asker(u64),
    Receipt(Responder<()>),
    Role(Arc<Instance>),
    /// It answers a request, which is not done with until the answer is safe.
    Request(Option<Handled>),
}

impl Ticket {
    pub(super) fn new(
        exchange: &Arc<Exchange>,
        frame: &Frame,
        sender: Peer,
        to: Peer,
        waiting: Waiting,
    ) -> Self {
        let bytes = frame.value.get().len();
        exchange.load.frames.fetch_add(1, SeqCst);
        exchange.load.bytes.fetch_add(bytes, SeqCst);
        let about = (frame.verb, frame.name.clone());
        Self { exchange: exchange.clone(), bytes, about, sender, to, waiting: Some(waiting) }
    }

    /// The local agent that sent the frame, or the outside.
    #[must_use]
    pub fn sender(&self) -> &Peer {
        &self.sender
    }

    /// The network has taken charge of the frame.
    pub fn accepted(mut self) {
        match self.waiting.take() {
            Some(Waiting::Asker(id)) => self.exchange.note_accepted(id),
            Some(Waiting::Receipt(receipt)) => receipt.reply(()),
            Some(Waiting::Request(Some(handled))) => handled.settle(),
            _ => {}
        }
    }

    /// The frame may not have arrived, which its sender is told.
    pub fn failed(mut self, why: impl Display) {
        self.fail(&why);
    }

    fn fail(&mut self, why: &dyn Display) {
        let Some(waiting) = self.waiting.take() else { return };
        let what = match &waiting {
            Waiting::Role(instance) => instance.to_string(),
            _ => describe(self.about.0, &self.about.1),
        };
        let failure = Failure::new(
            FailureKind::Undelivered,
            format!("{what} may not have reached `{}`: {why}", self.to),
        );
        let culprit = if self.sender.0.is_some() { &self.sender } else { &self.to };
        match waiting {
            Waiting::Asker(id) => self.exchange.fail_request(id, failure),
            Waiting::Receipt(receipt) => receipt.refuse(failure, culprit.clone()),
            _ => culprit.report(failure),
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.fail(&"the runtime ended first; await the node's `close` before it does");
        let Exchange { load, limits, .. } = &*self.exchange;
        let (frames, bytes) =
            (load.frames.fetch_sub(1, SeqCst), load.bytes.fetch_sub(self.bytes, SeqCst));
        // Senders are woken at half the limit, so that each then sends many and not one.
        let is_half = |before: usize, less: usize, limit: usize| {
            before > limit / 2 && before - less <= limit / 2
        };
        if frames == 1
            || is_half(frames, 1, limits.queue)
            || is_half(bytes, self.bytes, limits.queue_bytes)
        {
            load.wake_all();
        }
    }
}

/// How much is unsettled, and who waits for it to be less.
#[derive(Default)]
pub(super) struct Load {
    frames: AtomicUsize,
    bytes: AtomicUsize,
    waiters: Mutex<Waiters>,
}

impl Load {
    pub(super) fn is_over(&self, limits: &Limits, times: usize) -> bool {
        self.frames.load(SeqCst) / times >= limits.queue
            || self.bytes.load(SeqCst) / times >= limits.queue_bytes
    }

    pub(super) fn poll_until(
        &self,
        key: &mut Option<usize>,
        cx: &Context<'_>,
        done: impl FnOnce() -> bool,
    ) -> Poll<()> {
        lock(&self.waiters).join(key, cx);
        if done() { Poll::Ready(()) } else { Poll::Pending }
    }

    pub(super) fn stop_waiting(&self, key: usize) {
        lock(&self.waiters).leave(key);
    }

    pub(super) fn wake_all(&self) {
        let wakers = lock(&self.waiters).take();
        wakers.into_iter().for_each(Waker::wake);
    }

    pub(super) async fn drained(&self) {
        let mut waiter = OnDrop(None, |key: &mut Option<usize>| {
            key.iter().for_each(|key| self.stop_waiting(*key))
        });
        poll_fn(|cx| self.poll_until(&mut waiter.0, cx, || self.frames.load(SeqCst) == 0)).await;
    }
}

opaque_debug!(Ticket);

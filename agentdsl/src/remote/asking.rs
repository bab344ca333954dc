//! Requests that local agents have made, until their answers come.

use std::sync::{Arc, Weak};
use std::task::{Context, Wake, Waker};

use super::catalogue::Read;
use super::exchange::Exchange;
use super::frame::{Frame, Verb};
use super::outlet::Outlet;
use super::ticket::Waiting;
use crate::mail::abroad::Answer;
use crate::sync::lock;
use crate::{Failure, FailureKind, Peer};

pub(super) struct Askings {
    next: u64,
    open: foldhash::HashMap<u64, Asking>,
}

struct Asking {
    answer: Box<dyn Answer>,
    read: Arc<Read>,
    asker: Peer,
    to: Peer,
    /// The network has taken charge of it. Until then it may be lost, which has to be reported.
    is_accepted: bool,
}

impl Askings {
    /// The numbers stay below 2^53, which is all that some readers of JSON keep exact.
    pub(super) fn new(run: u64) -> Self {
        Self { next: run >> 12, open: foldhash::HashMap::default() }
    }
}

impl Asking {
    fn fail(self, failure: Failure) {
        let culprit = if failure.kind() == FailureKind::Cancelled { Peer(None) } else { self.to };
        self.answer.give(Err(failure), culprit);
    }
}

impl Exchange {
    pub(super) fn next_request(&self) -> u64 {
        let mut askings = lock(&self.askings);
        askings.next += 1;
        askings.next
    }

    pub(super) fn await_answer(
        &self,
        id: u64,
        answer: Box<dyn Answer>,
        read: Arc<Read>,
        asker: Peer,
        to: Peer,
    ) {
        let canceller = Waker::from(Arc::new(Canceller(self.this.clone(), id)));
        answer.wake_on_cancel(&Context::from_waker(&canceller));
        let open = &mut lock(&self.askings).open;
        // Those that nobody waits for any more may never be answered.
        let is_due = open.len() == open.capacity();
        let abandoned = Vec::from_iter(
            is_due
                .then(|| open.extract_if(|_, it| it.is_accepted && it.answer.is_abandoned()))
                .into_iter()
                .flatten(),
        );
        if is_due {
            open.reserve(open.len());
        }
        open.insert(id, Asking { answer, read, asker, to, is_accepted: false });
        abandoned.into_iter().for_each(|(_, it)| it.fail(cancelled()));
    }

    pub(super) fn note_accepted(&self, id: u64) {
        lock(&self.askings).open.get_mut(&id).into_iter().for_each(|it| it.is_accepted = true);
    }

    fn take_request(&self, id: u64, is_it: impl FnOnce(&Asking) -> bool) -> Option<Asking> {
        let open = &mut lock(&self.askings).open;
        open.get(&id).is_some_and(is_it).then(|| open.remove(&id))?
    }

    pub(super) fn fail_request(&self, id: u64, failure: Failure) {
        self.take_request(id, |_| true).into_iter().for_each(|asking| asking.fail(failure.clone()));
    }

    /// Fails each unanswered request to an address of which the transport knows that it is gone.
    pub fn give_up_on(&self, mut is_gone: impl FnMut(&str) -> bool, why: &str) {
        let gone: Vec<_> =
            lock(&self.askings).open.extract_if(|_, it| is_gone(it.to.name())).collect();
        for (_, asking) in gone {
            let text = format!("`{}` did not answer: {why}", asking.to);
            asking.fail(Failure::new(FailureKind::Undelivered, text));
        }
    }

    /// Takes a `reply` or a `fail`, from the one that was asked and nobody else.
    pub(super) fn take_answer(&self, frame: &Frame, from: &Peer) {
        let asking = frame.id.and_then(|id| self.take_request(id, |asking| asking.to == *from));
        let unreadable = |why: String| {
            Failure::new(
                FailureKind::Protocol,
                format!("the answer from `{from}` was refused: {why}"),
            )
        };
        let failure = || frame.read_failure().unwrap_or_else(|why| unreadable(why.to_string()));
        match (asking, frame.verb) {
            (Some(asking), Verb::Reply) => {
                let answer =
                    self.check_size(frame).and_then(|()| (asking.read)(self, &frame.value));
                asking.answer.give(answer.map_err(unreadable), asking.to);
            }
            (Some(asking), _) => asking.fail(failure()),
            // It is a copy, or its asker has stopped waiting.
            (None, Verb::Reply) => {}
            (None, _) => self.take_bounce(frame, from, failure()),
        }
    }

    fn take_bounce(&self, frame: &Frame, from: &Peer, failure: Failure) {
        if failure.kind() == FailureKind::Cancelled {
            return;
        }
        let sender = self.transport.agent_at(self, &frame.to);
        let text = format!("`{from}` says: {}", failure.cause());
        self.complaints.make_for(sender.as_ref().unwrap_or(&self.me), failure.kind(), text);
    }
}

fn cancelled() -> Failure {
    Failure::new(FailureKind::Cancelled, "the intention was cancelled")
}

/// Woken when the asker cancels.
struct Canceller(Weak<Exchange>, u64);

impl Wake for Canceller {
    fn wake(self: Arc<Self>) {
        let Self(exchange, id) = &*self;
        let Some(asking) = exchange.upgrade().and_then(|it| it.take_request(*id, |_| true)) else {
            return;
        };
        if let Some(outlet) = Outlet::of(&asking.to) {
            let frame = Frame {
                id: Some(*id),
                ..Frame::new(Verb::Cancel, asking.to.name().to_owned(), "", Box::default())
            };
            let frame = outlet.sign(frame, &asking.asker);
            if outlet.check(&frame, &asking.asker).is_ok() {
                outlet.send(frame, asking.asker.clone(), &asking.to, Waiting::Nobody);
            }
        }
        asking.fail(cancelled());
    }
}

//! Requests that local agents are working on, until their answers have been sent.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use serde::Serialize;

use super::call::Call;
use super::exchange::Exchange;
use crate::mail::reply;
use crate::sync::lock;
use crate::{Ask, Failure, FailureKind, Peer, Responder};

/// By the asker's id and its number for the request.
#[derive(Default)]
pub(super) struct Answerings(HashMap<(u64, u64), Arc<dyn Cancel>>);

trait Cancel: Send + Sync {
    fn cancel(&self);
}

/// The waker of its own ask. So the answer leaves within the plan's step, in order with its mail.
struct Answering<R>(Mutex<Option<(Ask<R>, Call)>>);

impl Exchange {
    pub(super) fn answer_later<R: Serialize + Send + 'static>(
        &self,
        id: u64,
        call: Call,
    ) -> Responder<R> {
        let (responder, mut ask) = reply::channel();
        let answering = Arc::new(Answering(Mutex::new(None)));
        let waker = Waker::from(answering.clone());
        let unanswered = Pin::new(&mut ask).poll(&mut Context::from_waker(&waker));
        debug_assert!(unanswered.is_pending());
        let key = (call.from.id(), id);
        *lock(&answering.0) = Some((ask, call));
        lock(&self.answerings).0.insert(key, answering);
        responder
    }

    pub(super) fn cancel_answer(&self, from: &Peer, id: u64) {
        let answering = lock(&self.answerings).0.get(&(from.id(), id)).cloned();
        answering.iter().for_each(|answering| answering.cancel());
    }
}

impl<R: Send> Cancel for Answering<R> {
    fn cancel(&self) {
        let worker = lock(&self.0).as_ref().and_then(|(ask, _)| ask.mark_cancelled());
        worker.into_iter().for_each(Waker::wake);
    }
}

impl<R: Serialize + Send + 'static> Wake for Answering<R> {
    fn wake(self: Arc<Self>) {
        let Some((mut ask, call)) = lock(&self.0).take() else { return };
        let Poll::Ready(answer) = Pin::new(&mut ask).poll(&mut Context::from_waker(Waker::noop()))
        else {
            unreachable!("an ask wakes its waker only when the answer has arrived")
        };
        let exchange = call.exchange.clone();
        call.id.and_then(|id| lock(&exchange.answerings).0.remove(&(call.from.id(), id)));
        let unsendable =
            |why| Failure::new(FailureKind::Undelivered, format!("the answer was not sent: {why}"));
        match answer.and_then(|answer| exchange.write(&answer).map_err(unsendable)) {
            Ok(value) => call.reply(value, unsendable),
            Err(failure) => call.fail(&failure),
        }
    }
}

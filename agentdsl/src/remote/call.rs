//! A frame that has been let in: its way to the plan, and the way back for what comes of it.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::codec::Portable;
use super::exchange::Exchange;
use super::frame::{Frame, Verb};
use super::handled::Handled;
use super::outlet::Outlet;
use super::ticket::Waiting;
use crate::mail::cell::Limit;
use crate::mail::envelope::Envelope;
use crate::mail::error::Refusal;
use crate::runtime::plan::Plan;
use crate::runtime::program::Errand;
use crate::{Agent, Failure, FailureKind, Peer, Responder};

/// Answers pass a full queue, or a busy sender would starve them. Past this many times its limit
/// they become failures, which are small, so that a stranger's requests cannot fill the memory.
const ROOM_FOR_ANSWERS: usize = 2;
const ROOM_FOR_FAILURES: usize = 4;

/// A frame on its way to a local agent, with what is needed to answer or refuse it.
pub(super) struct Call {
    pub exchange: Arc<Exchange>,
    pub from: Peer,
    pub agent: Peer,
    pub id: Option<u64>,
    /// As the sender wrote it, which is whom it expects an answer from.
    pub addressed: String,
    pub handled: Option<Handled>,
}

impl Call {
    /// Reads the value, and has the agent `run` it. The call is left in place if that fails.
    pub(super) fn post<A: Agent, T: Portable + Send + 'static, R: Portable + Send + 'static>(
        call: &mut Option<Self>,
        json: &RawValue,
        run: impl FnOnce(&mut A, T, Peer, Option<Responder<R>>) -> Option<Plan> + Send + 'static,
    ) -> Result<(), String> {
        let Some(Self { exchange, agent, .. }) = call else { return Ok(()) };
        let (value, addr) =
            (exchange.read(json)?, agent.addr::<A>().ok_or("it is of another type")?);
        let Some(call) = call.take() else { return Ok(()) };
        let from = call.from.clone();
        let way_back = match call.id {
            None => WayBack::Sent(call),
            Some(id) => WayBack::Asked(call.exchange.clone().answer_later(id, call)),
        };
        let run = move |agent: &mut A, responder| run(agent, value, from, responder);
        addr.0
            .post_or_bounce(Envelope::Errand(Box::new(Delivery { way_back, run })), Limit::Waived);
        Ok(())
    }

    /// Reports the refusal here, and tells the sender.
    pub(super) fn refuse(self, what: &str, why: &str) {
        let failure = Failure::new(
            FailureKind::Undelivered,
            format!("`{}` refused {what}: {why}", self.addressed),
        );
        if !self.will_come_again() {
            self.exchange.complain(format_args!("{failure} (from `{}`)", self.from));
        }
        self.fail(&failure);
    }

    fn will_come_again(&self) -> bool {
        self.handled.as_ref().is_some_and(Handled::is_interrupted)
    }

    pub(super) fn reply(self, value: Box<RawValue>, unsendable: impl FnOnce(String) -> Failure) {
        let frame = Frame::new(Verb::Reply, self.from.name().to_owned(), "", value);
        if let Err((call, why)) = self.send_back(frame) {
            call.fail(&unsendable(why));
        }
    }

    pub(super) fn fail(self, failure: &Failure) {
        if !self.handled.as_ref().is_some_and(|it| it.is_cut_short_by(failure.kind())) {
            let frame = Frame::failure(
                self.from.name().to_owned(),
                failure.kind(),
                &failure.cause().to_string(),
            );
            if let Err((Self { id: Some(_), exchange, from, .. }, why)) =
                self.send_back(frame).map_err(|(call, why)| (*call, why))
            {
                exchange.complain(format_args!(
                    "could not tell `{from}` that its request failed ({why}): {failure}"
                ));
            }
        }
    }

    fn send_back(self, frame: Frame) -> Result<(), (Box<Self>, String)> {
        let frame = Frame { id: self.id, from: Some(self.addressed.clone()), ..frame };
        let Exchange { load, limits, .. } = &*self.exchange;
        let outlet = Outlet::of(&self.from).ok_or("it has no address").and_then(|outlet| {
            let has_room = match (self.id, frame.verb) {
                (None, _) => outlet.check_room().is_ok(),
                (_, Verb::Reply) => !load.is_over(limits, ROOM_FOR_ANSWERS),
                _ => !load.is_over(limits, ROOM_FOR_FAILURES),
            };
            has_room.then_some(outlet).ok_or("the node has too much waiting to be sent")
        });
        let outlet = outlet.map_err(str::to_owned);
        match outlet.and_then(|outlet| outlet.check(&frame, &self.agent).map(|()| outlet)) {
            Ok(outlet) => {
                outlet.send(frame, self.agent, &self.from, Waiting::Request(self.handled));
                Ok(())
            }
            Err(why) => Err((Box::new(self), why)),
        }
    }
}

struct Delivery<F, R: Send + 'static> {
    way_back: WayBack<R>,
    run: F,
}

enum WayBack<R: Send + 'static> {
    Sent(Call),
    Asked(Responder<R>),
}

impl<A, R: Send, F: FnOnce(&mut A, Option<Responder<R>>) -> Option<Plan> + Send> Errand<A>
    for Delivery<F, R>
{
    fn run(self: Box<Self>, agent: &mut A) -> Option<Plan> {
        let handled = match self.way_back {
            WayBack::Asked(responder) => return (self.run)(agent, Some(responder)),
            WayBack::Sent(call) => call.handled,
        };
        match ((self.run)(agent, None), handled) {
            (Some(plan), Some(handled)) => Some(Box::pin(handled.settle_after(plan))),
            (plan, handled) => {
                handled.into_iter().for_each(Handled::settle);
                plan
            }
        }
    }

    fn refuse(self: Box<Self>, recipient: &Peer, why: Refusal) {
        match self.way_back {
            WayBack::Asked(responder) => {
                responder.refuse(why.failure("the request", recipient), Peer(None))
            }
            WayBack::Sent(call) => call.refuse("what it had yet to read", "it has stopped"),
        }
    }
}

//! Decides whether a frame may reach an agent, and hands it over.

use std::sync::Arc;
use std::time::Duration;

use serde_json::value::RawValue;

use super::codec::Portable;
use super::exchange::Exchange;
use super::frame::{Frame, Verb, describe};
use super::handled::Handled;
use super::outlet::Outlet;
use super::ticket::Waiting;
use crate::mail::cell::{Awaited, Envelope, Limit, wait_for};
use crate::mail::error::Refusal;
use crate::runtime::plan::Plan;
use crate::runtime::program::Errand;
use crate::sync::OnDrop;
use crate::{Agent, Failure, FailureKind, Peer, Responder};

/// How long an agent's full backlog may hold up a transport. Its plans may be waiting for answers
/// that are further back, so waiting for ever could be a deadlock.
const PATIENCE: Duration = Duration::from_secs(30);

/// A frame on its way to a local agent, with what is needed to answer or refuse it.
pub(super) struct Call {
    pub exchange: Arc<Exchange>,
    pub from: Peer,
    pub agent: Peer,
    pub id: Option<u64>,
    /// As the sender wrote it, which is whom it expects an answer from.
    addressed: String,
    pub handled: Option<Handled>,
}

impl Exchange {
    /// Takes a frame from the network. Call it for one frame at a time, in order: it waits while
    /// the recipient is full. What it refuses is reported, and its sender is told.
    ///
    /// `agent` stands in for the frame's `to`, where that names a service and not an agent.
    pub async fn receive(&self, mut frame: Frame, agent: Option<Peer>, handled: Option<Handled>) {
        let from = frame.from.as_deref().map(|from| self.stranger_at(from, frame.kind.as_deref()));
        let from = match from.transpose() {
            Ok(from) => from.unwrap_or(Peer(None)),
            Err(why) => {
                return self
                    .complain(format_args!("refused a frame whose sender is no address: {why}"));
            }
        };
        match (frame.verb, frame.id) {
            (Verb::Reply | Verb::Fail, _) => self.take_answer(&frame, &from),
            (Verb::Cancel, id) => id.into_iter().for_each(|id| self.cancel_answer(&from, id)),
            (_, id) => {
                let located = || self.transport.agent_at(self, &frame.to);
                let agent = agent.or_else(located).unwrap_or(Peer(None));
                let addressed = std::mem::take(&mut frame.to);
                let call = Call { exchange: self.shared(), from, agent, id, addressed, handled };
                return self.serve(call, &frame).await;
            }
        }
        handled.into_iter().for_each(Handled::settle);
    }

    async fn serve(&self, call: Call, frame: &Frame) {
        let agent = call.agent.0.clone();
        // A transport that stops waiting for room has not had its frame handled.
        let mut call = OnDrop(Some(call), |call: &mut Option<Call>| {
            call.take().and_then(|call| call.handled).into_iter().for_each(Handled::interrupt);
        });
        let admitted = match (self.check_size(frame), agent) {
            (Err(why), _) => Err(why),
            (_, None) => Err("there is no such agent".to_owned()),
            (_, Some(cell)) if !cell.is_full() => Ok(()),
            (_, Some(cell)) => tokio::time::timeout(PATIENCE, wait_for(cell, Awaited::Room))
                .await
                .map_err(|_| format!("its backlog has been full for {PATIENCE:?}")),
        };
        let mut call = call.0.take();
        if let (Err(why), Some(call)) =
            (admitted.and_then(|()| self.dispatch(&mut call, frame)), call)
        {
            call.refuse(&describe(frame.verb, &frame.name), &why);
        }
    }

    fn dispatch(&self, call: &mut Option<Call>, frame: &Frame) -> Result<(), String> {
        let Some(Call { agent, from, handled, .. }) = call else { return Ok(()) };
        if frame.verb == Verb::Emit {
            self.take_role_message(frame, from, agent).map_err(|why| why.to_string())?;
            handled.take().into_iter().for_each(|handled| handled.settle_after_mail(agent.clone()));
            return Ok(());
        }
        let item =
            self.catalogue().kind_of(agent).map(|items| items.named(frame.verb, &frame.name));
        let item = item.ok_or("its type has not been passed to its node's `know`")?;
        (item.ok_or("it has nothing of that name marked `#[remote]`")?.take)(call, &frame.value)
    }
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
    fn refuse(self, what: &str, why: &str) {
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
        let is_cut_short =
            matches!(failure.kind(), FailureKind::Cancelled | FailureKind::Undelivered);
        if !(is_cut_short && self.will_come_again()) {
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

    /// An answer is never refused for want of room, but word of a refusal is.
    fn send_back(self, frame: Frame) -> Result<(), (Box<Self>, String)> {
        let frame = Frame { id: self.id, from: Some(self.addressed.clone()), ..frame };
        let outlet =
            Outlet::of(&self.from).filter(|it| self.id.is_some() || it.check_room().is_ok());
        let outlet = outlet.ok_or_else(|| "it has no address".to_owned());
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
            (Some(plan), Some(handled)) => Some(Box::pin(async {
                plan.await;
                handled.settle();
            })),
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

//! Turns mail for one remote agent into frames.

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::task::{Context, Poll};

use super::exchange::Exchange;
use super::frame::{Frame, Verb};
use super::ticket::{Ticket, Waiting};
use super::transport::Link;
use crate::Peer;
use crate::mail::abroad::{Export, Purpose, Route, Wanted};
use crate::mail::error::{Refusal, Undeliverable};
use crate::runtime::turn;

pub(super) struct Outlet {
    pub exchange: Arc<Exchange>,
    pub link: Arc<dyn Link>,
}

impl Outlet {
    pub(super) fn of(peer: &Peer) -> Option<&Self> {
        (&*peer.abroad()?.route as &dyn Any).downcast_ref()
    }

    pub(super) fn check_room(&self) -> Result<(), Refusal> {
        let Exchange { load, limits, .. } = &*self.exchange;
        match () {
            () if self.exchange.is_closed() => Err(Refusal::Stopped),
            () if load.is_over(limits, 1) || self.link.is_full() => Err(Refusal::Full),
            () => Ok(()),
        }
    }

    pub(super) fn sign(&self, frame: Frame, sender: &Peer) -> Frame {
        let from = self.exchange.transport.address_of(&self.exchange, sender);
        let kind = sender.0.as_ref().map(|cell| cell.kind().into());
        Frame { from, kind, ..frame }
    }

    pub(super) fn check(&self, frame: &Frame, sender: &Peer) -> Result<(), String> {
        self.exchange.check_size(frame)?;
        self.link.check(frame, sender)
    }

    pub(super) fn send(&self, frame: Frame, sender: Peer, to: &Peer, waiting: Waiting) {
        let ticket = Ticket::new(&self.exchange, &frame, sender, to.clone(), waiting);
        self.link.send(frame, ticket);
    }
}

impl Exchange {
    pub(super) fn check_size(&self, frame: &Frame) -> Result<(), String> {
        let (size, limit) = (frame.value.get().len(), self.limits.message_size);
        if size <= limit {
            Ok(())
        } else {
            Err(format!("it is {size} bytes, and the limit is {limit}"))
        }
    }
}

impl Route for Outlet {
    fn forward(
        &self,
        to: &Peer,
        export: Export<'_>,
        wanted: &mut Option<Wanted>,
    ) -> Result<(), Undeliverable> {
        let verb = match export.purpose {
            Purpose::Message => Verb::Send,
            Purpose::Goal => Verb::Achieve,
            Purpose::Tell => Verb::Tell,
            Purpose::Untell => Verb::Untell,
            Purpose::Facts => Verb::Facts,
        };
        self.check_room()?;
        let item = self.exchange.catalogue().outbound(to, verb, export.ty);
        let item = item.ok_or_else(|| match self.exchange.catalogue().kind_of(to) {
            Some(_) => "the agent does not mark it `#[remote]`",
            None => "this node knows no agent that marks it `#[remote]`; pass the recipient's type to `know`",
        });
        let item = item.map_err(|why| Undeliverable::Unfit(why.to_owned()))?;
        let value = (item.write)(&self.exchange, export.value).map_err(Undeliverable::Unfit)?;

        let sender = turn::current();
        let mut frame =
            self.sign(Frame::new(verb, to.name().to_owned(), item.name, value), &sender);
        if let Some(Wanted::Answer(_)) = wanted {
            frame.id = Some(self.exchange.next_request());
        }
        self.check(&frame, &sender).map_err(Undeliverable::Unfit)?;
        let waiting = match (wanted.take(), frame.id) {
            (Some(Wanted::Answer(answer)), Some(id)) => {
                self.exchange.await_answer(
                    id,
                    answer,
                    item.read_reply.clone(),
                    sender.clone(),
                    to.clone(),
                );
                Waiting::Asker(id)
            }
            (Some(Wanted::Receipt(receipt)), _) => Waiting::Receipt(receipt),
            _ => Waiting::Nobody,
        };
        self.send(frame, sender, to, waiting);
        Ok(())
    }

    fn carries(&self, to: &Peer, message: TypeId, reply: TypeId) -> bool {
        let item = self.exchange.catalogue().outbound(to, Verb::Send, message);
        item.is_some_and(|item| reply == item.reply || reply == TypeId::of::<()>())
    }

    fn is_closed(&self) -> bool {
        self.exchange.is_closed()
    }

    fn poll_room(&self, key: &mut Option<usize>, cx: &Context<'_>) -> Poll<()> {
        self.exchange.load.poll_until(key, cx, || self.check_room() != Err(Refusal::Full))
    }

    fn stop_waiting(&self, key: usize) {
        self.exchange.load.stop_waiting(key);
    }
}

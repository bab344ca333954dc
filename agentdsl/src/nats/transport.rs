//! NATS, as the exchange sees it.

use std::sync::Arc;

use super::address::Destination;
use super::herald::Herald;
use super::outbox::Outbox;
use super::parcel::NAMES;
use crate::Peer;
use crate::remote::transport::{Exchange, Frame, Link, Listing, Ticket, Transport};

pub(super) struct Nats {
    pub outbox: Arc<Outbox>,
    pub herald: Arc<Herald>,
}

impl Transport for Nats {
    fn address_of(&self, exchange: &Exchange, local: &Peer) -> Option<String> {
        Some([&self.outbox.line.node, "/", &exchange.local_name(local)].concat())
    }

    fn agent_at(&self, exchange: &Exchange, address: &str) -> Option<Peer> {
        exchange.local_agent(address.strip_prefix(&self.outbox.line.node)?.strip_prefix('/')?)
    }

    fn link(&self, _: &Exchange, address: &str) -> Result<Arc<dyn Link>, String> {
        let is_service = matches!(Destination::of(address)?, Destination::Service(_));
        if is_service && !self.outbox.line.config.has_jetstream {
            return Err(super::service::NEEDS_JETSTREAM.to_owned());
        }
        Ok(Arc::new(Way { outbox: self.outbox.clone(), address: address.into() }))
    }

    fn note_listing(&self, listing: Listing, listed: bool) {
        self.herald.note_listing(listing, listed);
    }
}

struct Way {
    outbox: Arc<Outbox>,
    address: Box<str>,
}

impl Link for Way {
    fn address(&self) -> &str {
        &self.address
    }

    fn check(&self, frame: &Frame, _: &Peer) -> Result<(), String> {
        if let Some(Err(why)) = frame.from.as_deref().map(Destination::of) {
            return Err(format!("its sender cannot be answered: {why}"));
        }
        let place = frame.enactment.iter().flat_map(|it| it.cast.iter().chain([&it.space]));
        let names = place.chain(&frame.from).chain([&frame.to]).map(String::as_str);
        let names = names.chain([&*frame.name]).chain(frame.kind.as_deref());
        let size: usize = names.map(|it| it.len() + 1).sum();
        if size > NAMES {
            return Err(format!("the names in it come to {size} bytes, and the limit is {NAMES}"));
        }
        Ok(())
    }

    fn send(&self, frame: Frame, ticket: Ticket) {
        self.outbox.send(frame, ticket);
    }
}

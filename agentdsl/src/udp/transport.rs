//! UDP as a transport. It does not keep order, so it carries only protocol messages.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::link::Link;
use super::node::Node;
use super::outbox::Outgoing;
use super::wire::{LARGEST_ENTRY, Message, Meta, Stamp, to_json};
use crate::Peer;
use crate::remote::transport::{self, Exchange, Frame, Ticket, Transport};

/// A datagram names no agent, and only local code may give an address to send to.
pub(super) struct Udp;

impl Transport for Udp {
    fn address_of(&self, _: &Exchange, _: &Peer) -> Option<String> {
        None
    }

    fn agent_at(&self, _: &Exchange, _: &str) -> Option<Peer> {
        None
    }

    fn link(&self, _: &Exchange, _: &str) -> Result<Arc<dyn transport::Link>, String> {
        Err("UDP carries no agents' addresses".to_owned())
    }
}

/// A link, with the node that has to stay open while it is in use.
pub(super) struct Way {
    pub node: Node,
    pub link: Arc<Link>,
}

impl transport::Link for Way {
    fn address(&self) -> &str {
        &self.link.name
    }

    fn is_full(&self) -> bool {
        self.link.is_full()
    }

    fn names_casts(&self) -> bool {
        false
    }

    /// Refuses, too, what would end a Python adapter's process.
    fn check(&self, frame: &Frame, _: &Peer) -> Result<(), String> {
        let schema = frame
            .enactment
            .as_ref()
            .and_then(|it| it.schema)
            .ok_or("UDP carries only protocol messages")?;
        let payload: BTreeMap<&str, &RawValue> =
            serde_json::from_str(frame.value.get()).map_err(|why| why.to_string())?;
        for (at, name) in schema.fields.iter().map(|field| field.name).enumerate() {
            let json = payload[name].get();
            if json == "null" {
                return Err(format!(
                    "`{name}` would be `null`, which the wire format takes for unbound"
                ));
            } else if !json.starts_with(['[', '{']) {
            } else if at < schema.links {
                return Err(format!(
                    "the key `{name}` would be an array or an object, and the wire format needs a scalar"
                ));
            } else if let Err(too_deep) = serde_json::from_str::<Json>(json) {
                return Err(format!("`{name}` is ill-formed: {too_deep}"));
            }
        }
        match entry(frame, Stamp::LONGEST).len() {
            ..=LARGEST_ENTRY => Ok(()),
            size => Err(format!("it is {size} bytes, and a datagram holds {LARGEST_ENTRY}")),
        }
    }

    fn send(&self, frame: Frame, ticket: Ticket) {
        let stamp = self.link.next_stamp();
        self.link.send(Outgoing { number: stamp.number, json: entry(&frame, stamp), ticket });
        self.node.station().stir.notify_one();
    }
}

fn entry(frame: &Frame, stamp: Stamp) -> Vec<u8> {
    let system = frame.enactment.as_ref().map_or("", |it| &it.space).into();
    to_json(&Message {
        schema: frame.name.clone(),
        payload: &frame.value,
        meta: Meta { system, stamp: Some(stamp) },
    })
}

//! A player in another process, as a space sees it.

use std::any::Any;
use std::fmt::{self, Display};
use std::sync::Arc;

use super::codec::{Codec, Networked, Payload};
use super::link::Link;
use super::node::{Exchange, Node};
use super::outbox::Outgoing;
use super::wire::{Entry, LARGEST_ENTRY, Message, Meta, Stamp};
use crate::mail::error::Refusal;
use crate::protocol::cast::{News, Port};
use crate::protocol::instance::Instance;
use crate::protocol::stage::Stage;
use crate::{Casting, Failure, FailureKind, Peer, Role, RoleName, SpaceError};

/// Whoever listens at an address, ready to be cast in a role. [`Node::at`] gives one.
#[derive(Clone)]
pub struct Remote {
    pub(super) node: Node,
    pub(super) link: Arc<Link>,
}

impl Remote {
    /// What `from who` binds for its messages. It is named `udp://` and the address, and takes no
    /// ordinary mail.
    #[must_use]
    pub fn peer(&self) -> Peer {
        self.link.peer.clone()
    }
}

impl From<&Remote> for Peer {
    fn from(remote: &Remote) -> Self {
        remote.peer()
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Remote").field(&self.link.address).finish()
    }
}

impl<P: crate::Protocol> Casting<P> {
    /// Casts a player that is in another process, which must open a space of the same name.
    ///
    /// That name is all that tells casts apart on the wire, so this space will admit only one
    /// player for each role, and will not open if the node has another space of its name.
    pub fn cast_remote<N: RoleName<P>>(self, _role: N, remote: Remote) -> Self
    where
        P: Networked,
    {
        self.cast_port(<N::Role>::INDEX, Arc::new(RemotePlayer { remote, codec: Codec::of::<P>() }))
    }
}

pub(super) struct RemotePlayer {
    remote: Remote,
    pub codec: Codec,
}

impl RemotePlayer {
    pub(super) fn behind(port: &dyn Port) -> Option<&Self> {
        (port as &dyn Any).downcast_ref()
    }

    pub(super) fn link(&self) -> &Link {
        &self.remote.link
    }

    pub(super) fn is_reached_through(&self, exchange: &Exchange) -> bool {
        std::ptr::eq(self.remote.node.exchange(), exchange)
    }
}

impl Port for RemotePlayer {
    fn peer(&self) -> Peer {
        self.remote.peer()
    }

    fn enter(&self, space: &Arc<Stage>) -> Result<(), SpaceError> {
        self.remote.node.exchange().serve(space)
    }

    fn check_room(&self) -> Result<(), Refusal> {
        self.link().check_room()
    }

    fn check_message(&self, draft: &Instance) -> Result<(), Failure> {
        let refuse = |why: &dyn Display| {
            let text = format!("{draft} was not sent to `{}`: {why}", self.peer());
            Failure::new(FailureKind::Undelivered, text)
        };
        let payload = self.codec.encode_checked(draft).map_err(|why| refuse(&why))?;
        match entry(draft, payload, Stamp::LONGEST).len() {
            ..=LARGEST_ENTRY => Ok(()),
            size => {
                Err(refuse(&format!("it is {size} bytes, and a datagram holds {LARGEST_ENTRY}")))
            }
        }
    }

    fn deliver(&self, instance: &Arc<Instance>) {
        // The inputs are no message of the wire format: each process gives them to its own players.
        if instance.schema().sender.is_none() {
            return;
        }
        let payload = match self.codec.encode(instance) {
            Ok(payload) => payload,
            Err(why) => return self.link().give_up(instance, &why.to_string()),
        };
        let stamp = self.link().next_stamp();
        let json = entry(instance, payload, stamp);
        self.link().send(Outgoing { number: stamp.number, json, instance: instance.clone() });
        self.remote.node.exchange().stir.notify_one();
    }

    /// The other process has a space of its own, which tells it.
    fn notify(&self, _: News) {}
}

fn entry(instance: &Instance, payload: Payload, stamp: Stamp) -> Vec<u8> {
    let meta = Meta { system: instance.cast.space.name.as_str().into(), stamp: Some(stamp) };
    Entry::Message(Message { schema: instance.schema().name.into(), payload, meta }).to_json()
}

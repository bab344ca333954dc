//! A [`Peer`] for an address, since plans and reports name everyone by one.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;

use crate::Peer;
use crate::mail::cell::{Cell, Identity};
use crate::mail::letter::Opener;
use crate::runtime::mind::Mind;
use crate::runtime::program::Program;
use crate::runtime::world::World;

/// It accepts no mail and is in no registry, so it takes no name and holds up no shutdown.
pub(super) fn stand_in(world: &Arc<World>, address: SocketAddr) -> Peer {
    let name = Some(format!("udp://{address}").into());
    let identity = Identity { world: world.clone(), name, id: u64::MAX, slot: u32::MAX };
    Peer(Some(Cell::<Elsewhere>::new(identity)))
}

/// The type of an agent that is never here.
enum Elsewhere {}

impl Program for Elsewhere {
    const NAME: &'static str = "Elsewhere";

    type Inbox = Infallible;
    type Change = Infallible;

    fn mind(&self) -> &Mind<Self> {
        match *self {}
    }

    fn mind_mut(&mut self) -> &mut Mind<Self> {
        match *self {}
    }

    fn open<O: Opener<Self>>(inbox: Infallible, _: O) -> O::Output {
        match inbox {}
    }
}

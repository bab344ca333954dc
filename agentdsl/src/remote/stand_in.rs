//! A [`Peer`] for an address, since plans and reports name everyone by one.

use std::convert::Infallible;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

use crate::Peer;
use crate::mail::abroad::Abroad;
use crate::mail::cell::Cell;
use crate::mail::identity::Identity;
use crate::mail::letter::Opener;
use crate::runtime::mind::Mind;
use crate::runtime::program::Program;
use crate::runtime::world::World;

/// It is in no registry, so it takes no name and holds up no shutdown.
///
/// Its id follows from the network and the address, which makes all stand-ins for one agent equal
/// with no table that a stranger could fill. The top bit keeps it apart from local ids.
pub(super) fn stand_in(
    world: &Arc<World>,
    network: u64,
    address: &str,
    abroad: Option<Abroad>,
) -> Peer {
    static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    Peer(Some(Cell::<Elsewhere>::new(Identity {
        world: world.clone(),
        name: Some(address.into()),
        id: KEY.hash_one((network, address)) | 1 << 63,
        slot: u32::MAX,
        abroad: abroad.map(Box::new),
    })))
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

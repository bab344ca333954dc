//! One player for each role. Each cast enacts a protocol apart from all others.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::instance::Instance;
use super::schema::Schema;
use super::space::SpaceError;
use super::stage::Stage;
use crate::belief::columns::hasher;
use crate::mail::error::Refusal;
use crate::{Failure, Peer};

/// Whoever plays a role, wherever they are.
pub(crate) trait Port: Any + Send + Sync {
    fn peer(&self) -> Peer;

    /// Asked, under the space's lock, before the player is seated. The space may still not open.
    fn enter(&self, _space: &Arc<Stage>) -> Result<(), SpaceError> {
        Ok(())
    }

    /// Asked before a message is recorded as sent, since sending cannot be undone.
    fn check_room(&self) -> Result<(), Refusal>;

    /// Asked at the same moment. If the message has to be packed for the way, which may fail, this
    /// does so, and gives what sends it in place of `deliver`.
    fn pack(&self, _draft: &Instance) -> Result<Option<Packed<'_>>, Failure> {
        Ok(None)
    }

    fn deliver(&self, instance: &Arc<Instance>);

    fn notify(&self, news: News);
}

pub(crate) type Packed<'a> = Box<dyn FnOnce(&Arc<Instance>) + 'a>;

/// What a space tells a player.
#[derive(Clone)]
pub(crate) enum News {
    Joined(Arc<Stage>, u64),
    /// Casts that the player is in, and can open enactments with.
    Casts(Vec<Arc<Cast>>),
    /// The player with this number has gone.
    Left(Arc<Stage>, u64),
    Ready(Arc<Stage>),
    Failed(Arc<Stage>),
}

#[derive(Clone)]
pub(crate) struct Player {
    /// Unique in its space.
    pub number: u64,
    pub port: Arc<dyn Port>,
}

pub(crate) struct Cast {
    pub space: Arc<Stage>,
    pub players: Box<[Player]>,
    pub hash: u64,
}

impl Cast {
    pub(crate) fn new(space: Arc<Stage>, players: Box<[Player]>) -> Arc<Self> {
        let mut hasher = hasher();
        space.serial.hash(&mut hasher);
        players.iter().for_each(|player| player.number.hash(&mut hasher));
        Arc::new(Self { space, players, hash: hasher.finish() })
    }

    pub(crate) fn schema(&self) -> &'static Schema {
        self.space.schema
    }

    pub(crate) fn has(&self, peer: &Peer) -> bool {
        self.players.iter().any(|player| player.port.peer() == *peer)
    }
}

impl PartialEq for Cast {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let same_players =
            || self.players.iter().zip(&other.players).all(|(a, b)| a.number == b.number);
        std::ptr::eq(self, other) || (Arc::ptr_eq(&self.space, &other.space) && same_players())
    }
}

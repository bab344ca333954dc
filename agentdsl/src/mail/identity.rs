//! Who an agent is, and where, whatever its type.

use std::sync::Arc;

use super::abroad::Abroad;
use crate::runtime::flood;
use crate::runtime::world::World;

#[derive(Clone)]
pub(crate) struct Identity {
    pub world: Arc<World>,
    pub name: Option<Box<str>>,
    /// Counts up from 1 in the order of spawning.
    pub id: u64,
    /// Its place in the world's registry.
    pub slot: u32,
    #[cfg(feature = "remote")]
    pub abroad: Option<Box<Abroad>>,
}

impl Identity {
    /// The way to the agent, if it is in another process.
    #[inline]
    pub(crate) fn abroad(&self) -> Option<&Abroad> {
        cfg_select! {
            feature = "remote" => self.abroad.as_deref(),
            _ => None,
        }
    }

    /// The agent's unread mail has doubled.
    #[inline(never)]
    pub(super) fn note_growth(&self, queued: usize) {
        // A plan that keeps sending may be keeping its recipient from a free core.
        self.world.driver.share_work();
        flood::note(self, queued);
    }

    /// A copy for another cell of the same agent, which must be abroad.
    pub(crate) fn of_stand_in(&self) -> Option<Self> {
        self.abroad().map(|_| self.clone())
    }
}

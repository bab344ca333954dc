//! What a transport implements, and what it is given. Only a transport's author needs this.
//!
//! A transport names things and moves [`Frame`]s, in order. Its [`Exchange`] does the rest: types,
//! asks, refusals, back-pressure and reports.

use std::sync::Arc;

pub use super::catalogue::MESSAGE;
pub use super::exchange::{Exchange, Limits, Listing};
pub use super::frame::{Enactment, Frame, Verb};
pub use super::handled::{Fate, Handled};
pub use super::ticket::Ticket;
use crate::Peer;

/// How one network names agents.
pub trait Transport: Send + Sync + 'static {
    /// The address by which others reach a local agent, or ordinary code, if it has one.
    fn address_of(&self, exchange: &Exchange, local: &Peer) -> Option<String>;

    /// The agent of this system that has this address.
    fn agent_at(&self, exchange: &Exchange, address: &str) -> Option<Peer>;

    /// The way to an address, whether or not an agent is there. It does no I/O.
    ///
    /// # Errors
    /// Why it is no address on this network.
    fn link(&self, exchange: &Exchange, address: &str) -> Result<Arc<dyn Link>, String>;

    /// A local agent has begun or ceased to offer a service. It must not call the exchange's
    /// `list` or `unlist` from here.
    fn note_listing(&self, _listing: Listing, _listed: bool) {}
}

/// The way to one remote address.
pub trait Link: std::any::Any + Send + Sync {
    /// The address, in the one spelling that every process gives it.
    fn address(&self) -> &str;

    /// Whether a limit of the link's own has been reached.
    fn is_full(&self) -> bool {
        false
    }

    /// False if a frame's [`Enactment::cast`] does not travel, so that a space has only one cast.
    fn names_casts(&self) -> bool {
        true
    }

    /// Asked before a frame is sent, so that its sender gets it back.
    ///
    /// # Errors
    /// Why it cannot be carried.
    fn check(&self, _frame: &Frame, _sender: &Peer) -> Result<(), String> {
        Ok(())
    }

    /// Queues a frame that has passed `check`, without blocking. It runs in the sender's plan.
    fn send(&self, frame: Frame, ticket: Ticket);
}

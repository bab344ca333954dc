//! Agents in other processes, whatever carries their mail.
//!
//! The node of each transport dereferences to a [`Network`], which gives ordinary addresses for
//! remote agents. Only what an agent marks `#[remote]` can be reached through one. The manual's
//! `docs/deployment.md` has the guarantees and the wire format.

mod address;
mod answering;
mod asking;
mod call;
mod catalogue;
pub(crate) mod codec;
mod exchange;
mod frame;
mod handled;
mod inbound;
mod network;
mod outlet;
pub(crate) mod roles;
mod stand_in;
mod ticket;
pub mod transport;

pub use self::catalogue::Reachable;
pub use self::codec::Networked;
pub use self::network::{AddressError, Network, Remote};

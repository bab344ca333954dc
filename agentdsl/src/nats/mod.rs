//! Agents in many processes, which reach each other through NATS.
//!
//! Each process makes one [`Node`], with a name of its own, and its agents are then `node/agent` to
//! the others. Mail is stored by JetStream until it has been handled. The manual's `docs/nats.md`
//! has the guarantees, the limits and the wire format.

mod address;
mod bulletin;
mod claim;
mod config;
mod dial;
mod direct;
mod error;
mod herald;
mod ledger;
mod line;
mod mailbox;
mod node;
mod outbox;
mod parcel;
mod roll;
mod roster;
mod service;
mod shift;
mod station;
mod store;
mod subjects;
mod transport;

pub use self::config::Config;
pub use self::error::Error;
pub use self::node::Node;

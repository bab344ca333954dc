//! Protocol roles played across processes, in the wire format of the Python `bspl` adapter.
//!
//! Each process binds a [`Node`] and opens a space of the same name. In it, it casts its own agents
//! as usual, and the other players with [`cast_remote`](crate::Casting::cast_remote).
//!
//! Two nodes acknowledge each other's messages, and resend those that are lost. Python acknowledges
//! nothing, so it is sent each message a few times. Nothing is encrypted, and a player is known only
//! by its address: use this on a network that you trust.

mod codec;
mod config;
mod inbound;
mod link;
mod node;
mod outbox;
mod pump;
mod remote;
mod seen;
mod stand_in;
mod wire;

pub use self::codec::Networked;
pub use self::config::Config;
pub use self::node::Node;
pub use self::remote::Remote;

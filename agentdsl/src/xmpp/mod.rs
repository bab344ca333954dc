//! Agents on an XMPP server, where they meet SPADE's agents and each other.
//!
//! Each agent logs in to an [`Account`] of its own through its system's [`Node`], and its JID is
//! then its address. The manual's `docs/xmpp.md` has the guarantees, the limits and the wire format.

mod account;
mod agentspeak;
mod config;
mod events;
mod lines;
mod login;
mod node;
mod pump;
mod roster;
mod session;
mod stanza;
mod stream;
mod xml;

pub use self::account::Account;
pub use self::agentspeak::Atom;
pub use self::config::Config;
pub use self::events::{Connection, Presence, Show, Status, Subscription};
pub use self::login::{LoginError, Step};
pub use self::node::Node;
pub use self::roster::Contact;
pub use self::session::Session;

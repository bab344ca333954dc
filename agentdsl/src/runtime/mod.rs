//! Runs one agent, and keeps what the agents of one world share.
//!
//! Nothing here knows which executor is in use: that is behind [`world::Driver`].

pub(crate) mod baton;
pub(crate) mod defer;
pub(crate) mod directory;
pub(crate) mod exposure;
pub(crate) mod flood;
mod intentions;
pub(crate) mod mind;
pub(crate) mod plan;
pub(crate) mod program;
mod registry;
pub(crate) mod running;
pub(crate) mod spawn;
pub(crate) mod turn;
pub(crate) mod turnstile;
pub(crate) mod world;

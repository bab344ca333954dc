//! Multi-agent systems in Rust, checked while compiling.
//!
//! - [`agent!`] declares an agent, with beliefs, goals and plans. It has the methods of [`Agent`],
//!   and others reach it through an [`Addr`].
//! - [`behaviour!`] declares state machines, timed behaviours and behaviour trees.
//! - [`protocol!`] declares BSPL protocols, which agents enact in a [`Space`].
//!
//! `System` runs agents on Tokio, and [`Sim`] runs the same agents on one thread and virtual time.
//! [`trace`] says what they did and why, and a [`Search`] looks for a run that goes wrong. Each
//! macro's page has a whole program, and the repository's `docs` folder has the manual.
#![cfg_attr(docsrs, feature(doc_cfg))]

mod agent;
mod behaviour;
mod belief;
mod combine;
#[cfg(any(feature = "remote", feature = "vesna"))]
mod complaints;
mod config;
mod diagram;
mod driver;
mod failure;
mod goal;
#[cfg(feature = "http")]
pub mod http;
#[cfg(feature = "inspector")]
pub mod inspector;
#[cfg(any(feature = "http", feature = "inspector"))]
mod loopback;
mod macros;
mod mail;
mod message;
#[cfg(feature = "nats")]
pub mod nats;
mod protocol;
pub mod protocols;
#[cfg(feature = "rdf")]
pub mod rdf;
#[cfg(feature = "remote")]
pub mod remote;
mod report;
mod runtime;
mod show;
#[cfg(feature = "inspector")]
mod snapshot;
mod sync;
mod time;
pub mod trace;
#[cfg(feature = "udp")]
pub mod udp;
#[cfg(feature = "vesna")]
pub mod vesna;
#[cfg(feature = "xmpp")]
pub mod xmpp;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

/// The random number generator that [`Agent::rng`] gives.
pub use fastrand::Rng;

pub use self::agent::Agent;
pub use self::behaviour::status::{BehaviourView, NodeStatus, NodeView};
pub use self::behaviour::{Behaviour, BehaviourHandle};
pub use self::belief::{Believes, Reveals, Shares, Stores};
pub use self::combine::{Either, either, join, join_all, race};
pub use self::config::Config;
pub use self::diagram::Diagram;
pub use self::driver::peek::Peek;
pub use self::driver::search::{Counterexample, Search};
pub use self::driver::sim::{Sim, SimError};
#[cfg(feature = "tokio")]
pub use self::driver::system::System;
pub use self::failure::{Failure, FailureKind, GoalFrame};
pub use self::goal::control::{GoalHandle, GoalStatus};
pub use self::goal::depth::Pursuit;
pub use self::goal::{Offers, Pursues};
pub use self::mail::address::Addr;
pub use self::mail::error::SendError;
pub use self::mail::handle::{Handle, Joined};
pub use self::mail::letter::Accepts;
pub use self::mail::peer::{Ended, Exit, Peer};
pub use self::mail::recipient::Recipient;
pub use self::mail::reply::{Ask, Responder};
pub use self::mail::reserved::Reserved;
pub use self::message::{Message, Template};
pub use self::protocol::faults::Faults;
pub use self::protocol::space::{Casting, Space, SpaceError};
pub use self::protocol::typed::{Complete, Form, Inputs, Plays, Protocol, Role, RoleName, Sends};
pub use self::report::Report;
pub use self::runtime::directory::Provider;
pub use self::runtime::spawn::{Restarting, SpawnError, Spawnable};
pub use self::time::{Elapsed, Sleep, Timeout, Within, hours, millis, minutes, secs};

/// What most programs need: `use agentdsl::prelude::*;`.
pub mod prelude {
    pub use std::time::Duration;

    #[cfg(feature = "tokio")]
    pub use crate::System;
    pub use crate::{
        Addr, Agent, Either, Failure, FailureKind, Handle, Peer, Recipient, Sim, Space, Within,
        agent, behaviour, either, hours, join, join_all, millis, minutes, protocol, race, secs,
    };
}

//! Programs as users write them. They share one binary, because linking is the slow part.

mod allocation;
mod behaviours;
mod beliefs;
mod corners;
mod diagnostics;
mod embedding;
mod failures;
mod fsm;
mod goals;
mod intentions;
mod jason;
mod libraries;
mod lifecycle;
#[cfg(feature = "remote")]
mod lines;
mod mail;
#[cfg(feature = "nats")]
mod nats;
mod package;
mod parallel;
mod preemption;
mod protocols;
#[cfg(feature = "remote")]
mod remote;
mod rules;
mod society;
mod spade;
mod trees;
#[cfg(feature = "udp")]
mod udp;
mod world;

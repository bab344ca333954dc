//! Programs as users write them. They share one binary, because linking is the slow part.

mod allocation;
mod behaviours;
mod beliefs;
mod causes;
mod corners;
mod diagrams;
mod embedding;
mod failures;
mod fsm;
mod goals;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "inspector")]
mod inspector;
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
#[cfg(feature = "rdf")]
mod rdf;
#[cfg(feature = "remote")]
mod remote;
mod rules;
mod search;
mod society;
mod spade;
mod trace;
mod trees;
#[cfg(feature = "udp")]
mod udp;
#[cfg(feature = "vesna")]
mod vesna;
mod world;
#[cfg(feature = "xmpp")]
mod xmpp;

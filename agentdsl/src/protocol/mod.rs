//! Protocols at run time: what each role knows, what it may send, and who plays it.
//!
//! The store works on a constant [`schema`] and untyped values, so it is compiled once for all
//! protocols. [`typed`] is the thin layer that generated code puts on top.

pub(crate) mod cast;
mod enactments;
pub(crate) mod faults;
mod history;
pub(crate) mod instance;
pub(crate) mod listeners;
mod prospects;
pub(crate) mod roles;
pub(crate) mod schema;
#[cfg(feature = "inspector")]
pub(crate) mod snapshot;
pub(crate) mod space;
pub(crate) mod stage;
mod steps;
mod store;
mod tombstones;
pub(crate) mod typed;
pub(crate) mod variables;
pub(crate) mod visit;

//! Roles across processes, on loopback.

mod bad_datagrams;
mod delivery;
mod market;
mod python;
mod relay;
mod rig;
mod spaces;
mod values;

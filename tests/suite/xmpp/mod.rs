//! Agents on a real Prosody, with each other and with real SPADE agents.

mod bad_stanzas;
mod login;
mod mail;
mod presence;
mod prosody;
mod relay;
mod resumption;
mod rig;
mod spade;

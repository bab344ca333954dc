//! Nodes on a real `nats-server`, which each test starts for itself.

mod delivery;
mod directory;
mod logins;
mod mail;
mod market;
mod outages;
mod rig;
mod server;
mod services;

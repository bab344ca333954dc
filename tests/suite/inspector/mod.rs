//! The inspector: its server through a plain socket, and its page in headless Chromium.

mod access;
mod agents;
mod browser;
mod client;
mod pages;
mod simulation;
mod snapshots;

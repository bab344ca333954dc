//! Bodies, maps and navigation.

mod consistency;
mod geometry;
mod godot;
mod journeys;
mod link;
mod minds;
mod office;
mod relations;
mod rig;
mod routes;
mod tables;
mod walks;
mod wire;

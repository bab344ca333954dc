//! Bodies in a game engine, in the protocol of VEsNA, and finding the way with them.
//!
//! A body is an agent: a [`RemoteBody`] in an engine, a [`SimulatedBody`], or one of your own that
//! includes [`Motor`]. Its mind holds it as a [`Body`], and includes [`Embodied`] to perceive
//! through it, or [`Navigation`] to cross a [`Map`] as well.
//!
//! ```
//! use agentdsl::prelude::*;
//! use agentdsl::vesna::{Map, Navigation, SimulatedBody};
//!
//! agent! {
//!     struct Clerk;
//!     include Navigation;
//!
//!     start => {
//!         !go_to("cup");
//!         self.body.grab("cup").await?;
//!     }
//! }
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let map: Map = "relation,a,b\n ec,hall,kitchen\n ntpp,cup,kitchen".parse()?;
//!     let start = map.start_at("hall")?;
//!
//!     let mut sim = Sim::new(0);
//!     let body = sim.spawn("body", SimulatedBody::new(start.clone()))?;
//!     sim.spawn("ann", Clerk::new(start, body.clone().into()))?;
//!     sim.run()?;
//!     assert_eq!(sim.peek(&body).trail(), ["hall", "kitchen", "cup"]);
//!     Ok(())
//! }
//! ```
//!
//! The manual's `docs/bodies.md` and `docs/navigation.md` are the full reference.

mod action;
mod body;
mod embodied;
mod error;
mod map;
mod motor;
mod navigation;
mod percept;
mod remote;
mod route;
mod simulated;

/// For the data of an [`Action::Custom`], and the details of a [`Signal`].
pub use serde_json::{Value, json};

pub use self::action::{Action, Direction, Interaction, Rotation, Target, Walk};
pub use self::body::Body;
pub use self::embodied::Embodied;
pub use self::error::{BodyError, RouteError};
pub use self::map::{Fact, Map, MapError, Relation, Start};
pub use self::motor::Motor;
pub use self::navigation::Navigation;
pub use self::percept::{Percept, Signal};
pub use self::remote::{Address, AddressError, RemoteBody};
pub use self::simulated::SimulatedBody;

/// What the plan libraries use, once they are in the user's crate. It is not public API.
#[doc(hidden)]
pub mod __private {
    pub use super::body::{Attach, Sensation, Settle};
    pub use super::motor::MotorState;
    pub use super::navigation::Journey;
    pub use super::route::{Atlas, Link};
}

//! What agents do and why, as one stream of [`Event`]s.
//!
//! The stream goes to `tracing`, at the level `TRACE` and the target `agentdsl::trace`, and to each
//! closure given to a driver's `listen`. A [`Sim`](crate::Sim) can keep it as a [`Trace`], which
//! the patterns here search. While nobody listens, no event is made.
//!
//! ```
//! use agentdsl::prelude::*;
//! use agentdsl::trace;
//!
//! agent! {
//!     struct Lamp;
//!     belief lit;
//!     on pressed: bool if pressed => { +lit; }
//! }
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let mut sim = Sim::new(0);
//!     sim.record();
//!     sim.spawn("lamp", Lamp::new())?.send(true)?;
//!     sim.run()?;
//!     sim.trace().assert_order([trace::received::<bool>(), trace::believed::<lamp::belief::Lit>()]);
//!     Ok(())
//! }
//! ```

pub(crate) mod context;
mod event;
pub(crate) mod hooks;
mod listeners;
mod log;
mod pattern;
pub(crate) mod span;
mod text;

pub use self::event::{Ending, Event, EventId, Manner, Rejection, Shown, Step, What};
pub(crate) use self::listeners::Listeners;
pub use self::listeners::Listening;
pub use self::log::Trace;
pub use self::pattern::{
    Pattern, achieved, adopted, believed, emitted, entered, failed, forgot, matching, no_plan,
    observed, received, sent,
};

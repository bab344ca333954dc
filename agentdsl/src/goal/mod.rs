//! Goals: choosing plans, recovering from failure, and control from other intentions.

pub(crate) mod control;
pub(crate) mod course;
pub(crate) mod depth;
mod frame;
pub(crate) mod maintain;
pub(crate) mod pursuit;
#[cfg(feature = "inspector")]
pub(crate) mod snapshot;

use std::future::Future;

use self::course::{Choice, Step};
use crate::failure::Outcome;
use crate::runtime::baton::Baton;
use crate::runtime::program::Program;

/// `G` is one of the agent's goals.
#[diagnostic::on_unimplemented(message = "`{G}` is not a goal of agent `{Self}`")]
pub trait Pursues<G: Clone + Send + 'static>: Program {
    /// The goal's result.
    type Output: Send + 'static;

    #[doc(hidden)]
    const GOAL: Declared;

    #[doc(hidden)]
    fn show(goal: &G) -> &dyn std::fmt::Debug;

    #[doc(hidden)]
    fn requires(&self, _goal: &G) -> bool {
        true
    }

    #[doc(hidden)]
    fn ensures(&self, _goal: &G) -> bool {
        true
    }

    /// The result, if the goal's `until` holds.
    #[doc(hidden)]
    fn reached(&self, _goal: &G) -> Option<Self::Output> {
        None
    }

    /// Runs the first plan that applies and that `choice` allows.
    #[doc(hidden)]
    fn attempt(
        baton: &mut Baton<Self>,
        goal: G,
        choice: &mut Choice,
    ) -> impl Future<Output = Outcome<Step<G, Self::Output>>> + Send;
}

/// `G` is one of the agent's `pub` goals.
#[diagnostic::on_unimplemented(
    message = "`{G}` is not a `pub` goal of agent `{Self}`",
    label = "others cannot request this",
    note = "declare it as `pub goal`"
)]
pub trait Offers<G> {}

/// A goal none of whose plans can wait.
pub trait AtOnce<G: Clone + Send + 'static>: Pursues<G> {
    /// [`Pursues::attempt`] as a plain call.
    fn attempt_now(&mut self, goal: G, choice: &mut Choice) -> Outcome<Step<G, Self::Output>>;
}

/// What a goal's declaration and plans say about it.
#[derive(Clone, Copy, Debug)]
#[allow(clippy::struct_excessive_bools, reason = "each is a separate option")]
pub struct Declared {
    /// Its name.
    pub name: &'static str,
    /// It can wait.
    pub waits: bool,
    /// It has an `until`.
    pub until: bool,
    /// It has an `ensures`.
    pub ensures: bool,
    /// It has a `-!` plan.
    pub recovers: bool,
    /// `#[backtrack]`.
    pub backtrack: bool,
    /// `#[exclusive]`.
    pub exclusive: bool,
}

//! Beliefs: how facts are stored, found, changed and derived.
//!
//! A change happens in two steps. First rows are added or marked as dying, and rules see both the
//! old and the new state. Then a commit makes the change final and raises its events.

pub(crate) mod argument;
pub(crate) mod columns;
pub(crate) mod demand;
pub(crate) mod facts;
mod index;
pub(crate) mod relation;
pub(crate) mod rules;
pub(crate) mod single;
pub(crate) mod told;
pub(crate) mod watch;

use crate::Peer;
use crate::runtime::program::Program;

/// The agent has a belief or a rule whose facts are `B`s.
#[diagnostic::on_unimplemented(message = "`{B}` is not a belief or a rule of agent `{Self}`")]
pub trait Believes<B>: Program {
    #[doc(hidden)]
    fn all_facts(&self) -> Vec<B>;

    #[doc(hidden)]
    fn has_fact(&self, fact: &B) -> bool;
}

/// The agent has a belief, not a rule, whose facts are `B`s.
#[diagnostic::on_unimplemented(
    message = "`{B}` is not a belief that agent `{Self}` can be given",
    note = "what a rule derives cannot be set: change the beliefs that it follows from"
)]
pub trait Stores<B>: Believes<B> {
    /// Adds a fact that the agent starts with.
    #[doc(hidden)]
    fn preload(&mut self, fact: B);

    #[doc(hidden)]
    fn replace_all(&mut self, facts: impl Iterator<Item = B>);
}

/// The agent has a `pub` belief or rule whose facts are `B`s.
#[diagnostic::on_unimplemented(
    message = "`{B}` is not a `pub` belief or rule of agent `{Self}`",
    label = "others cannot ask for this",
    note = "declare it as `pub belief` or `pub rule`"
)]
pub trait Reveals<B> {}

/// The agent has a `pub` belief whose facts are `B`s.
#[diagnostic::on_unimplemented(
    message = "`{B}` is not a `pub` belief of agent `{Self}`",
    label = "others cannot tell or untell this",
    note = "declare it as `pub belief`"
)]
pub trait Shares<B>: Program {
    #[doc(hidden)]
    fn show(fact: &B) -> &dyn std::fmt::Debug;

    #[doc(hidden)]
    fn told(&mut self, fact: B, from: Peer);

    #[doc(hidden)]
    fn untold(&mut self, fact: B, from: Peer);
}

/// With one `impl` or none, rustc settles on a type before it has seen the argument, and its error
/// then names the wrong one. These two, which nobody can make, keep the question open.
enum Decoy<const N: u8> {}

macro_rules! decoys {
    ($($n:literal)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<A: Program> Shares<Decoy<$n>> for A {
            fn show(fact: &Decoy<$n>) -> &dyn std::fmt::Debug {
                match *fact {}
            }

            fn told(&mut self, fact: Decoy<$n>, _: Peer) {
                match fact {}
            }

            fn untold(&mut self, fact: Decoy<$n>, _: Peer) {
                match fact {}
            }
        }

        #[diagnostic::do_not_recommend]
        impl<A: Program> crate::Offers<Decoy<$n>> for A {}
    )*};
}

decoys!(0 1);

//! What `agent!` generates for the runtime to call.

use super::mind::Mind;
use super::plan::{Chosen, Plan};
use crate::Peer;
use crate::mail::error::Refusal;
use crate::mail::letter::Opener;
use crate::mail::port::Lookup;
use crate::protocol::listeners::Listeners;

/// The generated half of an agent.
pub trait Program: Sized + Send + 'static {
    /// The agent type's name.
    const NAME: &'static str;
    /// Whether it is `#[preemptive]`.
    const PREEMPTIVE: bool = false;
    /// How many groups of `start` plans there are: the agent's own, and one for each library.
    const STARTS: u8 = 0;
    /// Likewise for `stop`.
    const STOPS: u8 = 0;

    /// One variant for each type of message.
    type Inbox: Send + 'static;
    /// One variant for each belief change that has a plan.
    type Change: Clone + Send + 'static;

    /// The runtime's part of the state.
    fn mind(&self) -> &Mind<Self>;

    /// The runtime's part of the state.
    fn mind_mut(&mut self) -> &mut Mind<Self>;

    /// Hands the letter inside `inbox` to `opener`, with its type.
    fn open<O: Opener<Self>>(inbox: Self::Inbox, opener: O) -> O::Output;

    /// Offers each type of message that the agent accepts.
    fn offer_ports(_lookup: &mut Lookup<'_, Self>) {}

    /// Registers its plans for what happens in its protocols.
    fn listen(_listeners: &mut Listeners<Self>) {}

    /// Raises the events for the initial beliefs, and adopts the maintained goals.
    fn wake_up(&mut self) {}

    /// Lists the facts that it keeps.
    #[cfg(feature = "inspector")]
    fn show_beliefs(&self, _into: &mut crate::snapshot::Beliefs) {}

    /// Runs the first applicable plan for `event`, or returns it if it can wait.
    fn react(&mut self, _event: Event<Self::Change>) -> Chosen<(), ()> {
        Chosen::Nothing(())
    }
}

/// Something that happened inside an agent.
#[derive(Clone, Debug)]
pub enum Event<C> {
    /// Time for this group of `start` plans.
    Start(u8),
    /// Time for this group of `stop` plans.
    Stop(u8),
    /// A belief was added or removed.
    Belief(C),
}

/// Work for an agent that is not one of its own message types, such as a `tell`.
pub(crate) trait Errand<A>: Send {
    fn run(self: Box<Self>, agent: &mut A) -> Option<Plan>;

    /// `recipient` will never run it, which someone has to hear.
    fn refuse(self: Box<Self>, recipient: &Peer, why: Refusal);
}

//! Mail that is of no use once its recipient ends, so that nobody need hear if it goes unread.

use std::sync::Arc;

use super::envelope::Envelope;
use super::error::Refusal;
use super::letter::{self, Accepts, Letter};
use super::port::Muted;
use crate::runtime::plan::Plan;
use crate::runtime::program::Errand;
use crate::{Addr, Peer, Recipient};

struct Lapsing<T>(T);

impl<M: Send + 'static> Recipient<M> {
    /// For a stream of news, whose sender cannot know when the agent will stop.
    pub(crate) fn lapsing<A: Accepts<M, Reply = ()>>(agent: Addr<A>) -> Self {
        Self(Arc::new(Muted(agent.0, |letter| Envelope::Errand(Box::new(Lapsing(letter))))))
    }
}

impl<A: Accepts<M, Reply = ()>, M: Send + 'static> Errand<A> for Lapsing<Letter<M, ()>> {
    fn run(self: Box<Self>, agent: &mut A) -> Option<Plan> {
        letter::deliver(agent, self.0, drop)
    }

    fn refuse(self: Box<Self>, _: &Peer, _: Refusal) {}
}

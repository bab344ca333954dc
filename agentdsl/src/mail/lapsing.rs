//! Mail that is of no use once its recipient ends, so that nobody need hear if it goes unread.

use std::sync::Arc;

use super::cell::{AnyCell, Cell, Envelope, Identity, Limit};
use super::error::Refusal;
use super::letter::{self, Accepts, Letter};
use super::recipient::{Port, Refused};
use super::reply::Responder;
use crate::runtime::plan::Plan;
use crate::runtime::program::Errand;
use crate::{Addr, Peer, Recipient};

struct Lapsing<T>(T);

impl<M: Send + 'static> Recipient<M> {
    /// For a stream of news, whose sender cannot know when the agent will stop.
    pub(crate) fn lapsing<A: Accepts<M, Reply = ()>>(agent: Addr<A>) -> Self {
        Self(Arc::new(Lapsing(agent.0)))
    }
}

impl<A: Accepts<M, Reply = ()>, M: Send + 'static> Port<M, ()> for Lapsing<Arc<Cell<A>>> {
    fn post(
        &self,
        message: M,
        responder: Option<Responder<()>>,
        limit: Limit,
    ) -> Result<(), Refused<M, ()>> {
        let from = letter::sender::<A, M>();
        self.0.post((message, responder), limit, |(message, responder)| {
            Envelope::Errand(Box::new(Lapsing(Letter { message, from, responder })))
        })
    }

    fn cell(self: Arc<Self>) -> Arc<dyn AnyCell> {
        self.0.clone()
    }

    fn identity(&self) -> &Identity {
        &self.0.identity
    }

    fn name(&self) -> &str {
        AnyCell::name(&*self.0)
    }
}

impl<A: Accepts<M, Reply = ()>, M: Send + 'static> Errand<A> for Lapsing<Letter<M, ()>> {
    fn run(self: Box<Self>, agent: &mut A) -> Option<Plan> {
        letter::deliver(agent, self.0, drop)
    }

    fn refuse(self: Box<Self>, _: &Peer, _: Refusal) {}
}

//! An agent type's `#[endpoint]`s, without their types.

use std::any::TypeId;
use std::marker::PhantomData;
use std::pin::Pin;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::body::{Body, Kind};
use super::hosted::Hosted;
use super::problem::Problem;
#[cfg(feature = "rdf")]
use crate::rdf::Graph;
use crate::runtime::exposure::{MessageVisitor, VisitEndpoints};
use crate::show::{TypeName, opaque_debug};
use crate::{Accepts, Agent};

/// An agent that can be a template: the message of each `#[endpoint]` is `Deserialize`, and its
/// reply is `Serialize`.
pub trait Endpoints: Agent + VisitEndpoints<Table<Self>> {}

impl<A: Agent + VisitEndpoints<Table<A>>> Endpoints for A {}

pub(super) struct Endpoint {
    pub capability: &'static str,
    pub message: TypeName,
    pub kind: Kind,
    pub post: fn(&Hosted, Kind, Body<'_>) -> Result<Posted, Problem>,
}

/// The message is in the agent's mailbox.
pub(super) enum Posted {
    /// Its plans have no reply, so nobody waits for them.
    Queued,
    Asked(Pin<Box<dyn Future<Output = Result<Answer, Problem>> + Send>>),
}

pub(super) enum Answer {
    Json(Vec<u8>),
    #[cfg(feature = "rdf")]
    Graph(Graph),
}

/// Collects the endpoints of `A`.
pub struct Table<A>(Vec<Endpoint>, PhantomData<A>);

pub(super) fn of<A: Endpoints>() -> Vec<Endpoint> {
    let mut table = Table::<A>(Vec::new(), PhantomData);
    A::visit(&mut table);
    table.0
}

impl<A, M> MessageVisitor<A, M> for Table<A>
where
    A: Agent + Accepts<M, Reply: Serialize>,
    M: DeserializeOwned + Send + 'static,
{
    fn message(&mut self, capability: &'static str) {
        let (message, kind) = (TypeName::of::<M>(), Kind::of::<M>());
        self.0.push(Endpoint { capability, message, kind, post: post::<A, M> });
    }
}

fn post<A, M>(agent: &Hosted, kind: Kind, body: Body<'_>) -> Result<Posted, Problem>
where
    A: Agent + Accepts<M, Reply: Serialize>,
    M: DeserializeOwned + Send + 'static,
{
    let message: M = body.decode(kind)?;
    if TypeId::of::<A::Reply>() == TypeId::of::<()>() {
        agent.reach::<A, _>(|addr| addr.send(message))?.map_err(Problem::unavailable)?;
        return Ok(Posted::Queued);
    }
    let ask = agent.reach::<A, _>(|addr| addr.ask(message))?;
    Ok(Posted::Asked(Box::pin(async { answer(&ask.await?) })))
}

fn answer<R: Serialize + 'static>(reply: &R) -> Result<Answer, Problem> {
    #[cfg(feature = "rdf")]
    if let Some(graph) = <dyn std::any::Any>::downcast_ref::<Graph>(reply) {
        return Ok(Answer::Graph(graph.clone()));
    }
    serde_json::to_vec(reply).map(Answer::Json).map_err(Problem::internal)
}

opaque_debug!(Table<A>);

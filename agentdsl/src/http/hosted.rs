//! A template, and an agent that a service has made from one.

use std::any::Any;
use std::sync::{Arc, Mutex};

use super::endpoint::{self, Endpoint, Endpoints};
use super::problem::Problem;
#[cfg(feature = "rdf")]
use crate::rdf::{Graph, Knows};
use crate::sync::lock;
use crate::{Addr, Agent, BehaviourView, Peer, SpawnError, System};

/// What a new agent is given to know.
#[cfg(feature = "rdf")]
pub(super) type Knowledge = Graph;
#[cfg(not(feature = "rdf"))]
#[derive(Default)]
pub(super) struct Knowledge {}

/// The run of each behaviour that began last, in the order in which they first ran.
type Behaviours = Arc<Mutex<Vec<BehaviourView>>>;

type Spawn =
    dyn Fn(&System, &str, &Knowledge, Behaviours) -> Result<Spawned, SpawnError> + Send + Sync;

/// The agent, and its `Addr`.
type Spawned = (Peer, Box<dyn Any + Send + Sync>);

pub(super) struct Template {
    pub iri: String,
    pub label: String,
    pub endpoints: Vec<Endpoint>,
    spawn: Box<Spawn>,
    #[cfg(feature = "rdf")]
    pub read_knowledge: fn(&Hosted) -> Result<crate::Ask<Graph>, Problem>,
}

pub(super) struct Hosted {
    pub template: Arc<Template>,
    pub peer: Peer,
    addr: Box<dyn Any + Send + Sync>,
    behaviours: Behaviours,
    /// Held while posting and while stopping, so that no message gets in behind the stop.
    door: Mutex<()>,
}

impl Template {
    pub(super) fn new<A: Endpoints>(
        iri: String,
        label: String,
        make: impl Fn() -> A + Send + Sync + 'static,
    ) -> Self {
        let spawn = move |system: &System, id: &str, _knowledge: &Knowledge, seen: Behaviours| {
            let mut agent = make();
            #[cfg(feature = "rdf")]
            agent.learn(_knowledge);
            agent.mind_mut().more().subscribers.observer =
                Some(Box::new(move |view| note(&seen, view)));
            let addr = system.spawn(id, agent)?;
            Ok((addr.peer(), Box::new(addr) as _))
        };
        Self {
            iri,
            label,
            endpoints: endpoint::of::<A>(),
            spawn: Box::new(spawn),
            #[cfg(feature = "rdf")]
            read_knowledge: read_knowledge::<A>,
        }
    }

    pub(super) fn spawn(
        self: Arc<Self>,
        system: &System,
        id: &str,
        knowledge: &Knowledge,
    ) -> Result<Hosted, SpawnError> {
        let behaviours = Behaviours::default();
        let (peer, addr) = (self.spawn)(system, id, knowledge, behaviours.clone())?;
        Ok(Hosted { template: self, peer, addr, behaviours, door: Mutex::default() })
    }
}

fn note(seen: &Behaviours, view: &BehaviourView) {
    let mut seen = lock(seen);
    match seen.iter_mut().find(|known| known.name() == view.name()) {
        Some(known) => known.clone_from(view),
        None => seen.push(view.clone()),
    }
}

/// It queues like a message, so it sees what those before it did at once.
#[cfg(feature = "rdf")]
fn read_knowledge<A: Agent>(agent: &Hosted) -> Result<crate::Ask<Graph>, Problem> {
    agent.reach::<A, _>(|addr| {
        addr.request::<Graph, _>(|agent, responder| {
            responder.reply(agent.knowledge().clone());
            None
        })
    })
}

impl Hosted {
    pub(super) fn id(&self) -> &str {
        self.peer.name()
    }

    pub(super) fn behaviours(&self) -> Vec<BehaviourView> {
        lock(&self.behaviours).clone()
    }

    /// Posts something, unless the agent is stopping and so might never read it.
    pub(super) fn reach<A: Agent, T>(
        &self,
        post: impl FnOnce(&Addr<A>) -> T,
    ) -> Result<T, Problem> {
        let addr: &Addr<A> = self.addr.downcast_ref().expect("a template makes one type of agent");
        let _door = lock(&self.door);
        if addr.0.lock().stopping {
            return Err(Problem::unavailable(format_args!("`{}` is stopping", self.id())));
        }
        Ok(post(addr))
    }

    pub(super) fn stop(&self) {
        let _door = lock(&self.door);
        self.peer.stop();
    }
}

//! A graph that agents share.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

use super::query::Sparql;
use super::view::{Source, View};
use super::{Graph, QueryError, Term};
use crate::belief::watch;
use crate::mail::cell::{Cell, Limit};
use crate::mail::envelope::Envelope;
use crate::mail::error::Refusal;
use crate::runtime::plan::Plan;
use crate::runtime::program::{Errand, Program};
use crate::show::opaque_debug;
use crate::sync::lock;
use crate::{Agent, Peer};

/// A graph that any number of agents and threads share. Clones are the same graph.
///
/// An agent that is [`sharing`](super::Knows::sharing) it sees it in every query, and a change
/// wakes whatever waits on it in any agent. It suits what is read more often than it is written:
/// a change while a query is running copies the graph.
#[derive(Clone, Default)]
pub struct Domain(Arc<Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    graph: Graph,
    /// Those who have read it since it last changed, by number and address, which is an order
    /// that a `Sim` can repeat.
    readers: BTreeMap<(u64, usize), Weak<dyn Reader>>,
    /// How many readers there may be before those that have ended are dropped.
    prune_at: usize,
}

impl Domain {
    /// A domain that starts with these statements.
    #[must_use]
    pub fn new(graph: Graph) -> Self {
        Self(Arc::new(Mutex::new(Shared { graph, ..Shared::default() })))
    }

    /// Its statements, as they are now.
    #[must_use]
    pub fn snapshot(&self) -> Graph {
        lock(&self.0).graph.clone()
    }

    /// Adds statements, as [`Graph::merge`] does.
    pub fn learn(&self, graph: &Graph) {
        self.change(|own| own.merge(graph));
    }

    /// Replaces values, as [`Graph::revise`] does.
    pub fn revise(&self, graph: &Graph) {
        self.change(|own| own.revise(graph));
    }

    /// Removes statements, as [`Graph::subtract`] does.
    pub fn unlearn(&self, graph: &Graph) {
        self.change(|own| own.subtract(graph));
    }

    #[doc(hidden)]
    pub fn __update(&self, sparql: &Sparql, values: &[Term]) -> Result<(), QueryError> {
        let mut result = Ok(());
        self.change(|own| {
            own.update(sparql, values, &[]).map_err(|it| result = Err(it)) == Ok(true)
        });
        result
    }

    /// `edit` says whether it changed anything.
    fn change(&self, edit: impl FnOnce(&mut Graph) -> bool) {
        let mut shared = lock(&self.0);
        if edit(&mut shared.graph) {
            let readers = std::mem::take(&mut shared.readers);
            drop(shared);
            readers.values().filter_map(Weak::upgrade).for_each(Reader::notify);
        }
    }

    /// A snapshot, after which the agent hears of the next change.
    pub(super) fn watched(&self, agent: &impl Agent) -> Graph {
        watch::note_graph_read();
        let mut shared = lock(&self.0);
        if let Some(cell) = &agent.mind().cell {
            if shared.readers.len() >= shared.prune_at {
                shared.readers.retain(|_, reader| reader.strong_count() > 0);
                shared.prune_at = 2 * shared.readers.len() + 8;
            }
            let reader: Weak<Cell<_>> = Arc::downgrade(cell);
            shared.readers.insert((cell.identity.id, reader.as_ptr().addr()), reader);
        }
        shared.graph.clone()
    }
}

impl Source for Domain {
    fn view(&self) -> View {
        View(vec![self.snapshot()])
    }

    fn watched_view(&self, agent: &impl Agent) -> View {
        View(vec![self.watched(agent)])
    }
}

trait Reader: Send + Sync {
    fn notify(self: Arc<Self>);
}

impl<A: Program> Reader for Cell<A> {
    fn notify(self: Arc<Self>) {
        self.post_or_bounce(Envelope::Errand(Box::new(Changed)), Limit::Waived);
    }
}

struct Changed;

impl<A: Program> Errand<A> for Changed {
    fn run(self: Box<Self>, agent: &mut A) -> Option<Plan> {
        watch::graph_changed(agent);
        None
    }

    /// An agent that has ended waits for nothing.
    fn refuse(self: Box<Self>, _: &Peer, _: Refusal) {}
}

opaque_debug!(Domain);

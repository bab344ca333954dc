//! Each agent's own graph.

use std::sync::LazyLock;

use super::query::Sparql;
use super::view::View;
use super::{Domain, Format, Graph, QueryError, Term};
use crate::Agent;
use crate::belief::watch;
use crate::runtime::mind::Mind;

#[derive(Default)]
struct Knowledge {
    graph: Graph,
    domains: Vec<Domain>,
}

impl Knowledge {
    fn of<A: Agent>(mind: &Mind<A>) -> &Self {
        static NONE: LazyLock<Knowledge> = LazyLock::new(Knowledge::default);
        let own = mind.more.as_ref().and_then(|more| more.knowledge.as_ref()?.downcast_ref());
        own.unwrap_or(&NONE)
    }

    fn of_mut<A: Agent>(mind: &mut Mind<A>) -> &mut Self {
        let own = mind.more().knowledge.get_or_insert_with(|| Box::new(Self::default()));
        own.downcast_mut().expect("nothing else is kept there")
    }
}

/// The methods that every agent has for its graph. Each change wakes whatever waits on it.
pub trait Knows: Agent {
    /// The agent's own statements, without those of its domains.
    fn knowledge(&self) -> &Graph {
        watch::note_graph_read();
        &Knowledge::of(self.mind()).graph
    }

    /// Gives a new agent statements to start with, on top of those that it declares.
    #[must_use]
    fn knowing(mut self, graph: &Graph) -> Self {
        self.learn(graph);
        self
    }

    /// Has every query of a new agent read this domain too. Its updates change only its own graph.
    #[must_use]
    fn sharing(mut self, domain: &Domain) -> Self {
        Knowledge::of_mut(self.mind_mut()).domains.push(domain.clone());
        self
    }

    /// Adds statements, as [`Graph::merge`] does.
    fn learn(&mut self, graph: &Graph) {
        change(self, |own| own.merge(graph));
    }

    /// Replaces values, as [`Graph::revise`] does.
    fn revise(&mut self, graph: &Graph) {
        change(self, |own| own.revise(graph));
    }

    /// Removes statements, as [`Graph::subtract`] does.
    fn unlearn(&mut self, graph: &Graph) {
        change(self, |own| own.subtract(graph));
    }
}

impl<A: Agent> Knows for A {}

/// `edit` says whether it changed anything.
fn change(agent: &mut impl Agent, edit: impl FnOnce(&mut Graph) -> bool) {
    if edit(&mut Knowledge::of_mut(agent.mind_mut()).graph) {
        watch::graph_changed(agent);
    }
}

impl View {
    /// The agent's own graph, and its domains.
    pub fn of(agent: &impl Agent) -> Self {
        let domains = Knowledge::of(agent.mind()).domains.iter().map(|it| it.watched(agent));
        Self([agent.knowledge().clone()].into_iter().chain(domains).collect())
    }
}

/// An update of the agent's own graph.
///
/// # Errors
/// If it could not be evaluated.
pub fn update(agent: &mut impl Agent, sparql: &Sparql, values: &[Term]) -> Result<(), QueryError> {
    let Knowledge { graph, domains } = Knowledge::of_mut(agent.mind_mut());
    let domains: Vec<_> = domains.iter().map(Domain::snapshot).collect();
    if graph.update(sparql, values, &domains)? {
        watch::graph_changed(agent);
    }
    Ok(())
}

/// For an agent that declares `knowledge`.
#[must_use]
pub fn mind_knowing<A: Agent>(graph: &Graph) -> Mind<A> {
    let mut mind = Mind::default();
    Knowledge::of_mut(&mut mind).graph = graph.clone();
    mind
}

/// The files that an agent declares, as one graph.
#[must_use]
pub fn checked_files(files: &[&[u8]]) -> Graph {
    files.iter().fold(Graph::new(), |mut all, file| {
        all.merge(&Graph::parse(file, Format::TriG).expect("the macro has checked the file"));
        all
    })
}

/// An agent that has prefixes has an inherent constant, which hides this one.
pub trait NoPrefixes {
    /// Each name, with its IRI.
    const __PREFIXES: &'static [(&'static str, &'static str)] = &[];
}

impl<A> NoPrefixes for A {}

/// Finds an agent's prefix for a behaviour, while compiling. `otherwise` is an IRI, or the error.
#[must_use]
#[track_caller]
pub const fn prefix(
    mut declared: &[(&str, &'static str)],
    name: &str,
    otherwise: Result<&'static str, &str>,
) -> &'static str {
    while let [(candidate, iri), rest @ ..] = declared {
        if is_same(candidate.as_bytes(), name.as_bytes()) {
            return iri;
        }
        declared = rest;
    }
    match otherwise {
        Ok(iri) => iri,
        Err(message) => panic!("{}", message),
    }
}

const fn is_same(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([first, a @ ..], [other, b @ ..]) => *first == *other && is_same(a, b),
        _ => a.is_empty() && b.is_empty(),
    }
}

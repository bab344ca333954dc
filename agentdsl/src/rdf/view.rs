//! What one query sees: some graphs as one, with its Rust values, for a limited time.

use std::cell::Cell;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use spareval::{InternalQuad, QueryEvaluator, QueryableDataset};

use super::graph::Statement;
use super::store::Stored;
use super::{Graph, NamedNode, QueryError, Term};
use crate::runtime::turn;
use crate::{Agent, Config};

/// Snapshots of the graphs that a query reads.
#[derive(Debug)]
pub struct View(pub(super) Vec<Graph>);

/// What a query can be `in`.
#[diagnostic::on_unimplemented(
    message = "a query runs `in` a `Graph` or a `Domain`, not a `{Self}`"
)]
pub trait Source {
    /// It, as it is now.
    fn view(&self) -> View;

    /// The same, for a condition, which the agent has to check again after a change.
    fn watched_view(&self, _agent: &impl Agent) -> View {
        self.view()
    }
}

impl Source for Graph {
    fn view(&self) -> View {
        View(vec![self.clone()])
    }
}

macro_rules! references {
    ($($reference:ty),*) => {$(
        impl<S: Source> Source for $reference {
            fn view(&self) -> View {
                S::view(self)
            }

            fn watched_view(&self, agent: &impl Agent) -> View {
                S::watched_view(self, agent)
            }
        }
    )*};
}

references!(&S, &mut S);

/// One run of a query or an update.
///
/// Each `$value` was parsed as a marker: an IRI in a pattern, and a call in an expression. Markers
/// are swapped for their terms as they are met, so no value is ever part of the text.
pub(super) struct Run<'a> {
    markers: &'a [NamedNode],
    values: &'a [Term],
    started: Instant,
    limit: Duration,
    is_late: Cell<bool>,
}

impl<'a> Run<'a> {
    pub(super) fn new(markers: &'a [NamedNode], values: &'a [Term]) -> Self {
        let limit = turn::world().map_or(Config::default().query_time, |it| it.config.query_time);
        Self { markers, values, started: Instant::now(), limit, is_late: false.into() }
    }

    /// It has no service handler, so it cannot reach the network.
    pub(super) fn evaluator(&self) -> QueryEvaluator {
        let values = self.markers.iter().cloned().zip(self.values.iter().cloned());
        values.fold(QueryEvaluator::new(), |evaluator, (marker, value)| {
            evaluator.with_custom_function(marker, move |_| Some(value.clone()))
        })
    }

    pub(super) fn dataset(&'a self, View(graphs): &'a View) -> Dataset<'a> {
        Dataset { graphs, run: self }
    }

    pub(super) fn resolve(&self, term: Term) -> Term {
        let marker = self
            .markers
            .iter()
            .position(|marker| matches!(&term, Term::NamedNode(iri) if iri == marker));
        marker.map_or(term, |at| self.values[at].clone())
    }

    /// A statement from a template, with its values in place.
    pub(super) fn fill(&self, template: impl Into<Statement>) -> Result<Statement, QueryError> {
        let Statement { triple, graph } = template.into();
        let (triple, graph) = (triple.map(|it| self.resolve(it)), graph.map(|it| self.resolve(it)));
        let misplaced =
            |place, term: &Term| Err(QueryError::Misplaced { term: term.clone(), place });
        match (&triple, &graph) {
            ([subject, ..], _) if subject.is_literal() => misplaced("subject", subject),
            ([_, predicate, _], _) if !predicate.is_named_node() => {
                misplaced("predicate", predicate)
            }
            (_, Some(name)) if name.is_literal() => misplaced("graph's name", name),
            _ => Ok(Statement { triple, graph }),
        }
    }

    fn has_time(&self) -> bool {
        self.is_late.set(self.started.elapsed() > self.limit);
        !self.is_late.get()
    }

    /// Handles each result, for as long as there is time.
    pub(super) fn each<T>(
        &self,
        results: impl Iterator<Item = Result<T, spareval::QueryEvaluationError>>,
        mut handle: impl FnMut(T) -> Result<(), QueryError>,
    ) -> Result<(), QueryError> {
        let handled = results.take_while(|_| self.has_time()).try_for_each(|it| handle(it?));
        self.finish().and(handled)
    }

    /// A late run has seen only part of the graphs, so its results mean nothing.
    pub(super) fn finish(&self) -> Result<(), QueryError> {
        if self.is_late.get() { Err(QueryError::TimedOut(self.limit)) } else { Ok(()) }
    }
}

pub(super) struct Dataset<'a> {
    graphs: &'a [Graph],
    run: &'a Run<'a>,
}

impl<'a> QueryableDataset<'a> for Dataset<'a> {
    type InternalTerm = Arc<Term>;
    type Error = Infallible;

    /// The default graph is the union of all the others.
    fn internal_quads_for_pattern(
        &self,
        subject: Option<&Arc<Term>>,
        predicate: Option<&Arc<Term>>,
        object: Option<&Arc<Term>>,
        graph_name: Option<Option<&Arc<Term>>>,
    ) -> impl Iterator<Item = Result<InternalQuad<Arc<Term>>, Infallible>> + use<'a> {
        let Self { graphs, run } = *self;
        let pattern = [subject, predicate, object].map(|term| term.cloned());
        let (is_union, name) = (graph_name == Some(None), graph_name.flatten().cloned());
        let found = graphs.iter().enumerate().flat_map(move |(at, graph)| {
            let found = graph.0.find(pattern.each_ref().map(|term| term.as_deref()));
            found.map(move |stored| (&graphs[..at], stored))
        });
        let mut last = None;
        let is_wanted = move |(earlier, stored): &(&'a [Graph], Stored<'a>)| {
            let (terms, mut earlier) = (stored.terms(), earlier.iter());
            if is_union {
                last.replace(stored.triple) != Some(stored.triple)
                    && earlier.all(|graph| graph.0.find(terms.map(Some)).next().is_none())
            } else {
                stored.graph.is_some_and(|it| name.as_ref().is_none_or(|name| name == it))
                    && earlier.all(|graph| !graph.0.contains(terms, stored.graph_name()))
            }
        };
        found.take_while(|_| run.has_time()).filter(is_wanted).map(move |(_, stored)| {
            let [subject, predicate, object] = stored.triple.map(Arc::clone);
            let graph_name = stored.graph.filter(|_| !is_union).cloned();
            Ok(InternalQuad { subject, predicate, object, graph_name })
        })
    }

    fn internalize_term(&self, term: Term) -> Result<Arc<Term>, Infallible> {
        Ok(Arc::new(self.run.resolve(term)))
    }

    fn externalize_term(&self, term: Arc<Term>) -> Result<Term, Infallible> {
        Ok(Arc::unwrap_or_clone(term))
    }
}

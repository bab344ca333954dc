//! Runs the text of a `sparql!`, which the macro has checked.

use std::panic::Location;
use std::sync::OnceLock;
use std::time::Duration;

use spareval::{QueryEvaluationError, QueryResults, QuerySolution};
use spargebra::{Query, SparqlParser, SparqlSyntaxError, Update};

use super::view::{Run, View};
use super::{BlankNode, FromTerm, Graph, GraphName, NamedNode, Term};
use crate::runtime::turn;
use crate::show::TypeName;
use crate::{Config, Failure, FailureKind};

/// Why a `sparql!` has no result. An update that fails has changed nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// It ran past [`Config::query_time`].
    #[error("the query was stopped after {0:?}, which is the limit that `Config::query_time` sets")]
    TimedOut(Duration),
    /// A selected variable has a term that its Rust type cannot hold.
    #[error("`?{variable}` is {term}, which is not a `{wanted}`")]
    WrongType {
        /// The variable.
        variable: &'static str,
        /// What it was bound to.
        term: Term,
        /// Its Rust type.
        wanted: String,
    },
    /// A selected variable has no value, and is not an `Option`.
    #[error("`?{0}` has no value in one solution; give it an `Option` type")]
    Unbound(&'static str),
    /// A Rust value stands where RDF does not allow its kind.
    #[error("{term} cannot be a {place}; pass a `NamedNode` for an IRI")]
    Misplaced {
        /// The value.
        term: Term,
        /// Where it stands.
        place: &'static str,
    },
    /// The engine could not evaluate it, as when it calls an unknown function.
    #[error("the query failed: {0}")]
    Failed(String),
}

impl From<QueryEvaluationError> for QueryError {
    fn from(error: QueryEvaluationError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl Config {
    /// How long one `sparql!` may run, in real time on either driver. The default is five seconds.
    pub fn query_time(self, limit: Duration) -> Self {
        Self { query_time: limit, ..self }
    }
}

/// One `sparql!` in the source. It is parsed when it first runs.
#[derive(Debug)]
pub struct Sparql {
    /// Value `n` is written `rust-value:n`.
    text: &'static str,
    prefixes: &'static [(&'static str, &'static str)],
    query: OnceLock<Parsed<Query>>,
    update: OnceLock<Parsed<Update>>,
}

type Parsed<T> = (T, Vec<NamedNode>);

/// One solution of a `SELECT`.
#[derive(Debug)]
pub struct Solution(QuerySolution);

impl Solution {
    /// One variable.
    ///
    /// # Errors
    /// If it is not a `T`.
    pub fn get<T: FromTerm + 'static>(&self, variable: &'static str) -> Result<T, QueryError> {
        let Some(term) = self.0.get(variable) else {
            return T::unbound().ok_or(QueryError::Unbound(variable));
        };
        T::from_term(term).ok_or_else(|| {
            let wanted = TypeName::of::<T>().to_string();
            QueryError::WrongType { variable, term: term.clone(), wanted }
        })
    }
}

#[allow(clippy::missing_errors_doc, reason = "each gives a `QueryError`, which says")]
impl Sparql {
    /// It has yet to run.
    #[must_use]
    pub const fn new(text: &'static str, prefixes: &'static [(&str, &str)]) -> Self {
        Self { text, prefixes, query: OnceLock::new(), update: OnceLock::new() }
    }

    /// An `ASK`.
    pub fn ask(&self, view: View, values: &[Term]) -> Result<bool, QueryError> {
        self.query(&view, values, |run, results| {
            run.finish().map(|()| matches!(results, QueryResults::Boolean(true)))
        })
    }

    /// A `SELECT`.
    pub fn select<T>(
        &self,
        view: View,
        values: &[Term],
        convert: fn(&Solution) -> Result<T, QueryError>,
    ) -> Result<Vec<T>, QueryError> {
        self.query(&view, values, |run, results| {
            let mut rows = Vec::new();
            if let QueryResults::Solutions(solutions) = results {
                run.each(solutions, |it| convert(&Solution(it)).map(|row| rows.push(row)))?;
            }
            Ok(rows)
        })
    }

    /// A `CONSTRUCT` or a `DESCRIBE`.
    pub fn construct(&self, view: View, values: &[Term]) -> Result<Graph, QueryError> {
        self.query(&view, values, |run, results| {
            let mut graph = Graph::new();
            if let QueryResults::Graph(triples) = results {
                run.each(triples, |triple| {
                    graph.add(&run.fill(triple.in_graph(GraphName::DefaultGraph))?);
                    Ok(())
                })?;
            }
            Ok(graph)
        })
    }

    fn query<T>(
        &self,
        view: &View,
        values: &[Term],
        collect: impl FnOnce(&Run<'_>, QueryResults<'_>) -> Result<T, QueryError>,
    ) -> Result<T, QueryError> {
        let (query, markers) =
            self.query.get_or_init(|| self.parse(values.len(), SparqlParser::parse_query));
        let run = Run::new(markers, values);
        let results = run.evaluator().prepare(query).execute(run.dataset(view))?;
        collect(&run, results)
    }

    pub(super) fn as_update(&self, values: usize) -> &Parsed<Update> {
        self.update.get_or_init(|| self.parse(values, SparqlParser::parse_update))
    }

    fn parse<T>(
        &self,
        values: usize,
        parse: fn(SparqlParser, &str) -> Result<T, SparqlSyntaxError>,
    ) -> Parsed<T> {
        // It is random, so that nothing in a graph can pass for a marker.
        let namespace = format!("urn:agentdsl:{}:", BlankNode::default().as_str());
        let mut prefixes = self.prefixes.iter().copied().chain([("rust-value", &*namespace)]);
        let parser =
            prefixes.try_fold(SparqlParser::new(), |it, (name, iri)| it.with_prefix(name, iri));
        let parsed = parse(parser.expect("the macro has checked the prefixes"), self.text);
        let markers = (0..values).map(|at| NamedNode::new_unchecked(format!("{namespace}{at}")));
        (parsed.expect("the macro has checked the syntax"), markers.collect())
    }
}

/// A condition cannot fail, so its query's failure is reported, and it has no solution.
#[track_caller]
pub fn or_report<T: Default>(result: Result<T, QueryError>) -> T {
    let at = Location::caller();
    result.unwrap_or_else(|error| {
        turn::current().report(Failure::new(FailureKind::Failed, error).at(at));
        T::default()
    })
}

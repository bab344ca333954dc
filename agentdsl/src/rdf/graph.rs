//! A set of RDF statements, as a value.

use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use super::store::{Pattern, Store, Stored};
use super::{FromTerm, GraphName, NamedNode, NamedOrBlankNode, Quad, Term, Triple};

/// RDF statements: a default graph, and any named ones. It is cheap to clone.
///
/// A query sees the union of them all, and so a statement with no graph name stands for that
/// triple in every graph when it is looked for or removed. Two graphs are equal if they have the
/// same statements, with the same blank nodes.
///
/// ```
/// use agentdsl::rdf::Graph;
///
/// let mut bed: Graph = "<urn:bed> <urn:celsius> 22 ; <urn:limit> 28 .".parse()?;
/// bed.revise(&"<urn:bed> <urn:celsius> 31 .".parse()?);
/// assert_eq!(bed.values::<f64>("urn:bed", "urn:celsius"), [31.0]);
/// assert_eq!(bed.len(), 2);
/// # Ok::<(), agentdsl::rdf::SyntaxError>(())
/// ```
#[derive(Clone, Default)]
pub struct Graph(pub(super) Arc<Store>);

/// A quad in the shape that the store takes.
#[derive(Clone)]
pub(super) struct Statement {
    pub triple: [Term; 3],
    pub graph: Option<Term>,
}

impl Graph {
    /// An empty graph.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// How many statements it has.
    #[must_use]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether it has none.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Its statements.
    pub fn iter(&self) -> impl Iterator<Item = Quad> {
        self.stored().filter_map(|stored| Statement::from(stored).into_quad())
    }

    /// The objects that a subject has for a predicate, as far as they are a `T`. Both are IRIs.
    #[must_use]
    pub fn values<T: FromTerm>(&self, subject: &str, predicate: &str) -> Vec<T> {
        let [subject, predicate] =
            [subject, predicate].map(|iri| Term::from(NamedNode::new_unchecked(iri)));
        let found = self.triples([Some(&subject), Some(&predicate), None]);
        found.filter_map(|stored| T::from_term(stored.triple[2])).collect()
    }

    /// Adds a statement, and says whether it is new.
    pub fn insert(&mut self, quad: Quad) -> bool {
        self.add(&quad.into())
    }

    /// Adds the statements of `other`, and says whether any is new.
    pub fn merge(&mut self, other: &Self) -> bool {
        if self.is_empty() {
            self.clone_from(other);
            return !other.is_empty();
        }
        let before = self.len();
        other.stored().for_each(|stored| _ = self.add_terms(stored.terms(), stored.graph_name()));
        self.len() > before
    }

    /// Removes the statements of `other`, and says whether any was there.
    pub fn subtract(&mut self, other: &Self) -> bool {
        let before = self.len();
        for stored in other.stored() {
            self.take(stored.into());
        }
        self.len() < before
    }

    /// Adds the statements of `other` **in place of** the values that their subjects had for
    /// their predicates, and says whether that changed anything.
    ///
    /// A blank node that was such a value goes with all that is said of it, unless something else
    /// refers to it.
    pub fn revise(&mut self, other: &Self) -> bool {
        let mut stale = Vec::new();
        let news: Vec<_> = other.stored().collect();
        for values in news.chunk_by(|a, b| a.triple[..2] == b.triple[..2]) {
            let [subject, predicate, _] = values[0].terms();
            let graphs: HashSet<_> = values.iter().map(|value| value.graph_name()).collect();
            let is_replaced = |old: &Stored<'_>| {
                (graphs.contains(&None) || graphs.contains(&old.graph_name()))
                    && !other.0.contains(old.terms(), old.graph_name())
            };
            let old = self.0.find([Some(subject), Some(predicate), None]);
            stale.extend(old.filter(is_replaced).map(Statement::from));
        }
        let changed = self.merge(other) | !stale.is_empty();
        while let Some(statement) = stale.pop() {
            let object = &statement.triple[2];
            let is_orphan = self.discard(&statement)
                && object.is_blank_node()
                && self.0.find([None, None, Some(object)]).next().is_none();
            if is_orphan {
                stale.extend(self.0.find([Some(object), None, None]).map(Statement::from));
            }
        }
        changed
    }

    pub(super) fn stored(&self) -> impl Iterator<Item = Stored<'_>> {
        self.0.find([None; 3])
    }

    /// One match for each triple, however many graphs have it.
    pub(super) fn triples<'a>(
        &'a self,
        pattern: Pattern<'_>,
    ) -> impl Iterator<Item = Stored<'a>> + use<'a> {
        let mut last = None;
        self.0
            .find(pattern)
            .filter(move |stored| last.replace(stored.triple) != Some(stored.triple))
    }

    /// Removes a statement, from all graphs if it names none, and gives what went.
    pub(super) fn take(&mut self, statement: Statement) -> Vec<Statement> {
        let mut found = match statement.graph {
            Some(_) => vec![statement],
            None => {
                self.0.find(statement.triple.each_ref().map(Some)).map(Statement::from).collect()
            }
        };
        found.retain(|statement| self.discard(statement));
        found
    }

    pub(super) fn add(&mut self, statement: &Statement) -> bool {
        self.add_terms(statement.triple.each_ref(), statement.graph.as_ref())
    }

    fn add_terms(&mut self, triple: [&Term; 3], graph: Option<&Term>) -> bool {
        Arc::make_mut(&mut self.0).insert(triple, graph)
    }

    /// Removes the statement from exactly its own graph.
    pub(super) fn discard(&mut self, statement: &Statement) -> bool {
        Arc::make_mut(&mut self.0).remove(statement.triple.each_ref(), statement.graph.as_ref())
    }
}

impl Statement {
    /// `None` if a term stands where RDF does not allow its kind.
    pub(super) fn into_quad(self) -> Option<Quad> {
        let [subject, predicate, object] = self.triple;
        let graph = match self.graph {
            Some(name) => NamedOrBlankNode::try_from(name).ok()?.into(),
            None => GraphName::DefaultGraph,
        };
        let subject = NamedOrBlankNode::try_from(subject).ok()?;
        Some(Quad::new(subject, NamedNode::try_from(predicate).ok()?, object, graph))
    }
}

impl From<Quad> for Statement {
    fn from(quad: Quad) -> Self {
        let graph = match quad.graph_name {
            GraphName::NamedNode(name) => Some(name.into()),
            GraphName::BlankNode(name) => Some(name.into()),
            GraphName::DefaultGraph => None,
        };
        Self { triple: [quad.subject.into(), quad.predicate.into(), quad.object], graph }
    }
}

impl From<Stored<'_>> for Statement {
    fn from(stored: Stored<'_>) -> Self {
        Self { triple: stored.terms().map(Term::clone), graph: stored.graph_name().cloned() }
    }
}

impl FromIterator<Quad> for Graph {
    fn from_iter<I: IntoIterator<Item = Quad>>(quads: I) -> Self {
        let mut graph = Self::new();
        quads.into_iter().for_each(|quad| _ = graph.insert(quad));
        graph
    }
}

impl FromIterator<Triple> for Graph {
    fn from_iter<I: IntoIterator<Item = Triple>>(triples: I) -> Self {
        triples.into_iter().map(|triple| triple.in_graph(GraphName::DefaultGraph)).collect()
    }
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len()
            && self.stored().all(|it| other.0.contains(it.terms(), it.graph_name()))
    }
}

impl Eq for Graph {}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut set = f.debug_set();
        self.iter().for_each(|quad| _ = set.entry(&format_args!("{quad}")));
        set.finish()
    }
}

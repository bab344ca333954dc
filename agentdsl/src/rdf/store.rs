//! Quads in memory, indexed for every kind of triple pattern.
//!
//! Oxigraph's own stores keep every quad and term that they ever held, so an agent that replaces
//! a reading each second would grow for ever. This one frees them, and its order is repeatable.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use foldhash::fast::RandomState;
use slab::Slab;

use super::Term;

type Id = u32;

const DEFAULT_GRAPH: Id = Id::MAX;

/// Subject, predicate, object and graph. In an index, the first three are rotated.
type Row = [Id; 4];

/// A subject, a predicate and an object, of which any may be left open.
pub(super) type Pattern<'a> = [Option<&'a Term>; 3];

/// A quad, as it is stored.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stored<'a> {
    pub triple: [&'a Arc<Term>; 3],
    pub graph: Option<&'a Arc<Term>>,
}

#[derive(Clone, Default)]
pub(super) struct Store {
    ids: HashMap<Arc<Term>, Id, RandomState>,
    /// Each term, and how many times the quads use it.
    terms: Slab<(Arc<Term>, usize)>,
    /// Index `n` starts with column `n`.
    indexes: [BTreeSet<Row>; 3],
}

fn rotate(mut row: Row, by: usize) -> Row {
    row[..3].rotate_left(by);
    row
}

impl Store {
    pub(super) fn len(&self) -> usize {
        self.indexes[0].len()
    }

    /// The quads that match, in any graph. Those of one triple come together.
    pub(super) fn find<'a>(
        &'a self,
        pattern: Pattern<'_>,
    ) -> impl Iterator<Item = Stored<'a>> + use<'a> {
        let given = |index: usize| (0..3).map_while(move |at| pattern[(index + at) % 3]);
        let index = (0..3).rev().max_by_key(|index| given(*index).count()).unwrap_or(0);
        let bounds = given(index).enumerate().try_fold(
            ([0; 4], [Id::MAX; 4]),
            |(mut first, mut last), (at, term)| {
                first[at] = *self.ids.get(term)?;
                last[at] = first[at];
                Some((first, last))
            },
        );
        let rows = bounds.map(|(first, last)| self.indexes[index].range(first..=last));
        rows.into_iter().flatten().map(move |row| {
            let [subject, predicate, object, graph] = rotate(*row, 3 - index);
            let term = |id: Id| &self.terms[id as usize].0;
            Stored {
                triple: [subject, predicate, object].map(term),
                graph: (graph != DEFAULT_GRAPH).then(|| term(graph)),
            }
        })
    }

    /// Says whether the quad is new.
    pub(super) fn insert(&mut self, triple: [&Term; 3], graph: Option<&Term>) -> bool {
        if self.row(triple, graph).is_some() {
            return false;
        }
        let [subject, predicate, object] = triple.map(|term| self.hold(term));
        let row = [subject, predicate, object, graph.map_or(DEFAULT_GRAPH, |it| self.hold(it))];
        for (at, index) in self.indexes.iter_mut().enumerate() {
            index.insert(rotate(row, at));
        }
        true
    }

    /// Says whether the quad was there.
    pub(super) fn remove(&mut self, triple: [&Term; 3], graph: Option<&Term>) -> bool {
        let Some(row) = self.row(triple, graph) else { return false };
        for (at, index) in self.indexes.iter_mut().enumerate() {
            index.remove(&rotate(row, at));
        }
        row.into_iter().filter(|id| *id != DEFAULT_GRAPH).for_each(|id| self.release(id));
        true
    }

    pub(super) fn contains(&self, triple: [&Term; 3], graph: Option<&Term>) -> bool {
        self.row(triple, graph).is_some()
    }

    fn row(&self, [subject, predicate, object]: [&Term; 3], graph: Option<&Term>) -> Option<Row> {
        let id = |term: &Term| self.ids.get(term).copied();
        let row =
            [id(subject)?, id(predicate)?, id(object)?, graph.map_or(Some(DEFAULT_GRAPH), id)?];
        self.indexes[0].contains(&row).then_some(row)
    }

    fn hold(&mut self, term: &Term) -> Id {
        let id = self.ids.get(term).copied().unwrap_or_else(|| {
            let term = Arc::new(term.clone());
            let id = Id::try_from(self.terms.insert((term.clone(), 0)));
            *self.ids.entry(term).or_insert(id.expect("a graph has under four billion terms"))
        });
        self.terms[id as usize].1 += 1;
        id
    }

    fn release(&mut self, id: Id) {
        let uses = &mut self.terms[id as usize].1;
        *uses -= 1;
        if *uses == 0 {
            self.ids.remove(&self.terms.remove(id as usize).0);
        }
    }
}

impl<'a> Stored<'a> {
    pub(super) fn terms(self) -> [&'a Term; 3] {
        self.triple.map(|term| &**term)
    }

    pub(super) fn graph_name(self) -> Option<&'a Term> {
        self.graph.map(|term| &**term)
    }
}

//! SPARQL Update, which happens wholly or not at all.

use std::collections::HashMap;

use spareval::DeleteInsertQuad;
use spargebra::algebra::GraphTarget;
use spargebra::term::GraphName;
use spargebra::{GraphUpdateOperation as Operation, Update};

use super::graph::Statement;
use super::query::Sparql;
use super::view::{Run, View};
use super::{BlankNode, Graph, QueryError, Term};

/// What one operation does. Deletions come first.
#[derive(Default)]
struct Edit {
    /// From every graph, where it names none.
    delete: Vec<Statement>,
    /// From exactly its own graph.
    clear: Vec<Statement>,
    insert: Vec<Statement>,
}

impl Graph {
    #[doc(hidden)]
    pub fn __update(&mut self, sparql: &Sparql, values: &[Term]) -> Result<(), QueryError> {
        self.update(sparql, values, &[]).map(drop)
    }

    /// Says whether it changed anything. A `WHERE` also reads `others`.
    pub(super) fn update(
        &mut self,
        sparql: &Sparql,
        values: &[Term],
        others: &[Self],
    ) -> Result<bool, QueryError> {
        let (update, markers) = sparql.as_update(values.len());
        let run = Run::new(markers, values);
        // Each statement that came or went, and whether it came.
        let mut journal = Vec::new();
        for operation in &update.operations {
            let view = View([&*self].into_iter().chain(others).cloned().collect());
            match plan(operation, update, &run, view) {
                Ok(edit) => self.apply(edit, &mut journal),
                Err(error) => {
                    for (statement, came) in journal.iter().rev() {
                        _ = if *came { self.discard(statement) } else { self.add(statement) };
                    }
                    return Err(error);
                }
            }
        }
        Ok(!journal.is_empty())
    }

    fn apply(&mut self, edit: Edit, journal: &mut Vec<(Statement, bool)>) {
        journal.extend(edit.delete.into_iter().flat_map(|it| self.take(it)).map(|it| (it, false)));
        journal.extend(edit.clear.into_iter().filter(|it| self.discard(it)).map(|it| (it, false)));
        journal.extend(edit.insert.into_iter().filter(|it| self.add(it)).map(|it| (it, true)));
    }
}

/// The view is dropped here, so that changing the graph does not have to copy it.
fn plan(
    operation: &Operation,
    update: &Update,
    run: &Run<'_>,
    view: View,
) -> Result<Edit, QueryError> {
    let mut edit = Edit::default();
    match operation {
        Operation::InsertData { data } => {
            let mut fresh = HashMap::<BlankNode, BlankNode>::new();
            for quad in data.iter().cloned() {
                let triple = [quad.subject.into(), quad.predicate.into(), quad.object];
                let triple = triple.map(|term| match term {
                    Term::BlankNode(label) => fresh.entry(label).or_default().clone().into(),
                    other => other,
                });
                edit.insert.push(run.fill(statement(triple, quad.graph_name))?);
            }
        }
        Operation::DeleteData { data } => {
            for quad in data.iter().cloned() {
                let triple = [quad.subject.into(), quad.predicate.into(), quad.object.into()];
                edit.delete.push(run.fill(statement(triple, quad.graph_name))?);
            }
        }
        Operation::DeleteInsert { delete, insert, using, pattern } => {
            let (evaluator, base) = (run.evaluator(), update.base_iri.clone());
            let changes = evaluator
                .prepare_delete_insert(delete.clone(), insert.clone(), base, using.clone(), pattern)
                .execute(run.dataset(&view))?;
            run.each(changes, |change| {
                let (list, quad) = match change {
                    DeleteInsertQuad::Delete(quad) => (&mut edit.delete, quad),
                    DeleteInsertQuad::Insert(quad) => (&mut edit.insert, quad),
                };
                run.fill(quad).map(|statement| list.push(statement))
            })?;
        }
        Operation::Clear { graph, .. } | Operation::Drop { graph, .. } => {
            let is_target = |name: Option<&Term>| match graph {
                GraphTarget::NamedNode(iri) => name == Some(&run.resolve(iri.clone().into())),
                GraphTarget::DefaultGraph => name.is_none(),
                GraphTarget::NamedGraphs => name.is_some(),
                GraphTarget::AllGraphs => true,
            };
            let stored = view.0[0].stored().filter(|stored| is_target(stored.graph_name()));
            edit.clear.extend(stored.map(Statement::from));
        }
        // A graph exists when it has a statement.
        Operation::Create { .. } => {}
        Operation::Load { .. } => return Err(QueryError::Failed("`LOAD` is not supported".into())),
    }
    Ok(edit)
}

fn statement(triple: [Term; 3], graph: GraphName) -> Statement {
    let graph = if let GraphName::NamedNode(name) = graph { Some(name.into()) } else { None };
    Statement { triple, graph }
}

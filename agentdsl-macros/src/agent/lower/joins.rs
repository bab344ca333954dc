//! The order in which a clause's literals are evaluated.

use proc_macro2::Ident;

use crate::agent::check::rules::atom_variables;
use crate::query::{Argument, Literal};
use crate::tokens::text;

/// Whether an atom can be looked up before the literals that were written ahead of it.
pub(in crate::agent) fn can_hoist(body: &[Literal], at: usize) -> bool {
    let Literal::Atom(atom) = &body[at] else { return false };
    let (free, all): (_, Vec<_>) =
        (atom_variables(body), body.iter().flat_map(Literal::binds).collect());
    atom.columns().all(|argument| match argument {
        Argument::Name(name) => free.contains(name),
        other => !all.iter().any(|name| other.mentions().contains(&text(name))),
    })
}

/// Orders a clause's body so that each atom has as many values to look up by as it can.
///
/// `bound` have values already, `done` is a literal that needs no evaluating, and `first` is one to
/// start with. Rust code never runs before a literal that was written ahead of it, which may guard it.
pub(in crate::agent) fn join_order(
    body: &[Literal],
    mut bound: Vec<Ident>,
    done: Option<usize>,
    mut first: Option<usize>,
) -> Vec<Literal> {
    let mut left: Vec<_> = (0..body.len()).filter(|at| Some(*at) != done).collect();
    let mut order = Vec::new();
    while let Some(&earliest) = left.first() {
        let known = |at: &&usize| match &body[**at] {
            Literal::Atom(atom) => atom.names().filter(|name| bound.contains(name)).count(),
            _ => usize::MAX,
        };
        let candidates = left.iter().rev().filter(|at| **at == earliest || can_hoist(body, **at));
        let next =
            first.take().or_else(|| candidates.max_by_key(known).copied()).unwrap_or(earliest);
        left.retain(|at| *at != next);
        bound.extend(body[next].binds());
        order.push(body[next].clone());
    }
    order
}

//! Finds the recursive rules whose questions can be answered by a walk.
//!
//! With `reach(a, c) if road(a, b), reach(b, c)`, the question `reach(start, _)` leads to
//! `reach(b, _)` for every `b` on the way, and a table of all their answers is quadratic. But `c` is
//! only handed back, so it is enough to visit each `b` once and apply the other clauses there.

use std::collections::BTreeSet;

use proc_macro2::Ident;

use crate::agent::ast::{Agent, Clause};
use crate::agent::check::rules::{Rule, Use, atom_variables};
use crate::query::{Argument, Literal};
use crate::tokens::{mentions, text};

pub(in crate::agent) struct Walk<'a> {
    /// For each column, whether the question gives it. The others are handed back.
    pub given: Vec<bool>,
    /// The clauses that do not recurse.
    pub ends: Vec<&'a Clause>,
    pub steps: Vec<Step<'a>>,
}

/// A recursive clause, as the way from one question to the next.
pub(in crate::agent) struct Step<'a> {
    pub clause: &'a Clause,
    /// Without the recursive atom.
    pub body: Vec<Literal>,
    /// The variable that gives each column of the next question.
    pub next: Vec<Option<&'a Ident>>,
}

/// `rule` must be on a cycle with no other rule.
pub(in crate::agent) fn walk<'a>(agent: &'a Agent, rule: &Rule) -> Option<Walk<'a>> {
    let (mut ends, mut steps) = (Vec::new(), Vec::new());
    for (clause, uses) in &rule.clauses {
        let clause = &agent.clauses[*clause];
        match uses.iter().filter(|used| used.atom.name == rule.name).collect::<Vec<_>>()[..] {
            [] => ends.push(clause),
            [Use { plain: Some(at), .. }] => steps.push(step(clause, *at)?),
            _ => return None,
        }
    }
    let given = |step: &Step<'_>| step.next.iter().map(Option::is_some).collect::<Vec<_>>();
    let first = given(steps.first()?);
    let agree = steps.iter().all(|step| given(step) == first);
    (agree && first.contains(&true) && first.contains(&false)).then_some(Walk {
        given: first,
        ends,
        steps,
    })
}

fn step(clause: &Clause, at: usize) -> Option<Step<'_>> {
    let mut body = clause.body.clone();
    body.remove(at);
    let Literal::Atom(recursive) = &clause.body[at] else { return None };
    let reads = |literal: &Literal, name: &Ident| {
        literal.mentions().contains(&text(name)) || literal.binds().contains(name)
    };
    // The recursive atom may be what makes it safe for later Rust code to use its variables.
    let later_rust = body[at..].iter().flat_map(Literal::rust);
    let guarded: Vec<_> = later_rust.flat_map(mentions).collect();
    let is_bound_first =
        |name| matches!(body.iter().find(|literal| reads(literal, name)), Some(Literal::Atom(_)));
    let free = atom_variables(&body);
    let is_known =
        |name| free.contains(name) && is_bound_first(name) && !guarded.contains(&text(name));
    let mut next = Vec::new();
    for ((own, _), asked) in clause.head.iter().zip(&recursive.arguments) {
        let (Argument::Name(own), Argument::Name(asked)) = (own, asked) else { return None };
        let is_handed_back = own == asked
            && !body.iter().any(|literal| reads(literal, own))
            && recursive.names().filter(|name| *name == own).count() == 1;
        let is_given = free.contains(own) && is_known(asked);
        if !is_handed_back && !is_given {
            return None;
        }
        next.push(is_given.then_some(asked));
    }
    let distinct: BTreeSet<_> = clause.head.iter().flat_map(|(own, _)| own.mentions()).collect();
    (distinct.len() == clause.head.len()).then_some(Step { clause, body, next })
}

//! Keeps the facts of observed rules up to date, at a cost set by what a change touches.
//!
//! The method is delete and re-derive. Mark every fact that had a derivation through something
//! removed; unmark those that can still be derived; then add what follows from what is new.

use std::marker::PhantomData;

use super::columns::{Derivable, Mask, Set, Shape};
use super::facts::{Facts, Sign, Store, View};
use super::relation::Relation;
use crate::show::opaque_debug;

/// The clauses of the agent's rule number `ID`.
pub trait Derives<const ID: usize, Row: Derivable> {
    /// Derives the facts that fit `want`.
    fn solve(&self, want: &Row::Want, found: &mut Found<Row>);

    /// Derives the facts that have a derivation through one of the changes that `pass` selects.
    fn follow(&self, _pass: Pass, _found: &mut Found<Row>) {}
}

/// A rule that something observes, so that its facts are kept.
pub trait Keeps<const ID: usize, Row: Derivable>: Derives<ID, Row> {
    /// Its facts.
    fn kept(&mut self) -> &mut Facts<Relation<Row, Set>>;
}

/// The values that a question gives, with `None` for each that it asks for.
pub type Want<'a, Row> = &'a <Row as Derivable>::Want;

/// Collects derived facts.
pub struct Found<Row> {
    pub(super) rows: Vec<Row>,
    one_is_enough: bool,
}

impl<Row: Derivable> Found<Row> {
    pub(super) fn all() -> Self {
        Self { rows: Vec::new(), one_is_enough: false }
    }

    pub(super) fn for_mask(mask: Mask) -> Self
    where
        Set: Shape<Row>,
    {
        Self { rows: Vec::new(), one_is_enough: mask == Set::KEY }
    }

    /// Adds a fact.
    #[inline]
    pub fn push(&mut self, row: Row) {
        self.rows.push(row);
    }

    /// Adds a fact if it is wanted, and says whether the search can stop.
    #[inline]
    pub fn offer(&mut self, row: Row, want: &Row::Want) -> bool {
        let fits = row.fits(want);
        self.rows.extend(fits.then_some(row));
        fits && self.one_is_enough
    }
}

/// One round of following changes through a rule.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    /// Whether it looks for facts that may be lost, or for facts that are gained.
    pub(super) sign: Sign,
    /// Changes to other strata are all followed in the first round.
    pub(super) first: bool,
}

impl Pass {
    /// The side of the change in which the derivations that it looks for exist.
    #[inline]
    #[must_use]
    pub fn view(self) -> View {
        if self.sign == Sign::Added { View::Now } else { View::Before }
    }
}

impl<F: Store> Facts<F> {
    /// For a plain atom: the changes that point the way the pass does.
    pub fn changes_along(&self, pass: Pass) -> impl Iterator<Item = &F::Row> {
        let changes = pass.first.then(|| self.0.changes()).into_iter().flatten();
        changes.filter(move |(sign, _)| *sign == pass.sign).map(|(_, row)| row)
    }

    /// For an atom under `not` or in a nested query, where any change can cut both ways.
    pub fn any_changes(&self, pass: Pass) -> impl Iterator<Item = &F::Row> {
        pass.first.then(|| self.0.changes()).into_iter().flatten().map(|(_, row)| row)
    }
}

impl<Row> Facts<Relation<Row, Set>> {
    /// For a recursive atom: what the last round touched.
    pub fn frontier(&self, _: Pass) -> impl Iterator<Item = &Row> {
        self.0.frontier()
    }
}

/// One rule of a stratum, whatever its columns.
pub trait KeptRule<A> {
    /// Adds or marks what `pass` finds.
    fn follow(&self, agent: &mut A, pass: Pass);
    /// Unmarks the facts that can still be derived.
    fn rescue(&self, agent: &mut A);
    /// Adds whatever can be derived from the facts as they stand.
    fn prime(&self, agent: &mut A);
    /// Ends a round, and says whether it touched anything.
    fn advance(&self, agent: &mut A) -> bool;
}

/// Names rule `ID` in a stratum.
pub struct Rule<const ID: usize, Row>(pub PhantomData<fn() -> Row>);

impl<A: Keeps<ID, Row>, const ID: usize, Row: Derivable> KeptRule<A> for Rule<ID, Row>
where
    Set: Shape<Row>,
{
    fn follow(&self, agent: &mut A, pass: Pass) {
        let mut found = Found::all();
        agent.follow(pass, &mut found);
        let kept = &mut agent.kept().0;
        for row in found.rows {
            match pass.sign {
                Sign::Added => kept.insert(row),
                Sign::Removed => kept.remove(Set::probe(&row), |known| *known == row),
            }
        }
    }

    fn rescue(&self, agent: &mut A) {
        let marked: Vec<_> = agent.kept().0.changes().map(|(_, row)| row.want(Set::KEY)).collect();
        let mut found = Found::for_mask(Set::KEY);
        marked.iter().for_each(|want| agent.solve(want, &mut found));
        found.rows.into_iter().for_each(|row| agent.kept().insert(row));
    }

    fn prime(&self, agent: &mut A) {
        let mut found = Found::all();
        agent.solve(&Row::Want::default(), &mut found);
        found.rows.into_iter().for_each(|row| agent.kept().insert(row));
    }

    fn advance(&self, agent: &mut A) -> bool {
        agent.kept().0.advance()
    }
}

/// Brings rules that depend on each other up to date. If `from_scratch`, they have no facts yet.
pub fn derive<A>(agent: &mut A, stratum: &[&dyn KeptRule<A>], from_scratch: bool) {
    let run = |agent: &mut A, sign, mut first: bool| loop {
        let touched = stratum.iter().fold(false, |touched, rule| rule.advance(agent) | touched);
        if !touched && !first {
            break;
        }
        stratum.iter().for_each(|rule| rule.follow(agent, Pass { sign, first }));
        first = false;
    };
    if from_scratch {
        stratum.iter().for_each(|rule| rule.prime(agent));
    } else {
        run(agent, Sign::Removed, true);
        stratum.iter().for_each(|rule| rule.rescue(agent));
    }
    run(agent, Sign::Added, !from_scratch);
}

opaque_debug!(Found<Row>);

impl<const ID: usize, Row> std::fmt::Debug for Rule<ID, Row> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Rule").field(&ID).finish()
    }
}

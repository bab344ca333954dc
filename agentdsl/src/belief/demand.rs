//! Answers queries on rules that nothing observes, deriving only what the query needs.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::marker::PhantomData;

use foldhash::fast::RandomState;

use super::columns::{Derivable, Mask, Set, Shape, Wants};
use super::facts::{Sign, Store, View};
use super::relation::Relation;
use super::rules::{Derives, Found, Pass, Rule};
use super::watch;
use crate::runtime::mind::Mind;
use crate::runtime::program::Program;

/// Past this many remembered questions and answers, a new question starts from nothing.
const REMEMBERED: usize = 1 << 20;

/// A rule that does not depend on itself. It stores nothing.
pub struct Direct<const ID: usize, Row>(PhantomData<fn() -> Row>);

impl<const ID: usize, Row: Derivable> Direct<ID, Row>
where
    Set: Shape<Row>,
{
    /// The facts that match, each once.
    #[inline]
    pub fn select<A: Derives<ID, Row>>(
        &self,
        agent: &A,
        _: View,
        pattern: impl Wants<Row>,
    ) -> std::vec::IntoIter<Row> {
        let mut found = Found::for_mask(pattern.probe().mask);
        agent.solve(&pattern.to_want(), &mut found);
        if found.rows.len() > 1 {
            let mut seen = HashSet::with_hasher(RandomState::default());
            found.rows.retain(|row| seen.insert(row.clone()));
        }
        found.rows.into_iter()
    }
}

/// A recursive rule. It tables its questions and their answers until a belief under it changes.
pub struct Tabled<const ID: usize, Row: Derivable> {
    table: RefCell<Option<Box<Table<Row>>>>,
    /// Its stratum is being evaluated, so a query only adds a question and reads the answers so far.
    solving: Cell<bool>,
}

struct Table<Row: Derivable> {
    answers: Relation<Row, Set>,
    asked: HashSet<Row::Want, RandomState>,
    masks: Vec<Mask>,
    unsolved: Vec<Row::Want>,
    size: usize,
}

/// A recursive rule that nothing observes.
pub trait Tables<const ID: usize, Row: Derivable>: Derives<ID, Row> + Sized + 'static {
    /// The rules that it depends on and that depend on it, itself included.
    const STRATUM: &'static [&'static dyn TabledRule<Self>];

    /// Its table.
    fn tabled(&self) -> &Tabled<ID, Row>;
}

impl<const ID: usize, Row: Derivable> Tabled<ID, Row>
where
    Set: Shape<Row>,
{
    fn with<R>(&self, f: impl FnOnce(&mut Table<Row>) -> R) -> R {
        f(self.table.borrow_mut().get_or_insert_with(|| {
            let (answers, asked, masks, unsolved) = Default::default();
            Box::new(Table { answers, asked, masks, unsolved, size: 0 })
        }))
    }

    /// The facts that match, each once.
    pub fn select<A: Tables<ID, Row>>(
        &self,
        agent: &A,
        _: View,
        pattern: impl Wants<Row>,
    ) -> std::vec::IntoIter<Row> {
        let (probe, want) = (pattern.probe(), pattern.to_want());
        watch::note_read(self, super::columns::Probe::ALL);
        if !self.with(|table| table.has_asked(&want, probe.mask)) {
            if !self.solving.get() && self.with(|table| table.size > REMEMBERED) {
                A::STRATUM.iter().for_each(|rule| rule.forget(agent));
            }
            self.with(|table| table.ask(want, probe.mask));
            if !self.solving.get() {
                watch::untracked(|| solve(agent, A::STRATUM));
            }
        }
        let answers = self.with(|table| {
            let rows = table.answers.candidates(View::Now, probe);
            rows.filter(|row| pattern.matches(row)).cloned().collect::<Vec<_>>()
        });
        answers.into_iter()
    }

    /// The answers that the last round added.
    pub fn frontier(&self, _: Pass) -> std::vec::IntoIter<Row> {
        self.with(|table| table.answers.frontier().cloned().collect::<Vec<_>>()).into_iter()
    }

    /// A belief that the rule depends on has changed.
    pub fn forget<A: Program>(&mut self, mind: &mut Mind<A>) {
        *self.table.get_mut() = None;
        if let Some(more) = &mut mind.more {
            more.watchers.changed(watch::source(self), |_| 0);
        }
    }
}

impl<Row: Derivable> Table<Row>
where
    Set: Shape<Row>,
{
    /// Whether this question, or a wider one, has been asked.
    fn has_asked(&self, want: &Row::Want, mask: Mask) -> bool {
        let mut wider = self.masks.iter().filter(|wider| *wider & !mask == 0);
        wider.any(|wider| self.asked.contains(&Row::narrow(want, *wider)))
    }

    fn ask(&mut self, want: Row::Want, mask: Mask) {
        if !self.masks.contains(&mask) {
            self.masks.push(mask);
        }
        self.size += 1;
        self.asked.insert(want.clone());
        self.unsolved.push(want);
    }

    /// Keeps the facts that answer some question.
    fn learn(&mut self, found: Found<Row>) {
        for row in found.rows {
            if self.masks.iter().any(|mask| self.asked.contains(&row.want(*mask)))
                && !self.answers.contains(&row)
            {
                self.size += 1;
                self.answers.insert(row);
            }
        }
    }
}

/// One rule of a tabled stratum, whatever its columns.
pub trait TabledRule<A> {
    /// Marks the start or the end of an evaluation.
    fn set_solving(&self, agent: &A, solving: bool);
    /// Answers the new questions, and follows the last round's answers.
    fn work(&self, agent: &A);
    /// Ends a round, and says whether there is more to do.
    fn advance(&self, agent: &A) -> bool;
    /// Empties the table.
    fn forget(&self, agent: &A);
}

impl<A: Tables<ID, Row>, const ID: usize, Row: Derivable> TabledRule<A> for Rule<ID, Row>
where
    Set: Shape<Row>,
{
    fn set_solving(&self, agent: &A, solving: bool) {
        agent.tabled().solving.set(solving);
        agent.tabled().with(|table| table.answers.commit(|_, _| {}));
    }

    fn work(&self, agent: &A) {
        let mut found = Found::all();
        for want in agent.tabled().with(|table| std::mem::take(&mut table.unsolved)) {
            agent.solve(&want, &mut found);
        }
        agent.follow(Pass { sign: Sign::Added, first: false }, &mut found);
        agent.tabled().with(|table| table.learn(found));
    }

    fn advance(&self, agent: &A) -> bool {
        agent.tabled().with(|table| table.answers.advance() || !table.unsolved.is_empty())
    }

    fn forget(&self, agent: &A) {
        agent.tabled().table.take();
    }
}

fn solve<A>(agent: &A, stratum: &[&dyn TabledRule<A>]) {
    stratum.iter().for_each(|rule| rule.set_solving(agent, true));
    while stratum.iter().fold(false, |more, rule| rule.advance(agent) | more) {
        stratum.iter().for_each(|rule| rule.work(agent));
    }
    stratum.iter().for_each(|rule| rule.set_solving(agent, false));
}

impl<const ID: usize, Row> Default for Direct<ID, Row> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<const ID: usize, Row: Derivable> Default for Tabled<ID, Row> {
    fn default() -> Self {
        Self { table: RefCell::new(None), solving: Cell::new(false) }
    }
}

impl<const ID: usize, Row> std::fmt::Debug for Direct<ID, Row> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Direct").finish_non_exhaustive()
    }
}

impl<const ID: usize, Row: Derivable> std::fmt::Debug for Tabled<ID, Row> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tabled").finish_non_exhaustive()
    }
}

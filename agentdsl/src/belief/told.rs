//! A `pub` belief: its facts, and who stands behind each.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Deref;

use super::columns::{Pattern, Probe, Shape, Sourced};
use super::facts::{Facts, Raise, Sign, Store, View};
use super::relation::Relation;
use crate::Peer;
use crate::runtime::mind::{Job, Mind};
use crate::runtime::program::{Event, Program};
use crate::trace::hooks::{self, Label};
use crate::trace::{Shown, context};

type Support<F> = <<F as Store>::Row as Sourced>::With;

/// A fact, a source that gave or withdrew it, and whether the fact itself came or went with that.
pub type Telling<Row> = (Row, Peer, bool);

/// An event that is raised once the trace has its cause.
type Held<A, Row> = (Sign, fn(Telling<Row>) -> <A as Program>::Change, Telling<Row>);

/// A fact is believed for as long as one source supports it.
pub struct Told<F, With, S> {
    facts: Facts<F>,
    /// Each fact with a source in front, which is what `from who` queries.
    pub sources: Facts<Relation<With, S>>,
}

impl<F: Default, With, S> Default for Told<F, With, S> {
    fn default() -> Self {
        Self { facts: Facts::default(), sources: Facts::default() }
    }
}

impl<F, With, S> Deref for Told<F, With, S> {
    type Target = Facts<F>;

    fn deref(&self) -> &Facts<F> {
        &self.facts
    }
}

impl<F, S> Told<F, Support<F>, S>
where
    F: Store<Row: Sourced<With: 'static>, Shape = S>,
    S: Shape<F::Row> + Shape<Support<F>>,
{
    /// The key's columns hash alike in both relations, only one place further on.
    fn sources_of(row: &F::Row) -> Probe {
        let Probe { mask, hash } = <S as Shape<F::Row>>::probe(row);
        Probe { mask: mask << 1, hash }
    }

    /// Adds a fact that the agent starts with, before it has an address to be the source.
    pub fn insert(&mut self, row: F::Row) {
        self.facts.insert(row);
    }

    /// Makes the agent the source of the facts that it starts with.
    pub fn adopt(&mut self, me: &Peer) {
        for row in self.facts.0.candidates(View::Now, Probe::ALL) {
            self.sources.insert(row.clone().with(me.clone()));
        }
    }

    /// Adds a fact on the word of `source`.
    pub fn support(&mut self, row: F::Row, source: Peer) {
        self.facts.insert(row.clone());
        self.drop_orphans();
        self.sources.insert(row.with(source));
    }

    /// Takes back the word of `source`.
    pub fn withdraw(&mut self, row: F::Row, source: Peer) {
        let probe = Self::sources_of(&row);
        let given = row.clone().with(source);
        self.sources.0.remove(<S as Shape<Support<F>>>::probe(&given), |known| *known == given);
        if !self.sources.0.candidates(View::Now, probe).any(|known| row.is(known)) {
            self.facts.0.remove(<S as Shape<F::Row>>::probe(&row), |known| *known == row);
        }
    }

    /// Removes every fact that matches, whoever told it.
    pub fn remove(&mut self, pattern: impl Pattern<F::Row, S>) {
        self.facts.remove(pattern);
        self.drop_orphans();
    }

    /// Makes these the only facts, with the agent as a source of each.
    pub fn replace(&mut self, rows: impl Iterator<Item = F::Row>, me: &Peer) {
        self.facts.replace(rows);
        self.drop_orphans();
        self.adopt(me);
    }

    fn drop_orphans(&mut self) {
        for (_, row) in self.facts.0.changes().filter(|(sign, _)| *sign == Sign::Removed) {
            self.sources.0.remove(Self::sources_of(row), |known| row.is(known));
        }
    }

    /// Whether there may be something to commit.
    pub fn is_changed(&self) -> bool {
        self.facts.is_changed() || self.sources.is_changed()
    }

    /// Raises one event for each source that came or went.
    pub fn commit<A: Program>(
        &mut self,
        mind: &mut Mind<A>,
        label: Option<Label<F::Row>>,
        added: Raise<A, Telling<F::Row>>,
        removed: Raise<A, Telling<F::Row>>,
    ) {
        let mut tellings = Vec::new();
        self.sources.commit_with(mind, |_, sign, row| {
            if if sign == Sign::Added { added } else { removed }.is_some() {
                tellings.push((sign, F::Row::split(Cow::into_owned(row))));
            }
        });
        let (mut tellings, mut held) = (tellings.into_iter().peekable(), Vec::new());
        while let Some((sign, (source, row))) = tellings.next() {
            // The sources of one fact go together, and the fact goes with the last of them.
            let last = tellings.peek().is_none_or(|(next, (_, it))| (*next, it) != (sign, &row));
            let other_side = if sign == Sign::Added { View::Before } else { View::Now };
            let probe = <S as Shape<F::Row>>::probe(&row);
            let whole = last && !self.facts.0.candidates(other_side, probe).any(|it| *it == row);
            let Some(event) = (if sign == Sign::Added { added } else { removed }) else { continue };
            if context::is_on() {
                held.push((sign, event, (row, source, whole)));
            } else {
                mind.push(Job::Event(Event::Belief(event((row, source, whole)))));
            }
        }
        match label {
            Some(label) if !held.is_empty() => self.commit_traced(mind, &label, held),
            label => self.facts.commit(mind, label, None, None),
        }
    }

    /// A fact that came or went is the cause of the plans for it.
    #[cold]
    fn commit_traced<A: Program>(
        &mut self,
        mind: &mut Mind<A>,
        label: &Label<F::Row>,
        held: Vec<Held<A, F::Row>>,
    ) {
        let key = |sign, row: &F::Row| (sign == Sign::Added, <S as Shape<F::Row>>::probe(row).hash);
        let (outer, mut causes) = (context::get(), HashMap::new());
        self.facts.commit_with(mind, |_, sign, row| {
            let fact = Shown::new(label.ty, (label.show)(&row));
            causes.insert(key(sign, &row), hooks::belief_changed(sign == Sign::Added, fact));
        });
        for (sign, event, telling) in held {
            context::follow(causes.get(&key(sign, &telling.0)).copied().unwrap_or(outer.cause));
            mind.push(Job::Event(Event::Belief(event(telling))));
        }
        context::replace(outer);
    }
}

crate::show::opaque_debug!(Told<F, With, S>);

//! One belief's facts, as generated code queries and changes them.

use std::borrow::Cow;

use super::columns::{Pattern, Probe, Shape};
use super::watch;
use crate::runtime::mind::{Job, Mind};
use crate::runtime::program::{Event, Program};
use crate::show::opaque_debug;
use crate::trace::Shown;
use crate::trace::context::{self, Context};
use crate::trace::hooks::{self, Label};

/// Which side of an uncommitted change a query sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// With the change.
    Now,
    /// Without it.
    Before,
}

/// Which way a fact changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// It is believed now.
    Added,
    /// It no longer is.
    Removed,
}

/// Where facts are kept.
pub trait Store: Default {
    /// One fact.
    type Row: Clone + PartialEq + 'static;
    /// Which of its columns are the key.
    type Shape: Shape<Self::Row>;

    /// The rows that `probe` finds, and perhaps others, oldest first.
    fn candidates(&self, view: View, probe: Probe) -> impl Iterator<Item = &Self::Row>;

    /// Adds a row, in place of any other with its key.
    fn insert(&mut self, row: Self::Row);

    /// Removes the rows that `probe` finds and `matches` accepts.
    fn remove(&mut self, probe: Probe, matches: impl Fn(&Self::Row) -> bool);

    /// Whether there may be something to commit.
    fn is_changed(&self) -> bool;

    /// What a commit would report, perhaps with repeats.
    fn changes(&self) -> impl Iterator<Item = (Sign, &Self::Row)>;

    /// Makes the changes final, and reports them: removals first.
    fn commit(&mut self, changed: impl FnMut(Sign, Cow<'_, Self::Row>));

    /// Whether exactly this row is there now.
    #[inline]
    fn contains(&self, row: &Self::Row) -> bool {
        self.candidates(View::Now, Self::Shape::probe(row)).any(|known| known == row)
    }
}

/// Makes the event for a changed fact, for a belief that has a plan for it.
pub(super) type Raise<A, T> = Option<fn(T) -> <A as Program>::Change>;

/// A belief, or a rule whose facts are kept.
#[derive(Default)]
pub struct Facts<F>(pub(crate) F);

impl<F: Store> Facts<F> {
    /// The facts that match, oldest first. The agent is only there for a rule that needs it.
    #[inline]
    pub fn select<A, P: Pattern<F::Row, F::Shape>>(
        &self,
        _: &A,
        view: View,
        pattern: P,
    ) -> impl Iterator<Item = &F::Row> + use<'_, A, F, P> {
        let probe = pattern.probe();
        watch::note_read(self, probe);
        self.0.candidates(view, probe).filter(move |row| pattern.matches(row))
    }

    /// The facts that `probe` finds, as a read that a `wait!` depends on.
    pub(crate) fn watched(&self, probe: Probe) -> impl Iterator<Item = &F::Row> {
        watch::note_read(self, probe);
        self.0.candidates(View::Now, probe)
    }

    /// Adds a fact.
    #[inline]
    pub fn insert(&mut self, row: F::Row) {
        self.0.insert(row);
    }

    /// Removes every fact that matches.
    #[inline]
    pub fn remove(&mut self, pattern: impl Pattern<F::Row, F::Shape>) {
        self.0.remove(pattern.probe(), |row| pattern.matches(row));
    }

    /// Makes these the only facts. Those that stay raise no event, and keep their place.
    pub fn replace(&mut self, rows: impl Iterator<Item = F::Row>) {
        self.0.remove(Probe::ALL, |_| true);
        rows.for_each(|row| self.0.insert(row));
    }

    /// Whether there may be something to commit.
    #[inline]
    pub fn is_changed(&self) -> bool {
        self.0.is_changed()
    }

    /// Makes the changes final, raises their events, and wakes whatever waits for them.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn commit<A: Program>(
        &mut self,
        mind: &mut Mind<A>,
        label: Option<Label<F::Row>>,
        added: Raise<A, F::Row>,
        removed: Raise<A, F::Row>,
    ) {
        if let Some(label) = label.filter(|_| context::is_on()) {
            return self.commit_traced(mind, &label, [added, removed]);
        }
        self.commit_with(
            mind,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |mind, sign, row| {
                if let Some(event) = if sign == Sign::Added { added } else { removed } {
                    mind.push(Job::Event(Event::Belief(event(row.into_owned()))));
                }
            },
        );
    }

    /// Each change is the cause of the plan that it triggers.
    #[cold]
    fn commit_traced<A: Program>(
        &mut self,
        mind: &mut Mind<A>,
        label: &Label<F::Row>,
        [added, removed]: [Raise<A, F::Row>; 2],
    ) {
        self.commit_with(mind, |mind, sign, row| {
            let fact = Shown::new(label.ty, (label.show)(&row));
            let outer = context::replace(Context {
                cause: hooks::belief_changed(sign == Sign::Added, fact),
                goal: None,
            });
            if let Some(event) = if sign == Sign::Added { added } else { removed } {
                mind.push(Job::Event(Event::Belief(event(row.into_owned()))));
            }
            context::replace(outer);
        });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn commit_with<A: Program>(
        &mut self,
        mind: &mut Mind<A>,
        mut raise: impl FnMut(&mut Mind<A>, Sign, Cow<'_, F::Row>),
    ) {
        if !self.0.is_changed() {
            return;
        }
        let source = watch::source(self);
        self.0.commit(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |sign, row| {
                if let Some(more) = &mut mind.more {
                    more.watchers.changed(source, |mask| F::Shape::hash(&row, mask));
                }
                raise(mind, sign, row);
            },
        );
    }
}

opaque_debug!(Facts<F>);

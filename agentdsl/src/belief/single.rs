//! At most one fact: a belief with one value, or a flag.

use std::borrow::Cow;
use std::marker::PhantomData;

use super::columns::{Probe, Shape};
use super::facts::{Sign, Store, View};
use crate::show::opaque_debug;

/// One fact, stored in place.
pub struct Single<Row, S> {
    now: Option<Row>,
    /// What it was at the last commit, if it has been touched since.
    before: Option<Option<Row>>,
    shape: PhantomData<fn() -> S>,
}

impl<Row, S> Default for Single<Row, S> {
    fn default() -> Self {
        Self { now: None, before: None, shape: PhantomData }
    }
}

impl<Row: PartialEq, S> Single<Row, S> {
    #[inline]
    fn set(&mut self, row: Option<Row>) {
        if self.now != row {
            let old = std::mem::replace(&mut self.now, row);
            match &self.before {
                None => self.before = Some(old),
                Some(before) if *before == self.now => self.before = None,
                Some(_) => {}
            }
        }
    }
}

impl<Row: Clone + PartialEq + 'static, S: Shape<Row>> Store for Single<Row, S> {
    type Row = Row;
    type Shape = S;

    #[inline]
    fn candidates(&self, view: View, _: Probe) -> impl Iterator<Item = &Row> {
        self.before.as_ref().filter(|_| view == View::Before).unwrap_or(&self.now).iter()
    }

    #[inline]
    fn insert(&mut self, row: Row) {
        self.set(Some(row));
    }

    #[inline]
    fn remove(&mut self, _: Probe, matches: impl Fn(&Row) -> bool) {
        if self.now.as_ref().is_some_and(matches) {
            self.set(None);
        }
    }

    #[inline]
    fn is_changed(&self) -> bool {
        self.before.is_some()
    }

    fn changes(&self) -> impl Iterator<Item = (Sign, &Row)> {
        self.before.iter().flat_map(|before| {
            let removed = before.iter().map(|row| (Sign::Removed, row));
            removed.chain(self.now.iter().map(|row| (Sign::Added, row)))
        })
    }

    #[inline]
    fn commit(&mut self, mut changed: impl FnMut(Sign, Cow<'_, Row>)) {
        let Some(before) = self.before.take() else { return };
        if let Some(row) = before {
            changed(Sign::Removed, Cow::Owned(row));
        }
        if let Some(row) = &self.now {
            changed(Sign::Added, Cow::Borrowed(row));
        }
    }
}

opaque_debug!(Single<Row, S>);

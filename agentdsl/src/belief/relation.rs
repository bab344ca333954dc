//! Many facts, in the order in which they were added, with an index for each way they are asked for.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::OnceLock;

use super::columns::{Mask, Probe, Shape};
use super::facts::{Sign, Store, View};
use super::index::{END, Index, Numbers};
use crate::show::opaque_debug;

/// Dead rows are left in place until there are more of them than this, and than living ones.
const DEAD_ROWS_ALLOWED: usize = 32;

/// A set or a map of facts. It allocates nothing until it has one.
pub struct Relation<Row, S>(Option<Box<Table<Row>>>, PhantomData<fn() -> S>);

struct Table<Row> {
    rows: Vec<Option<Entry<Row>>>,
    /// No row before this one is alive.
    oldest: u32,
    /// Rows from this one on were added since the last commit.
    fresh: u32,
    dead: u32,
    /// The rows touched since the last commit. One may stand more than once.
    log: Vec<u32>,
    /// The values that have been replaced since then.
    replaced: Vec<Option<Row>>,
    /// The part of the log that a recursive rule is following up.
    frontier: Range<usize>,
    by_key: Index,
    /// The macro picks the columns, and their index is built when a query first uses it.
    others: OnceLock<Box<OtherIndex>>,
}

struct Entry<Row> {
    row: Row,
    dying: bool,
    /// Where its value at the last commit is in `replaced`, or else [`END`].
    replaced: u32,
}

struct OtherIndex {
    mask: Mask,
    index: Index,
    next: OnceLock<Box<OtherIndex>>,
}

impl<Row, S> Default for Relation<Row, S> {
    fn default() -> Self {
        Self(None, PhantomData)
    }
}

impl<Row> Table<Row> {
    #[cold]
    fn new() -> Box<Self> {
        let (rows, log, replaced, by_key, others) = Default::default();
        Box::new(Self {
            rows,
            oldest: 0,
            fresh: 0,
            dead: 0,
            log,
            replaced,
            frontier: 0..0,
            by_key,
            others,
        })
    }

    #[inline]
    fn visible(&self, number: u32, view: View) -> Option<&Row> {
        let entry = self.rows[number as usize].as_ref()?;
        match view {
            View::Now => (!entry.dying).then_some(&entry.row),
            View::Before if number >= self.fresh => None,
            View::Before => {
                self.replaced.get(entry.replaced as usize).map_or(Some(&entry.row), Option::as_ref)
            }
        }
    }

    #[inline]
    fn index<S: Shape<Row>>(&self, mask: Mask) -> &Index {
        if mask == S::KEY {
            return &self.by_key;
        }
        let mut place = &self.others;
        loop {
            let other = place.get_or_init(|| self.build::<S>(mask));
            if other.mask == mask {
                return &other.index;
            }
            place = &other.next;
        }
    }

    #[cold]
    fn build<S: Shape<Row>>(&self, mask: Mask) -> Box<OtherIndex> {
        let mut index = Index::default();
        for (number, entry) in (0..).zip(&self.rows) {
            if let Some(entry) = entry {
                index.push(S::hash(&entry.row, mask), number);
            }
        }
        Box::new(OtherIndex { mask, index, next: OnceLock::new() })
    }

    #[inline]
    fn for_other_indexes(&mut self, mut f: impl FnMut(Mask, &mut Index)) {
        let mut place = &mut self.others;
        while let Some(other) = place.get_mut() {
            f(other.mask, &mut other.index);
            place = &mut other.next;
        }
    }

    /// The numbers of the rows that `probe` may find, dead and dying ones among them.
    #[inline]
    fn numbers<S: Shape<Row>>(&self, probe: Probe) -> Numbers<'_> {
        match probe.mask {
            0 => Numbers::all(self.oldest..self.rows.len() as u32),
            mask => self.index::<S>(mask).rows(probe.hash),
        }
    }

    /// Takes a dying row out for good, and gives its value at the last commit, if it had one.
    #[inline]
    fn bury<S: Shape<Row>>(&mut self, number: u32) -> Option<Row> {
        let Entry { row, replaced, .. } = self.rows[number as usize].take()?;
        self.by_key.remove(S::hash(&row, S::KEY), number);
        self.for_other_indexes(|mask, index| index.remove(S::hash(&row, mask), number));
        self.dead += 1;
        let before = self.replaced.get_mut(replaced as usize).and_then(Option::take);
        (number < self.fresh).then(|| before.unwrap_or(row))
    }

    /// Forgets the changes, and frees what they have left unused.
    #[inline]
    fn tidy(&mut self) {
        self.log.clear();
        self.replaced.clear();
        if self.log.capacity() > 1024 {
            (self.log, self.replaced) = Default::default();
        }
        self.frontier = 0..0;
        if self.dead > 0 {
            if self.dead as usize > DEAD_ROWS_ALLOWED.max(self.rows.len() / 2) {
                self.compact();
            }
            while self.rows.get(self.oldest as usize).is_some_and(Option::is_none) {
                self.oldest += 1;
            }
        }
        self.fresh = self.rows.len() as u32;
    }

    #[cold]
    fn compact(&mut self) {
        let mut kept = 0..;
        let number = |entry: &Option<_>| entry.as_ref().and_then(|_| kept.next()).unwrap_or(END);
        let moved: Vec<u32> = self.rows.iter().map(number).collect();
        self.rows.retain(Option::is_some);
        self.rows.shrink_to(self.rows.len() * 4 + 2 * DEAD_ROWS_ALLOWED);
        self.by_key.renumber(&moved);
        self.for_other_indexes(|_, index| index.renumber(&moved));
        (self.oldest, self.dead) = (0, 0);
    }
}

struct Rows<'a, Row> {
    table: Option<(&'a Table<Row>, Numbers<'a>)>,
    view: View,
}

impl<'a, Row> Iterator for Rows<'a, Row> {
    type Item = &'a Row;

    #[inline]
    fn next(&mut self) -> Option<&'a Row> {
        let (table, numbers) = self.table.as_mut()?;
        numbers.find_map(|number| table.visible(number, self.view))
    }
}

impl<Row: Clone + PartialEq + 'static, S: Shape<Row>> Store for Relation<Row, S> {
    type Row = Row;
    type Shape = S;

    #[inline]
    fn candidates(&self, view: View, probe: Probe) -> impl Iterator<Item = &Row> {
        Rows { table: self.0.as_deref().map(|table| (table, table.numbers::<S>(probe))), view }
    }

    /// A new value for a known key keeps the key's place in the order.
    #[inline]
    fn insert(&mut self, row: Row) {
        let table = &mut **self.0.get_or_insert_with(Table::new);
        let new = u32::try_from(table.rows.len()).expect("fewer than four billion facts");
        let has_key = |number: u32| {
            table.rows[number as usize].as_ref().is_some_and(|it| S::same_key(&it.row, &row))
        };
        let Some(number) = table.by_key.find_or_push(S::hash(&row, S::KEY), new, has_key) else {
            table.for_other_indexes(|mask, index| index.push(S::hash(&row, mask), new));
            table.rows.push(Some(Entry { row, dying: false, replaced: END }));
            return table.log.push(new);
        };
        let Some(entry) = &mut table.rows[number as usize] else { return };
        let differs = !S::same_value(&entry.row, &row);
        if std::mem::take(&mut entry.dying) || differs {
            table.log.push(number);
        }
        if differs {
            let old = std::mem::replace(&mut entry.row, row);
            if entry.replaced == END && number < table.fresh {
                entry.replaced = table.replaced.len() as u32;
                table.replaced.push(Some(old));
            }
        }
    }

    #[inline]
    fn remove(&mut self, probe: Probe, matches: impl Fn(&Row) -> bool) {
        let Some(table) = &mut self.0 else { return };
        let mut log = std::mem::take(&mut table.log);
        let known = log.len();
        log.extend(
            table
                .numbers::<S>(probe)
                .filter(|number| table.visible(*number, View::Now).is_some_and(&matches)),
        );
        for number in &log[known..] {
            table.rows[*number as usize].iter_mut().for_each(|entry| entry.dying = true);
        }
        table.log = log;
    }

    #[inline]
    fn is_changed(&self) -> bool {
        self.0.as_ref().is_some_and(|table| !table.log.is_empty())
    }

    fn changes(&self) -> impl Iterator<Item = (Sign, &Row)> {
        self.0.iter().flat_map(|table| {
            let sides = table
                .log
                .iter()
                .map(|it| (table.visible(*it, View::Before), table.visible(*it, View::Now)));
            let changed = sides.filter(|(before, now)| {
                !before.zip(*now).is_some_and(|(a, b)| std::ptr::eq(a, b) || S::same_value(a, b))
            });
            changed.flat_map(|(before, now)| {
                before
                    .map(|row| (Sign::Removed, row))
                    .into_iter()
                    .chain(now.map(|row| (Sign::Added, row)))
            })
        })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn commit(&mut self, mut changed: impl FnMut(Sign, Cow<'_, Row>)) {
        let Some(table) = self.0.as_deref_mut() else { return };
        for at in 0..table.log.len() {
            let number = table.log[at];
            let removed = match &mut table.rows[number as usize] {
                Some(entry) if entry.dying => table.bury::<S>(number),
                Some(entry) => {
                    table.replaced.get_mut(entry.replaced as usize).and_then(Option::take).filter(
                        |old| {
                            let is_back = S::same_value(old, &entry.row);
                            entry.replaced = if is_back { END } else { entry.replaced };
                            !is_back
                        },
                    )
                }
                None => None,
            };
            if let Some(row) = removed {
                changed(Sign::Removed, Cow::Owned(row));
            }
        }
        for number in table.log.iter().filter(|_| !table.replaced.is_empty()) {
            if let Some(entry) = &mut table.rows[*number as usize]
                && std::mem::replace(&mut entry.replaced, END) != END
            {
                changed(Sign::Added, Cow::Borrowed(&entry.row));
            }
        }
        for entry in table.rows[table.fresh as usize..].iter().flatten() {
            changed(Sign::Added, Cow::Borrowed(&entry.row));
        }
        table.tidy();
    }
}

impl<Row, S> Relation<Row, S> {
    /// The rows that the last round of a recursive rule added or marked.
    pub(super) fn frontier(&self) -> impl Iterator<Item = &Row> {
        self.0.iter().flat_map(|table| {
            let touched = table.log[table.frontier.clone()].iter();
            touched.filter_map(|number| Some(&table.rows[*number as usize].as_ref()?.row))
        })
    }

    /// Ends a round, and says whether it touched anything.
    pub(super) fn advance(&mut self) -> bool {
        self.0.as_mut().is_some_and(|table| {
            table.frontier = table.frontier.end..table.log.len();
            !table.frontier.is_empty()
        })
    }
}

opaque_debug!(Relation<Row, S>);

//! Many facts, in the order in which they were added, with an index for each way they are asked for.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::OnceLock;

use super::columns::{Mask, Probe, Shape};
use super::facts::{Sign, Store, View};
use super::index::{END, Index};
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
    /// The part of the log that a recursive rule is following up.
    frontier: Range<usize>,
    by_key: Index,
    /// The macro picks the columns, and their index is built when a query first uses it.
    others: OnceLock<Box<OtherIndex>>,
}

struct Entry<Row> {
    row: Row,
    dying: bool,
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
        let (rows, log, by_key, others) = Default::default();
        Box::new(Self { rows, oldest: 0, fresh: 0, dead: 0, log, frontier: 0..0, by_key, others })
    }

    #[inline]
    fn visible(&self, number: u32, view: View) -> Option<&Row> {
        let entry = self.rows[number as usize].as_ref()?;
        let visible = match view {
            View::Now => !entry.dying,
            View::Before => number < self.fresh,
        };
        visible.then_some(&entry.row)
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
        let end = self.rows.len() as u32;
        if probe.mask == 0 {
            return Numbers { index: None, next: self.oldest, end };
        }
        let index = self.index::<S>(probe.mask);
        Numbers { index: Some(index), next: index.first(probe.hash), end }
    }

    /// Marks or unmarks the rows that `probe` finds, as `dying` decides.
    #[inline]
    fn mark<S: Shape<Row>>(&mut self, probe: Probe, mut dying: impl FnMut(&Row) -> Option<bool>) {
        let mut log = std::mem::take(&mut self.log);
        let before = log.len();
        log.extend(self.numbers::<S>(probe).filter(|number| {
            let entry = self.rows[*number as usize].as_ref();
            entry.is_some_and(|entry| dying(&entry.row) == Some(!entry.dying))
        }));
        for number in &log[before..] {
            if let Some(entry) = &mut self.rows[*number as usize] {
                entry.dying = !entry.dying;
            }
        }
        self.log = log;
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

struct Numbers<'a> {
    index: Option<&'a Index>,
    next: u32,
    end: u32,
}

impl Iterator for Numbers<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let number = Some(self.next).filter(|number| *number < self.end)?;
        self.next = self.index.map_or(number + 1, |index| index.after(number));
        Some(number)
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

    #[inline]
    fn insert(&mut self, row: Row) {
        let table = self.0.get_or_insert_with(Table::new);
        let probe = S::probe(&row);
        let mut known = false;
        table.mark::<S>(probe, |old| {
            let same = S::same_key(old, &row).then(|| *old == row)?;
            known |= same;
            Some(!same)
        });
        if known {
            return;
        }
        let number = u32::try_from(table.rows.len()).expect("fewer than four billion facts");
        table.by_key.push(probe.hash, number);
        table.for_other_indexes(|mask, index| index.push(S::hash(&row, mask), number));
        table.rows.push(Some(Entry { row, dying: false }));
        table.log.push(number);
    }

    #[inline]
    fn remove(&mut self, probe: Probe, matches: impl Fn(&Row) -> bool) {
        if let Some(table) = &mut self.0 {
            table.mark::<S>(probe, |row| matches(row).then_some(true));
        }
    }

    #[inline]
    fn is_changed(&self) -> bool {
        self.0.as_ref().is_some_and(|table| !table.log.is_empty())
    }

    fn changes(&self) -> impl Iterator<Item = (Sign, &Row)> {
        self.0.iter().flat_map(|table| {
            table.log.iter().filter_map(|number| {
                match (table.visible(*number, View::Before), table.visible(*number, View::Now)) {
                    (Some(row), None) => Some((Sign::Removed, row)),
                    (None, Some(row)) => Some((Sign::Added, row)),
                    _ => None,
                }
            })
        })
    }

    #[inline]
    fn commit(&mut self, mut changed: impl FnMut(Sign, Cow<'_, Row>)) {
        let Some(table) = &mut self.0 else { return };
        for at in 0..table.log.len() {
            let number = table.log[at];
            let Some(Entry { row, .. }) = table.rows[number as usize].take_if(|it| it.dying) else {
                continue;
            };
            table.by_key.remove(S::hash(&row, S::KEY), number);
            table.for_other_indexes(|mask, index| index.remove(S::hash(&row, mask), number));
            table.dead += 1;
            if number < table.fresh {
                changed(Sign::Removed, Cow::Owned(row));
            }
        }
        for entry in table.rows[table.fresh as usize..].iter().flatten() {
            changed(Sign::Added, Cow::Borrowed(&entry.row));
        }
        table.log.clear();
        table.log.shrink_to(1024);
        table.frontier = 0..0;
        if table.dead as usize > DEAD_ROWS_ALLOWED.max(table.rows.len() / 2) {
            table.compact();
        }
        while table.rows.get(table.oldest as usize).is_some_and(Option::is_none) {
            table.oldest += 1;
        }
        table.fresh = table.rows.len() as u32;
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

//! Finds a relation's rows by the hash of some of their columns, oldest first.
//!
//! It knows only hashes and row numbers, so it is compiled once for all relations.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

pub(super) const END: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Index {
    chains: HashTable<Chain>,
    /// For each row, its neighbours among the rows with the same hash.
    links: Vec<Link>,
}

struct Chain {
    hash: u64,
    first: u32,
    last: u32,
}

#[derive(Clone, Copy)]
struct Link {
    previous: u32,
    next: u32,
}

impl Index {
    /// Adds a row that is newer than all the others.
    #[inline]
    pub(super) fn push(&mut self, hash: u64, row: u32) {
        self.search_then_push(hash, row, |_| None);
    }

    /// The first row with this hash that `is_it` accepts. If there is none, adds `new`.
    #[inline]
    pub(super) fn find_or_push(
        &mut self,
        hash: u64,
        new: u32,
        mut is_it: impl FnMut(u32) -> bool,
    ) -> Option<u32> {
        self.search_then_push(hash, new, |mut rows| rows.find(|row| is_it(*row)))
    }

    /// Only `search` walks the rows with this hash, of which there may be any number.
    #[inline]
    fn search_then_push(
        &mut self,
        hash: u64,
        new: u32,
        search: impl FnOnce(Numbers<'_>) -> Option<u32>,
    ) -> Option<u32> {
        let previous = match self.chains.entry(hash, |it| it.hash == hash, |it| it.hash) {
            Entry::Occupied(chain) => {
                let chain = chain.into_mut();
                let rows =
                    Numbers { links: Some(&self.links), next: chain.first, last: chain.last };
                if let Some(found) = search(rows) {
                    return Some(found);
                }
                self.links[chain.last as usize].next = new;
                std::mem::replace(&mut chain.last, new)
            }
            Entry::Vacant(place) => {
                place.insert(Chain { hash, first: new, last: new });
                END
            }
        };
        self.links.resize(new as usize + 1, Link { previous, next: END });
        None
    }

    #[inline]
    pub(super) fn remove(&mut self, hash: u64, row: u32) {
        let Link { previous, next } = self.links[row as usize];
        let Ok(mut chain) = self.chains.find_entry(hash, |it| it.hash == hash) else { return };
        match previous {
            END if next == END => {
                chain.remove();
                return;
            }
            END => chain.get_mut().first = next,
            _ => self.links[previous as usize].next = next,
        }
        match next {
            END => chain.get_mut().last = previous,
            _ => self.links[next as usize].previous = previous,
        }
    }

    #[inline]
    pub(super) fn rows(&self, hash: u64) -> Numbers<'_> {
        let chain = self.chains.find(hash, |it| it.hash == hash);
        let (next, last) = chain.map_or((END, END), |chain| (chain.first, chain.last));
        Numbers { links: Some(&self.links), next, last }
    }

    /// Follows a compaction, in which row `n` moved to `moved[n]`, or went if that is [`END`].
    pub(super) fn renumber(&mut self, moved: &[u32]) {
        let to = |row: u32| moved.get(row as usize).copied().unwrap_or(END);
        let mut rows = moved.iter();
        self.links.retain_mut(|link| {
            *link = Link { previous: to(link.previous), next: to(link.next) };
            rows.next().is_some_and(|row| *row != END)
        });
        for chain in &mut self.chains {
            (chain.first, chain.last) = (to(chain.first), to(chain.last));
        }
        self.links.shrink_to(self.links.len() * 4 + 64);
        self.chains.shrink_to(self.chains.len() * 4 + 16, |it| it.hash);
    }
}

/// Some row numbers, in ascending order.
pub(super) struct Numbers<'a> {
    /// Absent if they are consecutive.
    links: Option<&'a [Link]>,
    next: u32,
    /// Most chains have one row, and knowing where they end saves a look at the links.
    last: u32,
}

impl Numbers<'_> {
    #[inline]
    pub(super) fn all(rows: std::ops::Range<u32>) -> Self {
        let next = if rows.is_empty() { END } else { rows.start };
        Self { links: None, next, last: rows.end.wrapping_sub(1) }
    }
}

impl Iterator for Numbers<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let number = Some(self.next).filter(|number| *number != END)?;
        self.next = match self.links {
            _ if number == self.last => END,
            Some(links) => links[number as usize].next,
            None => number + 1,
        };
        Some(number)
    }
}

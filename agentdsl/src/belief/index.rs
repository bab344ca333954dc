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
        let previous = match self.chains.entry(hash, |it| it.hash == hash, |it| it.hash) {
            Entry::Occupied(mut chain) => std::mem::replace(&mut chain.get_mut().last, row),
            Entry::Vacant(place) => {
                place.insert(Chain { hash, first: row, last: row });
                END
            }
        };
        self.links.resize(row as usize + 1, Link { previous, next: END });
        if previous != END {
            self.links[previous as usize].next = row;
        }
    }

    #[inline]
    pub(super) fn remove(&mut self, hash: u64, row: u32) {
        let Link { previous, next } = self.links[row as usize];
        let Ok(mut chain) = self.chains.find_entry(hash, |it| it.hash == hash) else { return };
        match previous {
            END if next == END => return drop(chain.remove()),
            END => chain.get_mut().first = next,
            _ => self.links[previous as usize].next = next,
        }
        match next {
            END => chain.get_mut().last = previous,
            _ => self.links[next as usize].previous = previous,
        }
    }

    #[inline]
    pub(super) fn first(&self, hash: u64) -> u32 {
        self.chains.find(hash, |it| it.hash == hash).map_or(END, |chain| chain.first)
    }

    #[inline]
    pub(super) fn after(&self, row: u32) -> u32 {
        self.links[row as usize].next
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

//! One operation is a goal whose context joins two relations, with the first argument known.

use std::hint::black_box;

use agentdsl::prelude::*;
use foldhash::HashMap;

use super::key::{Key, rows_for_each_key};
use super::{BY_HAND, NEAR_HAND_WRITTEN};
use crate::row::{Row, time};
use crate::size::Size;
use crate::solo::Solo;

const LOOKUPS: u64 = 200_000;

/// Asks for the sum of the floors on which these items are kept.
struct Locate<K>(Vec<K>);

/// Two relations of this many facts: each item is in a bin, and each bin is on a floor.
#[derive(Clone, Copy)]
struct Stock(u64);

impl Stock {
    /// Multiplying by a prime scatters the lookups, so that they do not just walk through memory.
    fn scatter(self, number: u64) -> u64 {
        number * 7_919 % self.0
    }

    fn bins<K: Key>(self) -> impl Iterator<Item = (K, K)> {
        (0..self.0).map(move |item| (K::numbered(item), K::numbered(self.scatter(item))))
    }

    fn floors<K: Key>(self) -> impl Iterator<Item = (K, u64)> {
        (0..self.0).map(|bin| (K::numbered(bin), bin))
    }

    fn trial<K: Key>(self, lookups: u64, mut locate: impl FnMut(Locate<K>) -> u64) -> f64 {
        locate(Locate(vec![K::numbered(0)]));
        let items = (0..lookups).map(|lookup| self.scatter(lookup));
        let expected = items.clone().map(|item| self.scatter(item)).sum();
        let request = Locate(items.map(K::numbered).collect());
        time(lookups, expected, || locate(request))
    }
}

macro_rules! indexed_join {
    () => {
        agent! {
            struct Clerk;

            belief kept_in(K, K);
            belief stands_on(K, u64);
            goal floor_of(item: K) -> u64;

            +!floor_of(item) if kept_in(item, bin), stands_on(bin, floor) => black_box(floor),

            on Locate(items): Locate<K> -> u64 => {
                let mut total = 0;
                for item in items {
                    let floor = !floor_of(item);
                    total += floor;
                }
                total
            }
        }

        pub fn rows(size: Size) -> [Row; 1] {
            let (stock, lookups) = (Stock(size.of(10_000)), size.fixed(LOOKUPS));
            let ours = move || {
                let bins = stock.bins().map(|(item, bin)| clerk::belief::KeptIn(item, bin));
                let floors = stock.floors().map(|(bin, floor)| clerk::belief::StandsOn(bin, floor));
                let mut clerk = Solo::new(Clerk::new().believing(bins).believing(floors));
                stock.trial(lookups, |request| clerk.ask(request))
            };
            let by_hand = move || {
                let clerk = ByHand::<K>::new(stock);
                stock.trial(lookups, |request| clerk.locate(request))
            };
            let name = format!("reasoning/indexed_join{}", K::SUFFIX);
            [Row::new(name, NEAR_HAND_WRITTEN, ours).beside(BY_HAND, by_hand)]
        }
    };
}

rows_for_each_key!(indexed_join);

/// Like the agent's relations, these allow a key several values.
struct ByHand<K> {
    kept_in: HashMap<K, Vec<K>>,
    stands_on: HashMap<K, Vec<u64>>,
}

impl<K: Key> ByHand<K> {
    fn new(stock: Stock) -> Self {
        Self {
            kept_in: stock.bins().map(|(item, bin)| (item, vec![bin])).collect(),
            stands_on: stock.floors().map(|(bin, floor)| (bin, vec![floor])).collect(),
        }
    }

    fn floor_of(&self, item: &K) -> Option<u64> {
        self.kept_in.get(item)?.iter().find_map(|bin| self.stands_on.get(bin)?.first().copied())
    }

    fn locate(&self, Locate(items): Locate<K>) -> u64 {
        items.into_iter().map(|item| black_box(self.floor_of(&item).expect("a floor"))).sum()
    }
}

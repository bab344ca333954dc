//! Which of another node's messages have been taken, so that a copy goes no further.

use std::collections::BTreeMap;

use super::wire::Stamp;

/// Past this the oldest range is forgotten, and it is for the role to recognise a copy from it.
const MOST_RANGES: usize = 4096;

#[derive(Default)]
pub(super) struct Seen {
    run: u32,
    /// From the first number of each unbroken range to its last.
    ranges: BTreeMap<u64, u64>,
}

impl Seen {
    pub(super) fn contains(&self, Stamp { run, number }: Stamp) -> bool {
        let nearest = self.ranges.range(..=number).next_back();
        run == self.run && nearest.is_some_and(|(_, last)| number <= *last)
    }

    /// Adds a stamp that it does not contain.
    pub(super) fn insert(&mut self, Stamp { run, number }: Stamp) {
        if run != self.run {
            *self = Self { run, ranges: BTreeMap::new() };
        }
        let before = self.ranges.range(..number).next_back();
        let first = before.filter(|(_, last)| **last == number - 1).map(|(first, _)| *first);
        let last = number.checked_add(1).and_then(|next| self.ranges.remove(&next));
        self.ranges.insert(first.unwrap_or(number), last.unwrap_or(number));
        if self.ranges.len() > MOST_RANGES {
            self.ranges.pop_first();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stamp(number: u64) -> Stamp {
        Stamp { run: 1, number }
    }

    #[test]
    fn numbers_in_any_order_merge_into_one_range() {
        let mut numbers: Vec<_> = (0..500).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut numbers);
        let mut seen = Seen::default();
        for number in numbers {
            assert!(!seen.contains(stamp(number)));
            seen.insert(stamp(number));
            assert!(seen.contains(stamp(number)));
        }
        assert_eq!(seen.ranges, [(0, 499)].into());
    }

    #[test]
    fn scattered_numbers_take_bounded_room() {
        let mut seen = Seen::default();
        (0..10_000).map(|n| n * 2).chain([u64::MAX]).for_each(|number| seen.insert(stamp(number)));
        assert_eq!(seen.ranges.len(), MOST_RANGES);
    }
}

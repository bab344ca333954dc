//! One operation replaces the value of a keyed belief, and runs the plan that this triggers.

use std::hint::black_box;
use std::sync::Arc;

use agentdsl::prelude::*;
use foldhash::HashMap;

use super::key::{Key, rows_for_each_key};
use super::{BY_HAND, NEAR_HAND_WRITTEN};
use crate::row::{Row, time};
use crate::size::Size;
use crate::solo::Solo;

const ROUNDS: u64 = 500;

/// A new level for every sensor.
struct Readings<K>(Arc<[K]>, u64);

struct Total;

/// Times the rounds of readings, and the reading of the total after them.
fn trial<K: Key, S>(
    sensors: u64,
    start: impl Fn(&[K]) -> S,
    read: impl Fn(&mut S, Readings<K>),
    total: impl Fn(&mut S) -> u64,
) -> f64 {
    let keys: Arc<[K]> = (0..sensors).map(K::numbered).collect();
    let mut monitor = start(&keys);
    time(sensors * ROUNDS, sensors * (1..=ROUNDS).sum::<u64>(), || {
        (1..=ROUNDS).for_each(|level| read(&mut monitor, Readings(keys.clone(), level)));
        total(&mut monitor)
    })
}

macro_rules! belief_update {
    () => {
        agent! {
            struct Monitor { total: u64 = 0 }

            belief level(K): u64;

            on Readings(sensors, value): Readings<K> => for sensor in sensors.iter() {
                +level(sensor, value);
            },
            +level(_, value) => self.total += black_box(value),
            on Total -> u64 => self.total,
        }

        pub fn rows(size: Size) -> [Row; 1] {
            let sensors = size.of(1_000);
            let start = |keys: &[K]| {
                let levels = keys.iter().cloned().map(|key| monitor::belief::Level(key, 0));
                Solo::new(Monitor::new().believing(levels))
            };
            let ours = move || trial(sensors, start, |it, new| it.send(new), |it| it.ask(Total));
            let by_hand = move || trial::<K, _>(sensors, ByHand::new, ByHand::read, |it| it.total);
            let name = format!("reasoning/belief_update{}", K::SUFFIX);
            [Row::new(name, NEAR_HAND_WRITTEN, ours).beside(BY_HAND, by_hand)]
        }
    };
}

rows_for_each_key!(belief_update);

struct ByHand<K> {
    levels: HashMap<K, u64>,
    total: u64,
}

impl<K: Key> ByHand<K> {
    fn new(sensors: &[K]) -> Self {
        Self { levels: sensors.iter().map(|key| (key.clone(), 0)).collect(), total: 0 }
    }

    fn read(&mut self, Readings(sensors, value): Readings<K>) {
        for sensor in sensors.iter() {
            let old = match self.levels.get_mut(sensor) {
                Some(level) => Some(std::mem::replace(level, value)),
                None => self.levels.insert(sensor.clone(), value),
            };
            if old != Some(value) {
                self.total += black_box(value);
            }
        }
    }
}

//! A bad network for a `Sim`'s protocol messages.

use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;

use crate::time::{millis, nanos};

/// As many tries as are made before a message counts as lost.
const MOST_TRIES: u32 = 100;

/// How a [`Sim`](crate::Sim) mistreats protocol messages, and whom it crashes. Its seed decides which.
///
/// As between two nodes over UDP, a message is sent again until it is acknowledged, and an
/// acknowledgement can be lost too. Other mail is never affected.
#[derive(Clone, Debug)]
#[must_use]
pub struct Faults {
    loss: f64,
    duplication: f64,
    delay: Range<Duration>,
    resend: Option<Duration>,
    partition: (f64, Duration),
    crashes: Vec<(String, f64, Range<Duration>)>,
}

impl Default for Faults {
    fn default() -> Self {
        Self {
            loss: 0.0,
            duplication: 0.0,
            delay: Duration::ZERO..Duration::ZERO,
            resend: Some(millis(200)),
            partition: (0.0, millis(1)),
            crashes: Vec::new(),
        }
    }
}

impl Faults {
    /// The chance, from 0 to 1, that each transmission is lost.
    pub fn loss(self, chance: f64) -> Self {
        Self { loss: chance, ..self }
    }

    /// The chance, from 0 to 1, that each transmission arrives twice.
    pub fn duplication(self, chance: f64) -> Self {
        Self { duplication: chance, ..self }
    }

    /// How long each transmission takes. They differ, so messages overtake each other.
    pub fn delay(self, range: Range<Duration>) -> Self {
        Self { delay: range, ..self }
    }

    /// How soon a message is sent again, or `None` for never. The default is 200 ms.
    pub fn resend_after(self, interval: Option<Duration>) -> Self {
        Self { resend: interval, ..self }
    }

    /// The chance, from 0 to 1, that in each `period` the agents are split into two sides, between
    /// which nothing passes until it ends.
    pub fn partition(self, chance: f64, period: Duration) -> Self {
        Self { partition: (chance, period.max(Duration::from_nanos(1))), ..self }
    }

    /// The chance, from 0 to 1, that the agent with this name is [crashed](crate::Sim::crash), at
    /// some time in this range from now. Call it again for other agents.
    pub fn crash(mut self, name: impl Into<String>, chance: f64, when: Range<Duration>) -> Self {
        self.crashes.push((name.into(), chance, when));
        self
    }

    /// Who is crashed in this run, and after how long.
    pub(crate) fn crashes(&self, rng: &mut Rng) -> Vec<(String, Duration)> {
        let draw = |(name, chance, when): &(String, f64, _)| {
            (rng.f64() < *chance).then(|| (name.clone(), within(when, rng)))
        };
        self.crashes.iter().filter_map(draw).collect()
    }

    /// How long a partition still keeps two agents apart, each given by its seed.
    fn time_apart(&self, time: Duration, ends: [u64; 2], network: u64) -> Duration {
        let (chance, period) = (self.partition.0, nanos(self.partition.1));
        let is_apart = |slot: &u64| {
            let mut rng = Rng::with_seed(network ^ Rng::with_seed(*slot).u64(..));
            let (is_split, sides) = (rng.f64() < chance, rng.u64(..));
            let [from, to] = ends.map(|agent| Rng::with_seed(agent ^ sides).bool());
            is_split && from != to
        };
        let first = nanos(time) / period;
        let slots = (first..u64::MAX).take_while(is_apart).count() as u64;
        Duration::from_nanos((first + slots).saturating_mul(period)).saturating_sub(time)
    }

    /// After how long each copy of one message arrives, soonest first.
    pub(crate) fn arrivals(
        &self,
        rng: &mut Rng,
        now: Duration,
        ends: [u64; 2],
        network: u64,
    ) -> Vec<Duration> {
        let (mut arrivals, mut next_try) = (Vec::new(), Duration::ZERO);
        for _ in 0..self.resend.map_or(1, |_| MOST_TRIES) {
            let apart = self.time_apart(now.saturating_add(next_try), ends, network);
            let sent = next_try.saturating_add(apart);
            next_try = sent.saturating_add(self.resend.unwrap_or_default());
            if rng.f64() < self.loss || (self.resend.is_none() && !apart.is_zero()) {
                continue;
            }
            for _ in 0..=u8::from(rng.f64() < self.duplication) {
                arrivals.push(sent.saturating_add(within(&self.delay, rng)));
            }
            let is_acknowledged = rng.f64() >= self.loss;
            if is_acknowledged {
                break;
            }
        }
        arrivals.sort_unstable();
        arrivals
    }
}

fn within(range: &Range<Duration>, rng: &mut Rng) -> Duration {
    let spread = nanos(range.end.saturating_sub(range.start));
    range.start.saturating_add(Duration::from_nanos(rng.u64(..spread.max(1))))
}

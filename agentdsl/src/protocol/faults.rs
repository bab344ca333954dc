//! A bad network for a `Sim`'s protocol messages.

use std::ops::Range;
use std::time::Duration;

use crate::time::millis;

/// As many tries as are made before a message counts as lost.
const MOST_TRIES: u32 = 100;

/// How a [`Sim`](crate::Sim) mistreats protocol messages. Its seed decides which.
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
}

impl Default for Faults {
    fn default() -> Self {
        Self {
            loss: 0.0,
            duplication: 0.0,
            delay: Duration::ZERO..Duration::ZERO,
            resend: Some(millis(200)),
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

    /// After how long each copy of one message arrives, soonest first.
    pub(crate) fn arrivals(&self, rng: &mut fastrand::Rng) -> Vec<Duration> {
        let mut arrivals = Vec::new();
        for tries in 0..self.resend.map_or(1, |_| MOST_TRIES) {
            if rng.f64() < self.loss {
                continue;
            }
            let sent = self
                .resend
                .unwrap_or_default()
                .saturating_mul(tries)
                .saturating_add(self.delay.start);
            let spread = crate::time::nanos(self.delay.end.saturating_sub(self.delay.start));
            for _ in 0..=u8::from(rng.f64() < self.duplication) {
                arrivals.push(sent.saturating_add(Duration::from_nanos(rng.u64(..spread.max(1)))));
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

//! The messages and the state of the agents. Every library runs these, and adds only the delivery.

use std::hint::black_box;
use std::ops::Range;
use std::time::Duration;

use super::finish::Finish;
use super::payload::Payload;

/// Goes round a ring, adding up the places that it visits.
pub struct Token<P> {
    visits_left: u64,
    trail: u64,
    payload: P,
}

impl<P: Payload> Token<P> {
    pub fn new(visits: u64) -> Self {
        Self { visits_left: visits, trail: 0, payload: P::new(visits) }
    }
}

/// One agent of a ring.
pub struct Station {
    pub place: u64,
    /// Rounds of arithmetic for each visit.
    pub chore: u32,
    pub finish: Finish,
}

impl Station {
    /// Handles a token, and says whether it goes on to the next station.
    #[inline]
    pub fn visit<P: Payload>(&self, token: &mut Token<P>) -> bool {
        token.trail += self.place;
        token.visits_left -= 1;
        if self.chore > 0 {
            churn(token.trail, self.chore);
            if self.finish.is_called_off() {
                token.visits_left = 0;
            }
        }
        if token.visits_left == 0 {
            self.finish.report(token.trail + token.payload.digest());
        }
        token.visits_left > 0
    }
}

/// Never inlined, so that every library runs the same machine code.
#[inline(never)]
fn churn(seed: u64, rounds: u32) {
    let mix = |state: u64, _| (state ^ (state >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    black_box((0..rounds).fold(black_box(seed), mix));
}

/// Adds up values, and reports once for each batch, so that reporting costs next to nothing.
pub struct Tally {
    batch: u64,
    count: u64,
    sum: u64,
    finish: Finish,
}

impl Tally {
    pub fn new(batch: u64, finish: Finish) -> Self {
        Self { batch, count: 0, sum: 0, finish }
    }

    #[inline]
    pub fn add(&mut self, value: u64) {
        self.sum += value;
        self.count += 1;
        if self.count == self.batch {
            self.finish.report(self.sum);
            (self.count, self.sum) = (0, 0);
        }
    }
}

/// Has an agent send, or ask, this many times.
#[derive(Clone, Copy)]
pub struct Burst(pub u64);

impl Burst {
    pub fn payloads<P: Payload>(self) -> impl Iterator<Item = P> + Send {
        (0..self.0).map(P::new)
    }

    pub fn digest<P: Payload>(self) -> u64 {
        self.payloads::<P>().map(|payload| payload.digest()).sum()
    }
}

/// A message that is only sent.
pub struct Note<P>(pub P);

/// A message that is answered with its digest.
pub struct Question<P>(pub P);

/// What a parent agent is told.
pub enum Order {
    /// Spawn a child for each number, and keep its address.
    Spawn(Range<u64>),
    /// Send each child a [`RollCall`].
    CallRoll,
}

pub struct RollCall;

/// An agent that reports its number when it starts, and again at each [`RollCall`].
pub struct Pupil {
    pub number: u64,
    pub finish: Finish,
}

impl Pupil {
    pub fn answer(&self) {
        self.finish.report(self.number);
    }
}

/// Has an agent set this many timers, each of which adds its milliseconds to a [`Tally`].
#[derive(Clone, Copy)]
pub struct Alarms(pub u64);

impl Alarms {
    /// They are short, so that the time goes on setting and firing, not on waiting.
    pub fn delays(self) -> impl Iterator<Item = Duration> {
        (0..self.0).map(|number| Duration::from_millis(1 + number % 4))
    }
}

/// A timer that has fired, with its delay.
pub struct Rang(pub Duration);

impl Rang {
    pub fn millis(&self) -> u64 {
        self.0.as_millis() as u64
    }
}

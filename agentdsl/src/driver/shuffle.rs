//! Lets a seed decide the order in which a `Sim`'s agents run.

use fastrand::Rng;

use crate::runtime::turn;

/// Under a fair draw no agent falls far behind, and many bugs need one to. So each agent has a
/// speed, and the fastest of a few that are drawn goes next.
pub(super) struct Shuffle {
    rng: Rng,
    seed: u64,
    drawn: u32,
    longest_turn: u32,
}

impl Shuffle {
    pub(super) fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self { seed, drawn: 1 << rng.u32(..5), longest_turn: 1 << rng.u32(..7), rng }
    }

    /// Puts the chosen agent at the head of the queue, and says how many steps it may take.
    pub(super) fn bring_one_forward(&mut self) -> u32 {
        turn::ready(|ready| {
            let speed = |at: &usize| {
                Rng::with_seed(self.seed ^ ready[*at].identity().id.rotate_left(32)).u64(..)
            };
            let drawn =
                (0..self.drawn).filter(|_| ready.len() > 1).map(|_| self.rng.usize(..ready.len()));
            if let Some(chosen) = drawn.max_by_key(speed) {
                ready.swap(0, chosen);
            }
        });
        self.rng.u32(1..=self.longest_turn)
    }
}

//! Bounds the verifier's work by counting it, so that the verdict is the same on every machine.

/// The steps allowed for one property of one protocol. A step is about one look at one fact.
pub(super) const STEPS: usize = 40_000_000;

/// The budget ran out before there was a verdict.
#[derive(Debug)]
pub(in crate::protocol) struct Exhausted;

pub(super) struct Budget {
    left: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { left: STEPS }
    }
}

impl Budget {
    pub(super) fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        if steps > self.left {
            return Err(Exhausted);
        }
        self.left -= steps;
        Ok(())
    }
}

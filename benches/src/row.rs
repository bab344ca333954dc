//! One comparison: a workload, who runs it, and how we should fare.

use std::fmt::Debug;
use std::time::{Duration, Instant};

/// Sets a workload up, runs it once and gives its cost. It panics if the result is wrong.
pub type Trial = Box<dyn Fn() -> f64>;

pub struct Row {
    pub workload: String,
    pub unit: Unit,
    pub target: Target,
    pub mean: Option<Mean>,
    /// How many of the harness's runs one run of this row counts as.
    pub weight: usize,
    pub ours: Trial,
    pub peers: Vec<(&'static str, Trial)>,
}

#[derive(Clone, Copy)]
pub enum Unit {
    Nanoseconds,
    Bytes,
}

#[derive(Clone, Copy)]
pub enum Target {
    /// The peer's cost over ours is at least this.
    Ratio(f64),
    /// The same, but a cost of ours up to `allowance` is always good enough.
    RatioOrCost { ratio: f64, allowance: f64 },
}

/// A geometric mean of the ratios of several rows.
#[derive(Clone, Copy, PartialEq)]
pub struct Mean {
    pub name: &'static str,
    pub target: f64,
}

impl Row {
    pub fn new(
        workload: impl Into<String>,
        target: Target,
        ours: impl Fn() -> f64 + 'static,
    ) -> Self {
        Self {
            workload: workload.into(),
            unit: Unit::Nanoseconds,
            target,
            mean: None,
            weight: 1,
            ours: Box::new(ours),
            peers: Vec::new(),
        }
    }

    pub fn beside(mut self, peer: &'static str, trial: impl Fn() -> f64 + 'static) -> Self {
        self.peers.push((peer, Box::new(trial)));
        self
    }

    pub fn counted_in(self, mean: Mean) -> Self {
        Self { mean: Some(mean), ..self }
    }

    pub fn in_bytes(self) -> Self {
        Self { unit: Unit::Bytes, ..self }
    }

    /// Gives the row a fifth of the runs.
    pub fn slow(self) -> Self {
        Self { weight: 5, ..self }
    }
}

impl Target {
    pub const LEVEL: Self = Self::Ratio(1.0);

    /// The lowest ratio that meets the target, beside a peer with this cost.
    pub fn ratio_beside(self, theirs: f64) -> f64 {
        match self {
            Self::Ratio(ratio) => ratio,
            Self::RatioOrCost { ratio, allowance } => ratio.min(theirs / allowance),
        }
    }
}

/// Times `work`, checks what it gives, and returns the nanoseconds for each of its operations.
#[track_caller]
pub fn time<T: PartialEq + Debug>(operations: u64, expected: T, work: impl FnOnce() -> T) -> f64 {
    let began = Instant::now();
    let result = work();
    let elapsed = began.elapsed();
    assert_eq!(result, expected, "wrong result");
    nanos_each(elapsed, operations)
}

pub fn nanos_each(elapsed: Duration, operations: u64) -> f64 {
    elapsed.as_nanos() as f64 / operations as f64
}

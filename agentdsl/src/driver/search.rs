//! Runs one scenario under many seeds, to find one under which it fails.

use std::error::Error;
use std::fmt;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::time::{millis, secs};
use crate::trace::Trace;
use crate::{Config, Failure, Faults, Sim};

/// A search for a bad run. Each seed gives its own order of agents, and its own faults.
///
/// ```
/// use agentdsl::Search;
/// use agentdsl::prelude::*;
///
/// agent! {
///     struct Counter { count: u32 = 0 }
///     on step: u32 => self.count += step,
/// }
///
/// fn main() -> Result<(), agentdsl::Counterexample> {
///     Search::new(0..100).run(|sim| {
///         let counter = sim.spawn("counter", Counter::new())?;
///         counter.send(2)?;
///         sim.run()?;
///         assert_eq!(sim.peek(&counter).count, 2);
///         Ok(())
///     })
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Search {
    seeds: Range<u64>,
    config: Config,
    faults: Faults,
}

/// A seed under which a scenario failed. It prints the cause, and the last events.
#[non_exhaustive]
pub struct Counterexample {
    /// The seed. [`Search::sim`] gives its simulation again.
    pub seed: u64,
    /// The scenario's error, or its panic's message.
    pub cause: String,
    /// The events of a second run with that seed.
    pub trace: Trace,
    /// Whether that run failed in the same way. If not, the scenario depends on more than its seed.
    pub replays: bool,
}

type Outcome = Result<(), Box<dyn Error>>;

impl Search {
    /// A search of these seeds. Protocol messages take up to 50 ms, one in ten is lost and sent
    /// again, one in ten arrives twice, and the network is split for one second in ten.
    pub fn new(seeds: Range<u64>) -> Self {
        let faults = Faults::default()
            .delay(millis(0)..millis(50))
            .loss(0.1)
            .duplication(0.1)
            .partition(0.1, secs(1));
        Self { seeds, config: Config::default(), faults }
    }

    /// Has these faults instead.
    pub fn faults(self, faults: Faults) -> Self {
        Self { faults, ..self }
    }

    /// Gives each simulation these limits.
    pub fn config(self, config: Config) -> Self {
        Self { config, ..self }
    }

    /// The simulation that the scenario is given under one seed.
    #[must_use]
    pub fn sim(&self, seed: u64) -> Sim {
        let mut sim = Sim::with_config(seed, self.config.clone());
        sim.shuffle();
        sim.set_faults(self.faults.clone());
        sim
    }

    /// Runs the scenario under each seed in turn.
    ///
    /// # Errors
    /// At the first seed under which it panics or gives an error.
    pub fn run(&self, mut scenario: impl FnMut(&mut Sim) -> Outcome) -> Result<(), Counterexample> {
        for seed in self.seeds.clone() {
            let Some(cause) = attempt(&mut scenario, &mut self.sim(seed)) else { continue };
            let mut again = self.sim(seed);
            again.record();
            let replays = attempt(&mut scenario, &mut again).as_ref() == Some(&cause);
            return Err(Counterexample { seed, cause, trace: again.trace(), replays });
        }
        Ok(())
    }
}

fn attempt(scenario: &mut dyn FnMut(&mut Sim) -> Outcome, sim: &mut Sim) -> Option<String> {
    match catch_unwind(AssertUnwindSafe(|| scenario(sim))) {
        Ok(outcome) => outcome.err().map(|error| error.to_string()),
        Err(panic) => Some(Failure::from_panic("it", &*panic).to_string()),
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, cause, trace, replays } = self;
        writeln!(f, "the scenario fails under seed {seed}: {cause}")?;
        match replays {
            true => write!(f, "to run it again, search `{seed}..{}`; {}", seed + 1, trace.tail()),
            false => f.write_str(
                "a second run went otherwise, so something other than the seed decides it: look for \
                 real time, a `HashMap`'s order, or state that outlives a run",
            ),
        }
    }
}

/// Tests show errors through `Debug`, so it says what `Display` does.
impl fmt::Debug for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for Counterexample {}

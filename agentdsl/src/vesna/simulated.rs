//! A body with no engine.

use std::time::Duration;

use super::{Action, Motor, Signal, Start};
use crate::secs;
use crate::show::opaque_debug;

crate::agent! {
    /// A body that needs no engine, for a `Sim` or a `System`.
    ///
    /// It walks to any place on its map in a fixed time, and fails a walk to any other. Like a real
    /// one, it walks on when its mind gives up, until it arrives or is sent elsewhere.
    pub struct SimulatedBody {
        start: Start,
        pace: Duration = secs(2),
        trail: Vec<String> = Vec::new(),
        actions: Vec<Action> = Vec::new(),
    }

    include Motor;

    goal stride(destination: Option<String>);

    start => self.trail.push(self.start.place().to_owned()),

    +!begin(action) => {
        if let Action::Walk(walk) = &action {
            self.cancel::<simulated_body::goal::Stride>();
            !!stride(walk.destination().map(str::to_owned));
        }
        self.actions.push(action);
    }

    +!stride(Some(place)) if !self.start.map().contains(&place) => {
        self.sense(Signal::walk_failed("unknown_target"))?;
    }
    +!stride(destination) => {
        self.sleep(self.pace).await;
        self.trail.extend(destination);
        self.sense(Signal::arrived())?;
    }
}

impl SimulatedBody {
    /// How long each walk takes. The default is two seconds.
    #[must_use]
    pub fn pace(self, pace: Duration) -> Self {
        Self { pace, ..self }
    }

    /// The last place that it reached.
    #[must_use]
    pub fn position(&self) -> &str {
        self.trail.last().map_or(self.start.place(), String::as_str)
    }

    /// Where it started, and each place that it has reached since.
    #[must_use]
    pub fn trail(&self) -> &[String] {
        &self.trail
    }

    /// Each action that it has begun.
    #[must_use]
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }
}

opaque_debug!(SimulatedBody);

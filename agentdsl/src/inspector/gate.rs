//! Pauses, steps and paces a `Sim`, by holding its thread between two turns.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::Deserialize;

use super::requests::Answer;
use crate::Peer;
use crate::driver::onlookers::Onlooker;
use crate::runtime::world::World;
use crate::snapshot::Snapshot;
use crate::sync::lock;

/// How soon a simulation that had nothing to do is tried again, since another thread may send to it.
const RETRY: Duration = Duration::from_millis(50);

/// How far a paced run may fall behind before it stops trying to catch up.
const SLACK: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Order {
    Pause,
    /// Up to the end of the next turn that makes an event.
    Step,
    /// Up to the end of the next instant that has one.
    Instant,
    /// Virtual seconds to a real one, or else as fast as it goes.
    Run(Option<f64>),
}

pub(super) struct Gate {
    world: Arc<World>,
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    /// `None` once the inspector has gone.
    order: Option<Order>,
    /// When the order was given, really and virtually.
    since: (Instant, Duration),
    /// The time of the last turn that was let through. The `Sim`'s own clock may have moved on.
    time: Duration,
    /// The time of the last event since the order.
    last_event: Option<Duration>,
    is_idle: bool,
    wanted: Vec<(Peer, Answer)>,
}

impl Gate {
    pub(super) fn new(world: Arc<World>) -> Self {
        let time = world.driver.now();
        let state = State {
            order: Some(Order::Pause),
            since: (Instant::now(), time),
            time,
            last_event: None,
            is_idle: false,
            wanted: Vec::new(),
        };
        Self { world, state: Mutex::new(state), changed: Condvar::new() }
    }

    /// With `None`, lets the simulation go for good.
    pub(super) fn give(&self, order: Option<Order>) {
        let mut state = lock(&self.state);
        state.order = state.order.and(order);
        (state.since, state.last_event) = ((Instant::now(), state.time), None);
        self.changed.notify_all();
    }

    pub(super) fn note_event(&self, time: Duration) {
        let mut state = lock(&self.state);
        (state.last_event, state.time, state.is_idle) = (Some(time), time, false);
    }

    /// Has the simulation's own thread take a snapshot, of an agent that only it can reach.
    pub(super) fn want(&self, agent: Peer, answer: Answer) {
        lock(&self.state).wanted.push((agent, answer));
        self.changed.notify_all();
    }

    /// How the simulation stands, in a word, whether it has nothing to do, and its time.
    pub(super) fn status(&self) -> (&'static str, bool, Duration) {
        let state = lock(&self.state);
        let word = match state.order {
            Some(Order::Pause) => "paused",
            Some(Order::Step | Order::Instant) => "stepping",
            Some(Order::Run(_)) | None => "running",
        };
        (word, state.is_idle, state.time)
    }

    /// A run has ended: with nothing left to do, unless it `failed`.
    pub(super) fn rest(&self, failed: bool) {
        let mut state = lock(&self.state);
        state.is_idle = !failed;
        if failed || matches!(state.order, Some(Order::Step | Order::Instant)) {
            state.order = Some(Order::Pause);
        }
        drop(self.wait(state, RETRY));
    }

    fn wait<'a>(&self, state: MutexGuard<'a, State>, most: Duration) -> MutexGuard<'a, State> {
        self.changed.wait_timeout(state, most).unwrap_or_else(PoisonError::into_inner).0
    }
}

impl Onlooker for Gate {
    fn between_turns(&self) {
        let now = self.world.driver.now();
        let mut state = lock(&self.state);
        loop {
            while let Some((agent, answer)) = state.wanted.pop() {
                drop(state);
                answer.give(Snapshot::in_place(&agent).flatten());
                state = lock(&self.state);
            }
            match state.delay(now) {
                Duration::ZERO => return state.time = now,
                delay => state = self.wait(state, delay),
            }
        }
    }
}

impl State {
    /// How long to hold back a turn at `now`.
    fn delay(&mut self, now: Duration) -> Duration {
        let is_done = match self.order {
            Some(Order::Step) => self.last_event.is_some(),
            Some(Order::Instant) => self.last_event.is_some_and(|it| it < now),
            _ => false,
        };
        if is_done {
            self.order = Some(Order::Pause);
        }
        match self.order {
            Some(Order::Pause) => Duration::MAX,
            Some(Order::Run(Some(speed))) => {
                let due = now.saturating_sub(self.since.1).as_secs_f64() / speed;
                let due = Duration::try_from_secs_f64(due).unwrap_or(Duration::MAX);
                let passed = self.since.0.elapsed();
                if passed > due.saturating_add(SLACK) {
                    self.since = (Instant::now(), now);
                }
                due.saturating_sub(passed)
            }
            _ => Duration::ZERO,
        }
    }
}

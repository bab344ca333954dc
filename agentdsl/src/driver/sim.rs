//! Agents on one thread and virtual time.

use std::collections::VecDeque;
use std::future::IntoFuture;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use super::peek::Peek;
use super::shuffle::Shuffle;
use super::stage::Stage;
use crate::mail::envelope::Signal;
use crate::runtime::world::{Driver, World};
use crate::runtime::{flood, turn};
use crate::show::opaque_debug;
use crate::sync::lock;
use crate::trace::{Listening, Trace};
use crate::{Addr, Agent, Config, Faults, Peer, Report};

/// How many steps an agent takes before the next one has its turn.
const TURN: u32 = 256;

/// Runs agents on the calling thread and on virtual time. One seed always gives the same run.
///
/// Time passes only when every agent is waiting. Anything that would be a [`Report`] ends the run
/// with an error, unless the test [expects](Sim::expect) it.
pub struct Sim {
    world: Arc<World>,
    stage: Arc<Stage>,
    expected: Vec<Expectation>,
    reports: Vec<Report>,
    step_limit: u64,
    /// Steps since time last passed, or since the run began.
    steps: u64,
    shuffle: Option<Shuffle>,
    recording: Option<(Arc<Mutex<Trace>>, Listening)>,
}

type Expectation = Box<dyn Fn(&Report) -> bool + Send>;

/// Why a [`Sim`] stopped short. It can be run on afterwards.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum SimError {
    /// Something happened that the test did not [expect](Sim::expect).
    #[error("{0}")]
    Unexpected(Report),
    /// The future given to [`Sim::block_on`] is waiting, and so is every agent, with no timer set.
    #[error("the simulation is stuck: the future is waiting, and no agent or timer is left to run")]
    Stuck,
    /// Agents kept busy without ever letting time pass.
    #[error(
        "time cannot pass: after {steps} steps at one instant, agent `{agent}` is still busy{}; \
         make the loop sleep or wait, or raise `Sim::set_step_limit`",
        .goals.iter().map(|goal| format!(", in `{goal}`")).collect::<String>()
    )]
    Endless {
        /// An agent that was still running.
        agent: Peer,
        /// The goals and behaviours that it was in, innermost first.
        goals: Vec<&'static str>,
        /// The limit that was passed.
        steps: u64,
    },
}

/// Tests show errors through `Debug`, so it says what `Display` does.
impl std::fmt::Debug for SimError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl Sim {
    /// A simulation at time zero, whose agents draw their random numbers from `seed`.
    #[must_use]
    pub fn new(seed: u64) -> Self {
        Self::with_config(seed, Config::default())
    }

    /// Like [`new`](Sim::new), with other limits.
    #[must_use]
    pub fn with_config(seed: u64, config: Config) -> Self {
        let stage = Arc::<Stage>::default();
        let world = World::new(stage.clone(), config, seed);
        Self {
            world,
            stage,
            expected: Vec::new(),
            reports: Vec::new(),
            step_limit: 50_000_000,
            steps: 0,
            shuffle: None,
            recording: None,
        }
    }

    pub(crate) fn world(&self) -> &Arc<World> {
        &self.world
    }

    /// Has `onlooker` called before and after each turn, for as long as it lives.
    #[cfg(feature = "inspector")]
    pub(crate) fn show_to(&self, onlooker: &Arc<impl super::onlookers::Onlooker>) {
        self.stage.onlookers.add(onlooker);
        self.stage.news.store(true, Relaxed);
    }

    super::population!();

    /// How many steps one run may take without time passing. The default is 50 million.
    pub fn set_step_limit(&mut self, steps: u64) {
        self.step_limit = steps;
    }

    /// Loses, duplicates, delays and reorders the protocol messages that are sent from now on.
    pub fn set_faults(&mut self, faults: Faults) {
        // No agent has the number 0, so this stream is the network's own.
        let mut rng = fastrand::Rng::with_seed(self.world.seed_for(0));
        for (name, delay) in faults.crashes(&mut rng) {
            let world = Arc::downgrade(&self.world);
            crate::time::call_after(&self.world, delay, move || {
                world.upgrade().and_then(|world| world.lookup_here(&name)).iter().for_each(crash);
            });
        }
        *lock(&self.stage.faults) = Some((faults, rng));
    }

    /// Ends an agent as a panic would, after the mail that it has, but with no report. One that is
    /// [`Restarting`](crate::Restarting) is made anew.
    pub fn crash(&mut self, agent: impl Into<Peer>) {
        crash(&agent.into());
    }

    /// From now on, has the seed decide which ready agent runs next, and for how many steps.
    /// Otherwise their order is fixed.
    pub fn shuffle(&mut self) {
        self.shuffle = Some(Shuffle::new(self.world.seed_for(u64::MAX)));
    }

    /// From now on, keeps every event for [`trace`](Sim::trace). That does not change the run.
    pub fn record(&mut self) {
        if self.recording.is_none() {
            let trace = Arc::<Mutex<Trace>>::default();
            let kept = trace.clone();
            self.recording =
                Some((trace, self.listen(move |event| lock(&kept).0.push(event.clone()))));
        }
    }

    /// A copy of the events so far.
    ///
    /// # Panics
    /// If [`record`](Sim::record) has not been called.
    #[must_use]
    #[track_caller]
    pub fn trace(&self) -> Trace {
        let (trace, _) = self
            .recording
            .as_ref()
            .expect("call `sim.record()` before the part of the run that you want to see");
        lock(trace).clone()
    }

    /// Has the reports that `expected` accepts kept in [`reports`](Sim::reports), instead of
    /// ending the run.
    pub fn expect(&mut self, expected: impl Fn(&Report) -> bool + Send + 'static) {
        self.expected.push(Box::new(expected));
    }

    /// The expected reports so far, oldest first.
    #[must_use]
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }

    /// Reads an agent's fields and beliefs.
    ///
    /// # Panics
    /// If the agent has ended, is in an `#[atomic]` wait, or is not this simulation's.
    #[must_use]
    #[track_caller]
    pub fn peek<A: Agent>(&self, agent: &Addr<A>) -> Peek<'_, A> {
        self.check_owner(agent);
        Peek::new(agent).unwrap_or_else(|| unreachable_agent(agent))
    }

    /// Runs `change` on an agent as if it were one of its plans: to feed it percepts, say.
    ///
    /// # Panics
    /// As [`peek`](Sim::peek) does, and if `change` does.
    #[track_caller]
    pub fn update<A: Agent, R>(&mut self, agent: &Addr<A>, change: impl FnOnce(&mut A) -> R) -> R {
        self.check_owner(agent);
        let mut mailbox = agent.0.lock();
        let running = mailbox.agent.take_if(|running| running.state.is_some());
        let was_asleep = running.is_some() && std::mem::take(&mut mailbox.asleep);
        drop(mailbox);
        let mut result = None;
        let awake = running.and_then(|it| it.visit(|state| result = Some(change(state))));
        match awake {
            Some(task) if was_asleep => self.stage.schedule(task),
            Some(task) => drop(task.shelve()),
            None => {}
        }
        result.unwrap_or_else(|| unreachable_agent(agent))
    }

    #[track_caller]
    fn check_owner<A: Agent>(&self, agent: &Addr<A>) {
        let ours = Arc::ptr_eq(&agent.0.identity.world, &self.world);
        assert!(ours, "`{agent}` is not an agent of this simulation");
    }

    /// Gives each agent that is ready one turn. If none is, first moves time on to the next timer.
    /// False means that there was nothing to do.
    ///
    /// # Errors
    /// On an unexpected report.
    pub fn step(&mut self) -> Result<bool, SimError> {
        self.drive(|sim| {
            if sim.round()? {
                return Ok(true);
            }
            let advanced = sim.advance(Duration::MAX);
            sim.round().map(|_| advanced)
        })
    }

    /// Runs until `duration` has passed and every agent is waiting. With zero, it lets the agents
    /// finish what they can do now.
    ///
    /// # Errors
    /// On an unexpected report, or if agents never let time pass.
    pub fn run_for(&mut self, duration: Duration) -> Result<(), SimError> {
        let end = self.now().saturating_add(duration);
        self.run_until(end)?;
        self.set_time(end);
        Ok(())
    }

    /// Runs until no agent has anything to do and no timer is set. With a periodic behaviour that
    /// is never: use [`run_for`](Sim::run_for).
    ///
    /// # Errors
    /// As [`run_for`](Sim::run_for).
    pub fn run(&mut self) -> Result<(), SimError> {
        self.run_until(Duration::MAX)
    }

    /// Runs until `future` ends. It may use [`within`](crate::Within::within), on virtual time.
    ///
    /// # Errors
    /// As [`run_for`](Sim::run_for), and if nothing is left that could end the future.
    pub fn block_on<F: IntoFuture>(&mut self, future: F) -> Result<F::Output, SimError> {
        let woken = Arc::new(Flag(true.into()));
        let waker = Waker::from(woken.clone());
        self.drive(|sim| {
            let mut future = pin!(future.into_future());
            loop {
                if woken.0.load(Relaxed) {
                    woken.0.store(false, Relaxed);
                    sim.steps += 1;
                    if let Poll::Ready(output) =
                        future.as_mut().poll(&mut Context::from_waker(&waker))
                    {
                        return sim.read_news().map(|()| output);
                    }
                }
                if !sim.round()? && !woken.0.load(Relaxed) && !sim.advance(Duration::MAX) {
                    return Err(SimError::Stuck);
                }
            }
        })
    }

    /// Stops every agent, as [`System::shutdown`](crate::System::shutdown) does. Dropping a `Sim`
    /// runs no `stop` plans.
    ///
    /// # Errors
    /// As [`run_for`](Sim::run_for).
    pub fn shutdown(&mut self) -> Result<(), SimError> {
        let world = self.world.clone();
        world.shut_down();
        self.block_on(world.emptied())
    }

    fn run_until(&mut self, end: Duration) -> Result<(), SimError> {
        self.drive(|sim| {
            while sim.round()? || sim.advance(end) {}
            Ok(())
        })
    }

    fn drive<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        self.steps = 0;
        let (world, mut ready) = (self.world.clone(), VecDeque::new());
        let result = turn::nested(|| turn::drive(&world, &mut ready, || run(self)));
        ready.into_iter().for_each(|task| self.stage.schedule(task));
        result
    }

    /// Gives a turn to each agent that is ready now, and says whether there was one.
    #[inline]
    fn round(&mut self) -> Result<bool, SimError> {
        self.read_news()?;
        let ready = turn::ready(|ready| ready.len());
        for _ in 0..ready {
            if self.steps > self.step_limit {
                return Err(self.endless());
            }
            let turn = self.shuffle.as_mut().map_or(TURN, Shuffle::bring_one_forward);
            self.steps += u64::from(run_next(turn));
            if flood::is_pending() && self.shuffle.is_none() {
                self.steps += flood::relieve(|| true) as u64;
            }
            self.read_news()?;
        }
        Ok(ready > 0)
    }

    #[inline]
    fn read_news(&mut self) -> Result<(), SimError> {
        if self.stage.news.load(Relaxed) { self.take_news() } else { Ok(()) }
    }

    #[cold]
    fn take_news(&mut self) -> Result<(), SimError> {
        self.stage.news.store(false, Relaxed);
        #[cfg(feature = "inspector")]
        if self.stage.onlookers.call() {
            self.stage.news.store(true, Relaxed);
        }
        let shelved = std::mem::take(&mut *lock(&self.stage.shelved));
        turn::ready(|ready| ready.extend(shelved.iter().filter_map(|cell| cell.take_agent())));
        loop {
            let Some(report) = lock(&self.stage.unread).pop_front() else { return Ok(()) };
            if !self.expected.iter().any(|expected| expected(&report)) {
                self.stage.news.store(true, Relaxed);
                return Err(SimError::Unexpected(report));
            }
            self.reports.push(report);
        }
    }

    /// Moves time on to the next timer, unless that is after `end`, and fires it.
    fn advance(&mut self, end: Duration) -> bool {
        if end == Duration::MAX && !self.world.timers.any_awaited() {
            return false;
        }
        let Some(next) = self.world.timers.next_alarm().filter(|next| *next <= end) else {
            return false;
        };
        if next > self.now() {
            self.set_time(next);
            self.steps = 0;
        }
        self.world.timers.fire(self.now());
        true
    }

    fn set_time(&self, time: Duration) {
        self.stage.nanos.store(crate::time::nanos(time), Relaxed);
    }

    /// Watches a few more turns, to say who is looping and where.
    #[cold]
    fn endless(&self) -> SimError {
        let mut culprit = (Peer(None), Vec::new());
        for _ in 0..=turn::ready(|ready| ready.len()) {
            let Some(agent) = turn::ready(|ready| ready.front().map(|task| task.cell())) else {
                break;
            };
            culprit = (Peer(Some(agent)), turn::witness(|| _ = run_next(TURN)));
            if !culprit.1.is_empty() {
                break;
            }
        }
        SimError::Endless { agent: culprit.0, goals: culprit.1, steps: self.step_limit }
    }
}

/// Gives the next agent its turn, and returns the steps that it took.
#[inline]
fn run_next(steps: u32) -> u32 {
    let mut budget = steps;
    if let Some(unfinished) =
        turn::ready(VecDeque::pop_front).and_then(|task| task.run(&mut budget))
    {
        turn::ready(|ready| ready.push_back(unfinished));
    }
    steps - budget
}

fn crash(agent: &Peer) {
    agent.local("crashed").iter().for_each(|cell| cell.post_signal(Signal::Crash));
}

#[track_caller]
fn unreachable_agent<A: Agent>(agent: &Addr<A>) -> ! {
    panic!(
        "`{agent}` has no state to look at: it has not started, has ended, or is in an `#[atomic]` wait"
    )
}

impl Drop for Sim {
    fn drop(&mut self) {
        self.stage.ended.store(true, Relaxed);
        let unread = std::mem::take(&mut *lock(&self.stage.unread));
        unread
            .iter()
            .filter(|report| !self.expected.iter().any(|it| it(report)))
            .for_each(super::log);
        lock(&self.stage.shelved).clear();
        self.world.abandon();
    }
}

struct Flag(AtomicBool);

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Relaxed);
    }
}

opaque_debug!(Sim);

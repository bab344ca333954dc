//! What is set up, what is timed and what is checked, written once for every library.
//!
//! Agents are spawned and warmed up before the clock starts, and dropped after it stops.

use std::time::{Duration, Instant};

use super::finish::Finish;
use super::libraries::{Inlet, Library, Messaging, Place, Server};
use super::parts::{Alarms, Burst, Order, Rang, Station, Tally, Token};
use super::payload::Payload;
use crate::row::nanos_each;
use crate::size::Size;

#[derive(Clone, Copy)]
pub enum Workload {
    PingPong,
    Ring,
    RingMany,
    FanIn,
    Ask,
    Spawn,
    AskFromTask,
    Pipeline,
    ReplyUnderLoad,
    Timers,
}

impl Workload {
    pub const CORE: [Self; 6] =
        [Self::PingPong, Self::Ring, Self::RingMany, Self::FanIn, Self::Ask, Self::Spawn];

    pub fn name(self) -> &'static str {
        match self {
            Self::PingPong => "pingpong",
            Self::Ring => "ring",
            Self::RingMany => "ring_many",
            Self::FanIn => "fan_in",
            Self::Ask => "ask",
            Self::Spawn => "spawn",
            Self::AskFromTask => "ask_from_task",
            Self::Pipeline => "pipeline",
            Self::ReplyUnderLoad => "p99_under_load",
            Self::Timers => "timers",
        }
    }

    /// Whether more than one agent at a time has something to do.
    pub fn is_parallel(self) -> bool {
        !matches!(self, Self::PingPong | Self::Ring | Self::Ask | Self::AskFromTask)
    }

    /// Whether cheap messages queue up, so that taking several at once could pay.
    pub fn fills_mailboxes(self) -> bool {
        matches!(self, Self::RingMany | Self::FanIn)
    }

    /// Runs the workload on a new instance of a library each time that it is called.
    pub fn trial<P: Payload, L: Messaging<P>>(
        self,
        size: Size,
        start: impl Fn() -> L,
    ) -> impl Fn() -> f64 {
        move || self.run(&mut start(), size)
    }

    fn run<P: Payload>(self, library: &mut impl Messaging<P>, size: Size) -> f64 {
        let (agents, messages) = (size.of(500), size.of(100_000));
        match self {
            Self::PingPong => Ring::new(library, 2, 0).circulate(library, 1, 0, messages),
            Self::Ring => Ring::new(library, agents, 0).circulate(library, 1, 0, messages),
            Self::RingMany => Ring::new(library, agents, 0).circulate(library, agents, 1, 400),
            Self::FanIn => fan_in(library, 100, Burst(size.of(2_000 / P::BULK))),
            Self::Ask => ask(library, Burst(messages)),
            Self::Spawn => spawn(library, size.of(20_000)),
            Self::AskFromTask => ask_from_task(library, Burst(messages)),
            // A pipeline is a ring that every token enters at the first agent and leaves at the last.
            Self::Pipeline => Ring::new(library, 8, 6_000).circulate(library, size.of(400), 0, 8),
            Self::ReplyUnderLoad => reply_under_load(library, Burst(size.of(400))),
            Self::Timers => timers(library, size.of(1_000), Alarms(100)),
        }
    }
}

/// Times from `start` to the last of the reports, and checks their total.
#[track_caller]
fn race(
    library: &mut impl Library,
    finish: &Finish,
    (reports, expected): (u64, u64),
    start: impl FnOnce(),
) -> Duration {
    finish.expect(reports);
    let total = finish.clone().total();
    let began = Instant::now();
    start();
    let (total, elapsed) = library.run(async move { (total.await, began.elapsed()) });
    assert_eq!(total, expected, "wrong result");
    elapsed
}

struct Ring<P> {
    stations: Vec<Inlet<Token<P>>>,
    finish: Finish,
}

impl<P: Payload> Ring<P> {
    fn new(library: &mut impl Messaging<P>, agents: u64, chore: u32) -> Self {
        let finish = Finish::default();
        let stations = (0..agents).map(|place| Station { place, chore, finish: finish.clone() });
        let ring = Self { stations: library.ring(stations.collect()), finish };
        ring.circulate(library, 1, 0, agents);
        ring
    }

    /// The time for one visit, with tokens that start `spacing` agents apart.
    fn circulate(&self, library: &mut impl Library, tokens: u64, spacing: u64, visits: u64) -> f64 {
        let agents = self.stations.len() as u64;
        let entries = (0..tokens).map(|token| token * spacing);
        let trail = |entry| (entry..entry + visits).map(|step| step % agents).sum::<u64>();
        let expected = entries.clone().map(trail).sum::<u64>() + tokens * P::new(visits).digest();
        let elapsed = race(library, &self.finish, (tokens, expected), || {
            entries.for_each(|entry| self.stations[entry as usize](Token::new(visits)));
        });
        nanos_each(elapsed, tokens * visits)
    }
}

fn fan_in<P: Payload>(library: &mut impl Messaging<P>, senders: u64, burst: Burst) -> f64 {
    let finish = Finish::default();
    let inlets = library.fan_in(senders, Tally::new(senders, finish.clone()));
    let mut round = |burst: Burst| {
        race(library, &finish, (burst.0, senders * burst.digest::<P>()), || {
            inlets.iter().for_each(|sender| sender(burst));
        })
    };
    round(Burst(1));
    nanos_each(round(burst), senders * burst.0)
}

fn ask<P: Payload>(library: &mut impl Messaging<P>, burst: Burst) -> f64 {
    let finish = Finish::default();
    let client = library.client(library.server(), finish.clone());
    let mut round =
        |burst: Burst| race(library, &finish, (1, burst.digest::<P>()), || client(burst));
    round(Burst(1));
    nanos_each(round(burst), burst.0)
}

fn ask_from_task<P: Payload>(library: &mut impl Messaging<P>, burst: Burst) -> f64 {
    let server = library.server();
    let (total, elapsed) = library.run(async move {
        server.call_all(Burst(1)).await;
        let began = Instant::now();
        (server.call_all(burst).await, began.elapsed())
    });
    assert_eq!(total, burst.digest::<P>(), "wrong result");
    nanos_each(elapsed, burst.0)
}

/// The 99th percentile of a plain task's asks, while a ring of other agents keeps every thread busy.
fn reply_under_load<P: Payload>(library: &mut impl Messaging<P>, burst: Burst) -> f64 {
    const BUSY_AGENTS: u64 = 32;
    const ENDLESS: u64 = 1 << 40;
    let server = library.server();
    let load = Ring::new(library, BUSY_AGENTS, 500);
    load.finish.expect(BUSY_AGENTS);
    load.stations.iter().for_each(|station| station(Token::new(ENDLESS)));
    let finish = load.finish.clone();
    let mut waits = library.run(async move {
        let mut waits = Vec::with_capacity(burst.0 as usize);
        for question in burst.payloads::<P>() {
            think().await;
            let (expected, began) = (question.digest(), Instant::now());
            let answer = server.call(question).await;
            waits.push(began.elapsed());
            assert_eq!(answer, expected, "wrong result");
        }
        // This ends only if no token was lost.
        finish.call_off();
        finish.total().await;
        waits
    });
    waits.sort();
    nanos_each(waits[(waits.len() * 99).div_ceil(100) - 1], 1)
}

/// Asks that came back to back would keep a worker to themselves, and never meet the load. A sleep
/// would take a millisecond or more.
async fn think() {
    let began = Instant::now();
    while began.elapsed() < Duration::from_micros(100) {
        tokio::task::yield_now().await;
    }
}

fn spawn(library: &mut impl Library, agents: u64) -> f64 {
    let school = School::new(library);
    let elapsed = school.spawn(library, agents);
    school.call_roll(library, agents);
    nanos_each(elapsed, agents)
}

/// A parent agent for each thread, and the children that they spawn.
pub struct School {
    parents: Vec<Inlet<Order>>,
    finish: Finish,
}

impl School {
    pub fn new(library: &impl Library) -> Self {
        let finish = Finish::default();
        let places = Place::all(library.threads() as u64);
        Self {
            parents: places.map(|place| library.parent(place, finish.clone())).collect(),
            finish,
        }
    }

    /// Times until every child has started.
    pub fn spawn(&self, library: &mut impl Library, agents: u64) -> Duration {
        let boundary = |parent| agents * parent / self.parents.len() as u64;
        self.order(library, agents, |parent| Order::Spawn(boundary(parent)..boundary(parent + 1)))
    }

    /// Checks that the children are still there to take a message.
    pub fn call_roll(&self, library: &mut impl Library, agents: u64) {
        self.order(library, agents, |_| Order::CallRoll);
    }

    fn order(
        &self,
        library: &mut impl Library,
        agents: u64,
        order_for: impl Fn(u64) -> Order,
    ) -> Duration {
        race(library, &self.finish, (agents, (0..agents).sum()), || {
            (0..).zip(&self.parents).for_each(|(number, parent)| parent(order_for(number)));
        })
    }
}

fn timers(library: &mut impl Library, agents: u64, alarms: Alarms) -> f64 {
    let finish = Finish::default();
    let sleeper = |place| library.sleeper(place, Tally::new(alarms.0, finish.clone()));
    let sleepers: Vec<_> = Place::all(agents).map(sleeper).collect();
    let expected = agents * alarms.delays().map(|delay| Rang(delay).millis()).sum::<u64>();
    let mut round = || {
        race(library, &finish, (agents, expected), || {
            sleepers.iter().for_each(|sleeper| sleeper(alarms));
        })
    };
    round();
    nanos_each(round(), agents * alarms.0)
}

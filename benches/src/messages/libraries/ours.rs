//! agentdsl, on either driver.

use agentdsl::prelude::*;
use agentdsl::{Accepts, Config, Reserved};
use tokio::runtime::Runtime;

use super::{Inlet, Library, Messaging, Place, Server};
use crate::messages::finish::Finish;
use crate::messages::parts::{
    Alarms, Burst, Note, Order, Pupil, Question, Rang, RollCall, Station, Tally, Token,
};
use crate::messages::payload::{Large, Payload};
use crate::runtime;

pub enum Ours {
    System(System, Runtime),
    Sim(Sim),
}

impl Ours {
    pub fn system(threads: usize) -> Self {
        let runtime = runtime::with_threads(threads);
        Self::System(runtime.block_on(async { System::with_config(unbounded()) }), runtime)
    }

    pub fn sim() -> Self {
        let mut sim = Sim::with_config(0, unbounded());
        sim.set_step_limit(u64::MAX);
        Self::Sim(sim)
    }

    pub fn spawn<A: Agent>(&self, agent: A) -> Addr<A> {
        let spawned = match self {
            Self::System(system, _) => system.spawn_unnamed(agent),
            Self::Sim(sim) => sim.spawn_unnamed(agent),
        };
        spawned.expect("the agent should start")
    }

    fn reserve<A: Agent>(&self, name: &str) -> Reserved<A> {
        let reserved = match self {
            Self::System(system, _) => system.reserve(name),
            Self::Sim(sim) => sim.reserve(name),
        };
        reserved.expect("the name should be free")
    }
}

fn unbounded() -> Config {
    Config::default().backlog(u32::MAX)
}

fn inlet<A: Agent + Accepts<M>, M: Send + 'static>(agent: Addr<A>) -> Inlet<M> {
    Box::new(move |message| agent.send(message).expect("the agent should be running"))
}

impl Library for Ours {
    fn threads(&self) -> usize {
        match self {
            Self::System(_, runtime) => runtime.metrics().num_workers(),
            Self::Sim(_) => 1,
        }
    }

    fn run<T: Send + 'static>(&mut self, task: impl Future<Output = T> + Send + 'static) -> T {
        match self {
            Self::System(_, runtime) => runtime::run_task(runtime, task),
            Self::Sim(sim) => sim.block_on(task).expect("the workload should end"),
        }
    }

    fn parent(&self, _: Place, finish: Finish) -> Inlet<Order> {
        inlet(self.spawn(Parent::new(finish)))
    }

    fn sleeper(&self, _: Place, tally: Tally) -> Inlet<Alarms> {
        inlet(self.spawn(Sleeper::new(tally)))
    }
}

agent! {
    struct Parent { finish: Finish, children: Vec<Addr<Child>> = Vec::new() }

    on Order::Spawn(numbers) => for number in numbers {
        let child = self.spawn_unnamed(Child::new(Pupil { number, finish: self.finish.clone() }))?;
        self.children.push(child);
    },
    on Order::CallRoll: Order => for child in &self.children {
        child.send(RollCall)?;
    },
}

agent! {
    struct Child { pupil: Pupil }

    start => self.pupil.answer(),
    on RollCall => self.pupil.answer(),
}

agent! {
    struct Sleeper { tally: Tally }

    goal ring_after(delay: Duration);

    on alarms: Alarms => for delay in alarms.delays() {
        !!ring_after(delay);
    },
    +!ring_after(delay) => {
        self.sleep(delay).await;
        self.tally.add(Rang(delay).millis());
    }
}

/// The message workloads' agents, for one payload.
macro_rules! messaging {
    ($module:ident, $payload:ty) => {
        mod $module {
            use super::*;

            type Cargo = $payload;

            agent! {
                struct Relay { station: Station, next: Addr<Relay> }

                on mut token: Token<Cargo> => if self.station.visit(&mut token) {
                    self.next.send(token)?;
                },
            }

            agent! {
                struct Source { sink: Addr<Sink> }

                on burst: Burst => for payload in burst.payloads::<Cargo>() {
                    self.sink.send(Note(payload))?;
                },
            }

            agent! {
                struct Sink { tally: Tally }

                on Note(payload): Note<Cargo> => self.tally.add(payload.digest()),
            }

            agent! {
                pub struct Oracle;

                on Question(payload): Question<Cargo> -> u64 => payload.digest(),
            }

            agent! {
                struct Client { oracle: Addr<Oracle>, finish: Finish }

                on burst: Burst => {
                    let mut total = 0;
                    for payload in burst.payloads::<Cargo>() {
                        total += self.oracle.ask(Question(payload)).await?;
                    }
                    self.finish.report(total);
                }
            }

            impl Messaging<Cargo> for Ours {
                type Server = Addr<Oracle>;

                fn ring(&self, mut stations: Vec<Station>) -> Vec<Inlet<Token<Cargo>>> {
                    // Each agent needs the next one's address, so the ring is built backwards.
                    let first = self.reserve::<Relay>("first");
                    let mut next = first.addr();
                    let mut ring = Vec::new();
                    for station in stations.drain(1..).rev() {
                        next = self.spawn(Relay::new(station, next));
                        ring.push(next.clone());
                    }
                    let first = first.spawn(Relay::new(stations.remove(0), next));
                    ring.push(first.expect("the agent should start"));
                    ring.into_iter().rev().map(inlet).collect()
                }

                fn fan_in(&self, senders: u64, tally: Tally) -> Vec<Inlet<Burst>> {
                    let sink = self.spawn(Sink::new(tally));
                    (0..senders).map(|_| inlet(self.spawn(Source::new(sink.clone())))).collect()
                }

                fn server(&self) -> Addr<Oracle> {
                    self.spawn(Oracle::new())
                }

                fn client(&self, oracle: Addr<Oracle>, finish: Finish) -> Inlet<Burst> {
                    inlet(self.spawn(Client::new(oracle, finish)))
                }
            }

            impl Server<Cargo> for Addr<Oracle> {
                async fn call(&self, payload: Cargo) -> u64 {
                    self.ask(Question(payload)).await.expect("an answer")
                }
            }
        }
    };
}

messaging!(integer, u64);
messaging!(string, String);
messaging!(large, Large);

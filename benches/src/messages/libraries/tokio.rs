//! Bare Tokio: a task and a channel for each agent.

use std::iter;

use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::runtime::Runtime;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

use super::{Inlet, Library, Messaging, Place, Server, successors};
use crate::messages::finish::Finish;
use crate::messages::parts::{Alarms, Burst, Order, Pupil, Rang, RollCall, Station, Tally, Token};
use crate::messages::payload::Payload;
use crate::runtime;

const BATCH: usize = 256;

pub struct Tokio {
    runtime: Runtime,
    batching: bool,
}

impl Tokio {
    pub fn start(threads: usize) -> Self {
        Self { runtime: runtime::with_threads(threads), batching: false }
    }

    /// Has agents take all the messages that are waiting at once.
    pub fn batching(self) -> Self {
        Self { batching: true, ..self }
    }

    fn spawn<M: Send + 'static>(
        &self,
        handle: impl FnMut(M) + Send + 'static,
    ) -> UnboundedSender<M> {
        let (address, mailbox) = unbounded_channel();
        self.serve(mailbox, handle);
        address
    }

    fn serve<M: Send + 'static>(
        &self,
        mut mailbox: UnboundedReceiver<M>,
        mut handle: impl FnMut(M) + Send + 'static,
    ) {
        if self.batching {
            self.runtime.spawn(async move {
                let mut batch = Vec::new();
                while mailbox.recv_many(&mut batch, BATCH).await > 0 {
                    batch.drain(..).for_each(&mut handle);
                }
            });
        } else {
            self.runtime.spawn(async move {
                while let Some(message) = mailbox.recv().await {
                    handle(message);
                }
            });
        }
    }
}

fn inlet<M: 'static>(address: UnboundedSender<M>) -> Inlet<M> {
    Box::new(move |message| _ = address.send(message))
}

fn spawn_child(pupil: Pupil) -> UnboundedSender<RollCall> {
    let (address, mut mailbox) = unbounded_channel();
    tokio::spawn(async move {
        pupil.answer();
        while let Some(RollCall) = mailbox.recv().await {
            pupil.answer();
        }
    });
    address
}

impl Library for Tokio {
    fn threads(&self) -> usize {
        self.runtime.metrics().num_workers()
    }

    fn run<T: Send + 'static>(&mut self, task: impl Future<Output = T> + Send + 'static) -> T {
        runtime::run_task(&self.runtime, task)
    }

    fn parent(&self, _: Place, finish: Finish) -> Inlet<Order> {
        let mut children = Vec::new();
        inlet(self.spawn(move |order| match order {
            Order::Spawn(numbers) => children.extend(
                numbers.map(|number| spawn_child(Pupil { number, finish: finish.clone() })),
            ),
            Order::CallRoll => children.iter().for_each(|child| _ = child.send(RollCall)),
        }))
    }

    fn sleeper(&self, _: Place, mut tally: Tally) -> Inlet<Alarms> {
        let (address, mut mailbox) = unbounded_channel::<Alarms>();
        self.runtime.spawn(async move {
            while let Some(alarms) = mailbox.recv().await {
                // The timers stay in this task, which is cheaper than a task and a message for each.
                let timers = alarms.delays().map(|delay| async move {
                    tokio::time::sleep(delay).await;
                    Rang(delay)
                });
                let mut timers: FuturesUnordered<_> = timers.collect();
                while let Some(rang) = timers.next().await {
                    tally.add(rang.millis());
                }
            }
        });
        inlet(address)
    }
}

type Oracle<P> = UnboundedSender<(P, oneshot::Sender<u64>)>;

impl<P: Payload> Messaging<P> for Tokio {
    type Server = Oracle<P>;

    fn ring(&self, stations: Vec<Station>) -> Vec<Inlet<Token<P>>> {
        let (ring, mailboxes): (Vec<_>, Vec<_>) =
            stations.iter().map(|_| unbounded_channel()).unzip();
        for ((station, next), mailbox) in iter::zip(stations, successors(&ring)).zip(mailboxes) {
            self.serve(mailbox, move |mut token| {
                if station.visit(&mut token) {
                    _ = next.send(token);
                }
            });
        }
        ring.into_iter().map(inlet).collect()
    }

    fn fan_in(&self, senders: u64, mut tally: Tally) -> Vec<Inlet<Burst>> {
        let sink = self.spawn(move |payload: P| tally.add(payload.digest()));
        let source = |sink: UnboundedSender<P>| {
            self.spawn(move |burst: Burst| burst.payloads().for_each(|it| _ = sink.send(it)))
        };
        iter::repeat_n(sink, senders as usize).map(source).map(inlet).collect()
    }

    fn server(&self) -> Oracle<P> {
        self.spawn(|(payload, reply): (P, oneshot::Sender<u64>)| _ = reply.send(payload.digest()))
    }

    fn client(&self, oracle: Oracle<P>, finish: Finish) -> Inlet<Burst> {
        let (address, mut mailbox) = unbounded_channel();
        self.runtime.spawn(async move {
            while let Some(burst) = mailbox.recv().await {
                finish.report(oracle.call_all(burst).await);
            }
        });
        inlet(address)
    }
}

impl<P: Payload> Server<P> for Oracle<P> {
    async fn call(&self, payload: P) -> u64 {
        let (reply, answer) = oneshot::channel();
        _ = self.send((payload, reply));
        answer.await.expect("an answer")
    }
}

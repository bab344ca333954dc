//! ractor, with native async methods and no names, so that it neither boxes futures nor registers.

use std::convert::identity;
use std::iter;
use std::marker::PhantomData;

use futures_util::FutureExt;
use ractor::{Actor, ActorProcessingErr, ActorRef, Message, RpcReplyPort};
use tokio::runtime::Runtime;

use super::{Inlet, Library, Messaging, Place, Server, successors};
use crate::messages::finish::Finish;
use crate::messages::parts::{Alarms, Burst, Order, Pupil, Rang, RollCall, Station, Tally, Token};
use crate::messages::payload::Payload;
use crate::runtime;

pub struct Ractor(Runtime);

impl Ractor {
    pub fn start(threads: usize) -> Self {
        Self(runtime::with_threads(threads))
    }

    fn spawn<R: Role<M>, M: Message>(&self, role: R) -> ActorRef<M> {
        self.0.block_on(spawn(role))
    }
}

/// Awaiting the start takes one task for each actor, where `spawn_instant` takes two.
async fn spawn<R: Role<M>, M: Message>(role: R) -> ActorRef<M> {
    Actor::spawn(None, Player(PhantomData), role).await.expect("the actor should start").0
}

fn inlet<M: 'static, N: Message>(actor: ActorRef<N>, wrap: fn(M) -> N) -> Inlet<M> {
    Box::new(move |message| _ = actor.cast(wrap(message)))
}

impl Library for Ractor {
    fn threads(&self) -> usize {
        self.0.metrics().num_workers()
    }

    fn run<T: Send + 'static>(&mut self, task: impl Future<Output = T> + Send + 'static) -> T {
        runtime::run_task(&self.0, task)
    }

    fn parent(&self, _: Place, finish: Finish) -> Inlet<Order> {
        inlet(self.spawn(Parent { finish, children: Vec::new() }), identity)
    }

    fn sleeper(&self, _: Place, tally: Tally) -> Inlet<Alarms> {
        inlet(self.spawn(Sleeper(tally)), ToSleeper::Set)
    }
}

impl<P: Payload> Messaging<P> for Ractor {
    type Server = ActorRef<Call<P>>;

    fn ring(&self, stations: Vec<Station>) -> Vec<Inlet<Token<P>>> {
        let relay = |station| self.spawn(Relay { station, next: None });
        let ring: Vec<_> = stations.into_iter().map(relay).collect();
        // An actor has no address until it is spawned, so the ring is closed afterwards.
        for (relay, next) in iter::zip(&ring, successors(&ring)) {
            _ = relay.cast(ToRelay::Link(next));
        }
        ring.into_iter().map(|relay| inlet(relay, ToRelay::Pass)).collect()
    }

    fn fan_in(&self, senders: u64, tally: Tally) -> Vec<Inlet<Burst>> {
        let sink: ActorRef<P> = self.spawn(tally);
        (0..senders).map(|_| inlet(self.spawn(Source(sink.clone())), identity)).collect()
    }

    fn server(&self) -> Self::Server {
        self.spawn(Oracle)
    }

    fn client(&self, oracle: Self::Server, finish: Finish) -> Inlet<Burst> {
        inlet(self.spawn(Client { oracle, finish }), identity)
    }
}

impl<P: Payload> Server<P> for ActorRef<Call<P>> {
    async fn call(&self, payload: P) -> u64 {
        let called = ActorRef::call(self, |reply| Call(payload, reply), None).await;
        called.expect("the actor should be running").expect("an answer")
    }
}

/// An actor's state and handler, without the parts of [`Actor`] that are the same for all.
trait Role<M>: Send + 'static {
    fn start(&self) {}

    fn handle(&mut self, message: M, myself: ActorRef<M>) -> impl Future<Output = ()> + Send;
}

struct Player<R, M>(PhantomData<fn(R, M)>);

impl<R: Role<M>, M: Message> Actor for Player<R, M> {
    type Msg = M;
    type State = R;
    type Arguments = R;

    async fn pre_start(&self, _: ActorRef<M>, role: R) -> Result<R, ActorProcessingErr> {
        Ok(role)
    }

    async fn post_start(&self, _: ActorRef<M>, role: &mut R) -> Result<(), ActorProcessingErr> {
        role.start();
        Ok(())
    }

    /// Not an `async fn`, which would hold a second copy of the message.
    fn handle(
        &self,
        myself: ActorRef<M>,
        message: M,
        role: &mut R,
    ) -> impl Future<Output = Result<(), ActorProcessingErr>> + Send {
        role.handle(message, myself).map(Ok)
    }
}

struct Relay<P> {
    station: Station,
    next: Option<ActorRef<ToRelay<P>>>,
}

enum ToRelay<P> {
    Link(ActorRef<Self>),
    Pass(Token<P>),
}

impl<P: Payload> Role<ToRelay<P>> for Relay<P> {
    async fn handle(&mut self, message: ToRelay<P>, _: ActorRef<ToRelay<P>>) {
        match message {
            ToRelay::Link(next) => self.next = Some(next),
            ToRelay::Pass(mut token) => {
                if self.station.visit(&mut token)
                    && let Some(next) = &self.next
                {
                    _ = next.cast(ToRelay::Pass(token));
                }
            }
        }
    }
}

struct Source<P>(ActorRef<P>);

impl<P: Payload> Role<Burst> for Source<P> {
    async fn handle(&mut self, burst: Burst, _: ActorRef<Burst>) {
        burst.payloads().for_each(|payload| _ = self.0.cast(payload));
    }
}

impl<P: Payload> Role<P> for Tally {
    async fn handle(&mut self, payload: P, _: ActorRef<P>) {
        self.add(payload.digest());
    }
}

struct Oracle;

pub struct Call<P>(P, RpcReplyPort<u64>);

impl<P: Payload> Role<Call<P>> for Oracle {
    async fn handle(&mut self, Call(payload, reply): Call<P>, _: ActorRef<Call<P>>) {
        _ = reply.send(payload.digest());
    }
}

struct Client<P> {
    oracle: ActorRef<Call<P>>,
    finish: Finish,
}

impl<P: Payload> Role<Burst> for Client<P> {
    async fn handle(&mut self, burst: Burst, _: ActorRef<Burst>) {
        self.finish.report(self.oracle.call_all(burst).await);
    }
}

struct Parent {
    finish: Finish,
    children: Vec<ActorRef<RollCall>>,
}

impl Role<Order> for Parent {
    async fn handle(&mut self, order: Order, _: ActorRef<Order>) {
        match order {
            Order::Spawn(numbers) => {
                for number in numbers {
                    self.children.push(spawn(Pupil { number, finish: self.finish.clone() }).await);
                }
            }
            Order::CallRoll => self.children.iter().for_each(|child| _ = child.cast(RollCall)),
        }
    }
}

impl Role<RollCall> for Pupil {
    fn start(&self) {
        self.answer();
    }

    async fn handle(&mut self, _: RollCall, _: ActorRef<RollCall>) {
        self.answer();
    }
}

struct Sleeper(Tally);

enum ToSleeper {
    Set(Alarms),
    Wake(Rang),
}

impl Role<ToSleeper> for Sleeper {
    async fn handle(&mut self, message: ToSleeper, myself: ActorRef<ToSleeper>) {
        match message {
            ToSleeper::Set(alarms) => {
                for delay in alarms.delays() {
                    myself.send_after(delay, move || ToSleeper::Wake(Rang(delay)));
                }
            }
            ToSleeper::Wake(rang) => self.0.add(rang.millis()),
        }
    }
}

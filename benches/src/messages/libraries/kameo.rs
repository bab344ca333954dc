//! kameo. It sends with `try_send` and asks with `send`, since awaiting a request boxes it.

use std::iter;
use std::marker::PhantomData;

use kameo::actor::{Actor, ActorRef, Spawn};
use kameo::error::Infallible;
use kameo::mailbox;
use kameo::message::{Context, Message};
use tokio::runtime::Runtime;

use super::{Inlet, Library, Messaging, Place, Server, successors};
use crate::messages::finish::Finish;
use crate::messages::parts::{
    Alarms, Burst, Note, Order, Pupil, Question, Rang, RollCall, Station, Tally, Token,
};
use crate::messages::payload::Payload;
use crate::runtime;

pub struct Kameo(Runtime);

impl Kameo {
    pub fn start(threads: usize) -> Self {
        Self(runtime::with_threads(threads))
    }

    fn spawn<A: Actor<Args = A>>(&self, actor: A) -> ActorRef<A> {
        let _runtime = self.0.enter();
        spawn(actor)
    }
}

fn spawn<A: Actor<Args = A>>(actor: A) -> ActorRef<A> {
    A::spawn_with_mailbox(actor, mailbox::unbounded())
}

fn inlet<A: Message<M>, M: Send + 'static>(actor: ActorRef<A>) -> Inlet<M> {
    Box::new(move |message| _ = actor.tell(message).try_send())
}

impl Library for Kameo {
    fn threads(&self) -> usize {
        self.0.metrics().num_workers()
    }

    fn run<T: Send + 'static>(&mut self, task: impl Future<Output = T> + Send + 'static) -> T {
        runtime::run_task(&self.0, task)
    }

    fn parent(&self, _: Place, finish: Finish) -> Inlet<Order> {
        inlet(self.spawn(Parent { finish, children: Vec::new() }))
    }

    fn sleeper(&self, _: Place, tally: Tally) -> Inlet<Alarms> {
        inlet(self.spawn(tally))
    }
}

impl<P: Payload> Messaging<P> for Kameo {
    type Server = ActorRef<Oracle>;

    fn ring(&self, stations: Vec<Station>) -> Vec<Inlet<Token<P>>> {
        let _runtime = self.0.enter();
        let prepared: Vec<_> =
            stations.iter().map(|_| Relay::prepare_with_mailbox(mailbox::unbounded())).collect();
        let ring: Vec<_> = prepared.iter().map(|actor| actor.actor_ref().clone()).collect();
        for ((station, next), actor) in iter::zip(stations, successors(&ring)).zip(prepared) {
            actor.spawn(Relay { station, next });
        }
        ring.into_iter().map(inlet).collect()
    }

    fn fan_in(&self, senders: u64, tally: Tally) -> Vec<Inlet<Burst>> {
        let sink = self.spawn(tally);
        let source = || Source::<P> { sink: sink.clone(), payload: PhantomData };
        (0..senders).map(|_| inlet(self.spawn(source()))).collect()
    }

    fn server(&self) -> ActorRef<Oracle> {
        self.spawn(Oracle)
    }

    fn client(&self, oracle: ActorRef<Oracle>, finish: Finish) -> Inlet<Burst> {
        inlet(self.spawn(Client::<P> { oracle, finish, payload: PhantomData }))
    }
}

impl<P: Payload> Server<P> for ActorRef<Oracle> {
    async fn call(&self, payload: P) -> u64 {
        self.ask(Question(payload)).send().await.expect("an answer")
    }
}

/// Makes actors of types that have nothing to do as they start.
macro_rules! actors {
    ($($name:ident $(<$payload:ident>)?),*) => {$(
        impl$(<$payload: Payload>)? Actor for $name$(<$payload>)? {
            type Args = Self;
            type Error = Infallible;

            async fn on_start(actor: Self, _: ActorRef<Self>) -> Result<Self, Infallible> {
                Ok(actor)
            }
        }
    )*};
}

actors!(Relay, Source<P>, Tally, Oracle, Client<P>, Parent);

struct Relay {
    station: Station,
    next: ActorRef<Relay>,
}

impl<P: Payload> Message<Token<P>> for Relay {
    type Reply = ();

    async fn handle(&mut self, mut token: Token<P>, _: &mut Context<Self, ()>) {
        if self.station.visit(&mut token) {
            _ = self.next.tell(token).try_send();
        }
    }
}

struct Source<P> {
    sink: ActorRef<Tally>,
    payload: PhantomData<P>,
}

impl<P: Payload> Message<Burst> for Source<P> {
    type Reply = ();

    async fn handle(&mut self, burst: Burst, _: &mut Context<Self, ()>) {
        burst.payloads::<P>().for_each(|payload| _ = self.sink.tell(Note(payload)).try_send());
    }
}

impl<P: Payload> Message<Note<P>> for Tally {
    type Reply = ();

    async fn handle(&mut self, Note(payload): Note<P>, _: &mut Context<Self, ()>) {
        self.add(payload.digest());
    }
}

impl Message<Alarms> for Tally {
    type Reply = ();

    async fn handle(&mut self, alarms: Alarms, context: &mut Context<Self, ()>) {
        for delay in alarms.delays() {
            context.actor_ref().tell(Rang(delay)).send_after(delay);
        }
    }
}

impl Message<Rang> for Tally {
    type Reply = ();

    async fn handle(&mut self, rang: Rang, _: &mut Context<Self, ()>) {
        self.add(rang.millis());
    }
}

pub struct Oracle;

impl<P: Payload> Message<Question<P>> for Oracle {
    type Reply = u64;

    async fn handle(&mut self, Question(payload): Question<P>, _: &mut Context<Self, u64>) -> u64 {
        payload.digest()
    }
}

struct Client<P> {
    oracle: ActorRef<Oracle>,
    finish: Finish,
    payload: PhantomData<P>,
}

impl<P: Payload> Message<Burst> for Client<P> {
    type Reply = ();

    async fn handle(&mut self, burst: Burst, _: &mut Context<Self, ()>) {
        self.finish.report(Server::<P>::call_all(&self.oracle, burst).await);
    }
}

struct Parent {
    finish: Finish,
    children: Vec<ActorRef<Pupil>>,
}

impl Message<Order> for Parent {
    type Reply = ();

    async fn handle(&mut self, order: Order, _: &mut Context<Self, ()>) {
        match order {
            Order::Spawn(numbers) => self
                .children
                .extend(numbers.map(|number| spawn(Pupil { number, finish: self.finish.clone() }))),
            Order::CallRoll => {
                self.children.iter().for_each(|child| _ = child.tell(RollCall).try_send());
            }
        }
    }
}

impl Actor for Pupil {
    type Args = Self;
    type Error = Infallible;

    async fn on_start(pupil: Self, _: ActorRef<Self>) -> Result<Self, Infallible> {
        pupil.answer();
        Ok(pupil)
    }
}

impl Message<RollCall> for Pupil {
    type Reply = ();

    async fn handle(&mut self, _: RollCall, _: &mut Context<Self, ()>) {
        self.answer();
    }
}

//! actix, whose actors stay on the arbiter that their user chooses.

use std::iter;
use std::marker::PhantomData;

use actix::dev::channel;
use actix::prelude::*;

use super::{Inlet, Library, Messaging, Place, Server, successors};
use crate::messages::finish::Finish;
use crate::messages::parts::{
    Alarms, Burst, Note, Order, Pupil, Question, Rang, RollCall, Station, Tally, Token,
};
use crate::messages::payload::Payload;
use crate::runtime;

/// `do_send` ignores a mailbox's capacity, and no more than one ask is ever waiting.
const CAPACITY: usize = 16;

pub struct Actix {
    /// The system's own arbiter first, which runs on the calling thread.
    arbiters: Vec<ArbiterHandle>,
    others: Vec<Arbiter>,
    system: SystemRunner,
}

impl Actix {
    pub fn start(arbiters: usize) -> Self {
        let system = System::with_tokio_rt(|| runtime::with_threads(1));
        let others: Vec<_> =
            (1..arbiters).map(|_| Arbiter::with_tokio_rt(|| runtime::with_threads(1))).collect();
        let arbiters = iter::once(Arbiter::current()).chain(others.iter().map(Arbiter::handle));
        Self { arbiters: arbiters.collect(), others, system }
    }

    fn arbiter(&self, place: Place) -> &ArbiterHandle {
        &self.arbiters[place.thread(self.arbiters.len())]
    }

    fn spawn<A: Actor<Context = Context<A>> + Send>(&self, place: Place, actor: A) -> Addr<A> {
        A::start_in_arbiter(self.arbiter(place), |_| actor)
    }
}

/// An arbiter's thread would otherwise outlive its turn.
impl Drop for Actix {
    fn drop(&mut self) {
        for arbiter in self.others.drain(..) {
            arbiter.stop();
            arbiter.join().expect("the arbiter should not panic");
        }
    }
}

fn inlet<A, M>(actor: Addr<A>) -> Inlet<M>
where
    A: Actor<Context = Context<A>> + Handler<M>,
    M: Message<Result = ()> + Send + 'static,
{
    Box::new(move |message| actor.do_send(message))
}

impl Library for Actix {
    fn threads(&self) -> usize {
        self.arbiters.len()
    }

    fn run<T: Send + 'static>(&mut self, task: impl Future<Output = T> + Send + 'static) -> T {
        self.system.block_on(async { runtime::join(actix::spawn(task)).await })
    }

    fn parent(&self, place: Place, finish: Finish) -> Inlet<Order> {
        inlet(self.spawn(place, Parent { finish, children: Vec::new() }))
    }

    fn sleeper(&self, place: Place, tally: Tally) -> Inlet<Alarms> {
        inlet(self.spawn(place, tally))
    }
}

impl<P: Payload> Messaging<P> for Actix {
    type Server = Addr<Oracle>;

    fn ring(&self, stations: Vec<Station>) -> Vec<Inlet<Token<P>>> {
        let (ring, mailboxes): (Vec<_>, Vec<_>) = iter::repeat_with(|| channel::channel(CAPACITY))
            .map(|(sender, mailbox)| (Addr::new(sender), mailbox))
            .take(stations.len())
            .unzip();
        let relays = iter::zip(stations, successors(&ring));
        let homes = iter::zip(Place::all(ring.len() as u64), mailboxes);
        for ((station, next), (place, mailbox)) in iter::zip(relays, homes) {
            self.arbiter(place).spawn_fn(|| {
                Context::with_receiver(mailbox).run(Relay { station, next });
            });
        }
        ring.into_iter().map(inlet).collect()
    }

    fn fan_in(&self, senders: u64, tally: Tally) -> Vec<Inlet<Burst>> {
        let sink = self.spawn(Place::FIRST, tally);
        let source = || Source::<P> { sink: sink.clone(), payload: PhantomData };
        Place::all(senders).map(|place| inlet(self.spawn(place, source()))).collect()
    }

    fn server(&self) -> Addr<Oracle> {
        self.spawn(Place::FIRST, Oracle)
    }

    fn client(&self, oracle: Addr<Oracle>, finish: Finish) -> Inlet<Burst> {
        let client = Client::<P> { oracle, finish, payload: PhantomData };
        inlet(self.spawn(Place::FIRST, client))
    }
}

impl<P: Payload> Server<P> for Addr<Oracle> {
    async fn call(&self, payload: P) -> u64 {
        self.send(Question(payload)).await.expect("an answer")
    }
}

impl<P> Message for Token<P> {
    type Result = ();
}

impl<P> Message for Note<P> {
    type Result = ();
}

impl<P> Message for Question<P> {
    type Result = u64;
}

impl Message for Burst {
    type Result = ();
}

impl Message for Order {
    type Result = ();
}

impl Message for RollCall {
    type Result = ();
}

impl Message for Alarms {
    type Result = ();
}

struct Relay {
    station: Station,
    next: Addr<Relay>,
}

impl Actor for Relay {
    type Context = Context<Self>;
}

impl<P: Payload> Handler<Token<P>> for Relay {
    type Result = ();

    fn handle(&mut self, mut token: Token<P>, _: &mut Context<Self>) {
        if self.station.visit(&mut token) {
            self.next.do_send(token);
        }
    }
}

struct Source<P> {
    sink: Addr<Tally>,
    payload: PhantomData<P>,
}

impl<P: Payload> Actor for Source<P> {
    type Context = Context<Self>;
}

impl<P: Payload> Handler<Burst> for Source<P> {
    type Result = ();

    fn handle(&mut self, burst: Burst, _: &mut Context<Self>) {
        burst.payloads::<P>().for_each(|payload| self.sink.do_send(Note(payload)));
    }
}

impl Actor for Tally {
    type Context = Context<Self>;
}

impl<P: Payload> Handler<Note<P>> for Tally {
    type Result = ();

    fn handle(&mut self, Note(payload): Note<P>, _: &mut Context<Self>) {
        self.add(payload.digest());
    }
}

impl Handler<Alarms> for Tally {
    type Result = ();

    fn handle(&mut self, alarms: Alarms, context: &mut Context<Self>) {
        for delay in alarms.delays() {
            context.run_later(delay, move |tally, _| tally.add(Rang(delay).millis()));
        }
    }
}

pub struct Oracle;

impl Actor for Oracle {
    type Context = Context<Self>;
}

impl<P: Payload> Handler<Question<P>> for Oracle {
    type Result = u64;

    fn handle(&mut self, Question(payload): Question<P>, _: &mut Context<Self>) -> u64 {
        payload.digest()
    }
}

struct Client<P> {
    oracle: Addr<Oracle>,
    finish: Finish,
    payload: PhantomData<P>,
}

impl<P: Payload> Actor for Client<P> {
    type Context = Context<Self>;
}

impl<P: Payload> Handler<Burst> for Client<P> {
    /// This runs as a task of its own, so a reply does not have the actor poll its mailbox.
    type Result = ResponseFuture<()>;

    fn handle(&mut self, burst: Burst, _: &mut Context<Self>) -> Self::Result {
        let (oracle, finish) = (self.oracle.clone(), self.finish.clone());
        Box::pin(async move { finish.report(Server::<P>::call_all(&oracle, burst).await) })
    }
}

struct Parent {
    finish: Finish,
    children: Vec<Addr<Pupil>>,
}

impl Actor for Parent {
    type Context = Context<Self>;
}

impl Handler<Order> for Parent {
    type Result = ();

    fn handle(&mut self, order: Order, _: &mut Context<Self>) {
        match order {
            Order::Spawn(numbers) => self.children.extend(
                numbers.map(|number| Pupil { number, finish: self.finish.clone() }.start()),
            ),
            Order::CallRoll => self.children.iter().for_each(|child| child.do_send(RollCall)),
        }
    }
}

impl Actor for Pupil {
    type Context = Context<Self>;

    fn started(&mut self, _: &mut Context<Self>) {
        self.answer();
    }
}

impl Handler<RollCall> for Pupil {
    type Result = ();

    fn handle(&mut self, _: RollCall, _: &mut Context<Self>) {
        self.answer();
    }
}

//! What every agent can do, in its plans and its behaviours.

use std::time::Duration;

use crate::behaviour::status::BehaviourView;
use crate::behaviour::{self, Behaviour, BehaviourHandle};
use crate::belief::argument::Given;
use crate::belief::{Believes, Stores};
use crate::goal::{Pursues, pursuit};
use crate::mail::reply;
use crate::protocol::typed::{self, Automatic, Complete, KeyOf, Plays, Protocol, RoleName, Sends};
use crate::protocol::variables::{self, VariablesOf};
use crate::runtime::program::Program;
use crate::time::{Sleep, Timer};
use crate::{
    Accepts, Addr, Ended, Failure, FailureKind, GoalHandle, Handle, Message, Peer, Provider,
    Pursuit, Recipient, Reserved, Rng, SendError, SpawnError, Spawnable,
};

/// The methods of every type that [`agent!`](crate::agent!) declares.
///
/// Plans and behaviours see them without an import. Only [`believing`](Agent::believing) and the
/// ways to read beliefs work before the agent is spawned; the others panic until then. None of the
/// futures borrows the agent.
pub trait Agent: Program {
    /// The agent's own address.
    fn addr(&self) -> Addr<Self> {
        Addr(self.mind().cell().clone())
    }

    /// The agent's name, or its type's if it has none.
    fn name(&self) -> &str {
        crate::mail::cell::AnyCell::name(&**self.mind().cell())
    }

    /// The time since the `System` or `Sim` began.
    fn now(&self) -> Duration {
        self.mind().world().driver.now()
    }

    /// Waits for `delay`, counted from this call.
    fn sleep(&self, delay: Duration) -> Sleep {
        Sleep(Timer::after(self.mind().world().clone(), delay))
    }

    /// Waits until [`now`](Agent::now) reaches `time`.
    fn sleep_until(&self, time: Duration) -> Sleep {
        Sleep(Timer::at(self.mind().world().clone(), time))
    }

    /// A new generator from the agent's own stream, which a `Sim`'s seed decides. Not for secrets.
    fn rng(&self) -> Rng {
        self.mind().rng()
    }

    /// Runs blocking work on a thread of its own, so that no agent is held up. A `Sim` runs it at
    /// once. The result is a failure if the work panics.
    fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> crate::Ask<T> {
        let (responder, ask) = reply::channel();
        let me = self.mind().me();
        self.mind().world().driver.run_blocking(Box::new(move || {
            match std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)) {
                Ok(result) => responder.reply(result),
                Err(panic) => responder.refuse(Failure::from_panic("blocking work", &*panic), me),
            }
        }));
        ask
    }

    /// Stops this agent, once it has handled the mail that it already has.
    fn stop(&self) {
        self.addr().stop();
    }

    /// Stops every agent, as [`System::shutdown`](crate::System::shutdown) does.
    fn stop_all(&self) {
        self.mind().world().shut_down();
    }

    /// Starts another agent, whose `start` plan has reached its first wait when this returns.
    ///
    /// # Errors
    /// If the name is taken, the system is shutting down, or the agent panics as it starts.
    fn spawn<S: Spawnable>(
        &self,
        name: impl Into<String>,
        agent: S,
    ) -> Result<Addr<S::Agent>, SpawnError> {
        self.mind().world().spawn(Some(name.into()), agent)
    }

    /// Like [`spawn`](Agent::spawn), for an agent that needs no name.
    ///
    /// # Errors
    /// If the system is shutting down, or the agent panics as it starts.
    fn spawn_unnamed<S: Spawnable>(&self, agent: S) -> Result<Addr<S::Agent>, SpawnError> {
        self.mind().world().spawn(None, agent)
    }

    /// An address to spawn an agent into later.
    ///
    /// # Errors
    /// If the name is taken, or the system is shutting down.
    fn reserve<A: Agent>(&self, name: impl Into<String>) -> Result<Reserved<A>, SpawnError> {
        self.mind().world().reserve(name.into())
    }

    /// The agent with this name. A network's address gives a remote one, without asking if it exists.
    fn lookup(&self, name: &str) -> Option<Peer> {
        self.mind().world().lookup(name)
    }

    /// Has an [`Ended`] sent to this agent when `other` ends, or now if it has.
    fn watch(&self, other: impl Into<Peer>)
    where
        Self: Accepts<Ended, Reply = ()>,
    {
        other
            .into()
            .local("watched")
            .into_iter()
            .for_each(|cell| cell.watch(Recipient::lapsing(self.addr())));
    }

    /// Offers a service, until the agent deregisters or ends.
    fn register(&self, service: &str) {
        self.mind().world().directory.register(service, self.mind().me());
    }

    /// Stops offering a service.
    fn deregister(&self, service: &str) {
        self.mind().world().directory.deregister(service, &self.mind().me());
    }

    /// Has a [`Provider`] sent to this agent for each one that offers the service, comes or goes.
    fn subscribe(&self, service: &str)
    where
        Self: Accepts<Provider, Reply = ()>,
    {
        self.mind().world().directory.subscribe(service, Recipient::lapsing(self.addr()));
    }

    /// Everyone who offers the service, in the order in which they were spawned.
    fn providers(&self, service: &str) -> Vec<Peer> {
        self.mind().world().directory.providers(service)
    }

    /// Those who offer the service and accept `M`.
    fn find<M: Send + 'static>(&self, service: &str) -> Vec<Recipient<M>> {
        self.find_replying(service)
    }

    /// Those who offer the service and answer `M` with `R`.
    fn find_replying<M: Send + 'static, R: Send + 'static>(
        &self,
        service: &str,
    ) -> Vec<Recipient<M, R>> {
        self.providers(service).iter().filter_map(|peer| peer.replying().ok()).collect()
    }

    /// Those who offer the service and are an `A`.
    fn find_agents<A: Agent>(&self, service: &str) -> Vec<Addr<A>> {
        self.providers(service).iter().filter_map(Peer::addr).collect()
    }

    /// Sends a message to every other agent that offers the service, and says how many there were.
    ///
    /// # Errors
    /// The first that could not be sent it. All the others still were.
    fn broadcast<M: Clone + Send + 'static>(
        &self,
        service: &str,
        message: M,
    ) -> Result<usize, Failure> {
        let me = self.mind().me();
        let others = self.providers(service).into_iter().filter(|peer| *peer != me);
        // One that has just stopped no longer offers the service.
        let sent = others.map(|peer| (peer.send(message.clone()), peer));
        let sent: Vec<_> = sent.filter(|(sent, peer)| sent.is_ok() || peer.is_alive()).collect();
        sent.into_iter().try_fold(0, |count, (sent, _)| sent.map(|()| count + 1))
    }

    /// Sends an untyped [`Message`] to the agent that its `to` names, signed with this one's name
    /// unless it has a sender.
    ///
    /// # Errors
    /// If there is no such agent, it does not accept `Message`, or its backlog is full.
    #[track_caller]
    fn post(&self, mut message: Message) -> Result<(), Failure> {
        if message.sender.is_empty() {
            self.name().clone_into(&mut message.sender);
        }
        let to = self.lookup(crate::message::bare(&message.to)).ok_or_else(|| {
            Failure::new(FailureKind::Undelivered, format!("no agent is named `{}`", message.to))
        })?;
        to.send(message)
    }

    /// Raises an event for this agent's own plans and behaviours, without waiting for them.
    ///
    /// # Errors
    /// If the agent's backlog is full.
    #[track_caller]
    fn raise<M: Send + 'static>(&self, event: M) -> Result<(), SendError<M>>
    where
        Self: Accepts<M>,
    {
        self.addr().send(event)
    }

    /// Gives a new agent facts to start with, on top of those that it declares.
    #[must_use]
    fn believing<B>(mut self, facts: impl IntoIterator<Item = B>) -> Self
    where
        Self: Stores<B>,
    {
        facts.into_iter().for_each(|fact| self.preload(fact));
        self
    }

    /// Makes these the only facts of their belief, and raises events for the differences.
    #[track_caller]
    fn perceive<B>(&mut self, facts: impl IntoIterator<Item = B>)
    where
        Self: Stores<B>,
    {
        crate::trace::hooks::acting();
        self.replace_all(facts.into_iter());
    }

    /// All the facts of one belief or rule.
    fn facts<B>(&self) -> Vec<B>
    where
        Self: Believes<B>,
    {
        self.all_facts()
    }

    /// Whether the agent believes this fact.
    fn believes<B>(&self, fact: &B) -> bool
    where
        Self: Believes<B>,
    {
        self.has_fact(fact)
    }

    /// `!goal(..)` as a future, which can be given a time limit, joined or raced.
    fn achieve<G: Clone + Send + 'static>(&self, goal: G) -> Pursuit<Self::Output>
    where
        Self: Pursues<G>,
    {
        pursuit::pursue_boxed(goal, self)
    }

    /// `!!goal(..)`: pursues the goal in a new intention.
    #[track_caller]
    fn intend<G: Clone + Send + 'static>(&mut self, goal: G) -> Handle<Self::Output>
    where
        Self: Pursues<G>,
    {
        pursuit::intend(self, goal)
    }

    /// The goals of type `G` that the agent's other intentions are pursuing or have queued.
    fn goals<G: Clone + Send + 'static>(&self) -> std::vec::IntoIter<GoalHandle<G, Self::Output>>
    where
        Self: Pursues<G>,
    {
        self.mind().more.as_ref().map(|more| more.goals.list()).unwrap_or_default().into_iter()
    }

    /// Cancels each of [`goals`](Agent::goals), with the whole of its intention.
    #[track_caller]
    fn cancel<G: Clone + Send + 'static>(&self)
    where
        Self: Pursues<G>,
    {
        for goal in self.goals::<G>() {
            goal.cancel();
        }
    }

    /// Sends a protocol message. That compiles only for a complete form of a role that it plays.
    ///
    /// # Errors
    /// If the form is no longer enabled, it reuses a key, or a recipient has stopped or is full.
    /// Then nothing is sent or recorded.
    #[track_caller]
    fn emit<F: Complete>(&mut self, form: F) -> Result<(), Failure>
    where
        Self: Sends<F::Message>,
    {
        crate::trace::hooks::acting();
        typed::emit(self, form)
    }

    /// The variables of an enactment, for an agent with several `#[auto]` roles. One with a single
    /// such role can write `self.enactment(key)`.
    fn enactment_as<P: Protocol, N: RoleName<P>>(
        &mut self,
        _role: N,
        key: impl Given<KeyOf<N::Role>>,
    ) -> VariablesOf<'_, N::Role>
    where
        Self: Automatic<N::Role>,
    {
        variables::enactment::<Self, N::Role>(self, key)
    }

    /// Forgets the enactments with this first key, in every cast, and says how many there were.
    /// Messages that still arrive for them are ignored.
    fn drop_enactment<P: Protocol, N: RoleName<P>>(
        &mut self,
        _role: N,
        key: impl Given<KeyOf<N::Role>>,
    ) -> usize
    where
        Self: Plays<N::Role>,
    {
        typed::drop_enactment::<Self, N::Role>(self, key.into_given())
    }

    /// How many enactments the agent is keeping in one role.
    fn open_enactments<P: Protocol, N: RoleName<P>>(&self, _role: N) -> usize
    where
        Self: Plays<N::Role>,
    {
        typed::open_enactments::<Self, N::Role>(self)
    }

    /// Starts a behaviour in a new intention. It gets the messages that arrive from now on.
    #[track_caller]
    fn add_behaviour<B: Behaviour<Self>>(&mut self, behaviour: B) -> BehaviourHandle<B::Output> {
        behaviour::add(self, behaviour)
    }

    /// Runs a behaviour inside this intention: as the plan for a goal, or as a nested machine.
    #[track_caller]
    fn perform<B: Behaviour<Self>>(&mut self, behaviour: B) -> Pursuit<B::Output> {
        behaviour::perform(self, behaviour)
    }

    /// The behaviours that the agent is running, oldest first.
    fn behaviours(&self) -> Vec<BehaviourView> {
        self.mind().more.as_ref().map(|more| more.subscribers.views()).unwrap_or_default()
    }
}

//! The typed address of an agent.

use std::fmt::Debug;
use std::future::Future;
use std::panic::Location;
use std::sync::Arc;

use super::abroad::{Export, Purpose};
use super::cell::{AnyCell, Cell, Limit};
use super::envelope::Envelope;
use super::error::{Refusal, SendError};
use super::letter::{self, Accepts};
use super::peer::behaves_as_peer;
use super::recipient::{self, Recipient};
use super::reply::{self, Ask, Responder};
use crate::belief::{Believes, Shares};
use crate::goal::{Offers, Pursues, pursuit};
use crate::runtime::plan::{self, Plan};
use crate::runtime::program::{Errand, Program};
use crate::runtime::turn;
use crate::show::{TypeName, shown};
use crate::trace::{EventId, Manner, hooks};
use crate::{Exit, Handle, Peer};

/// The address of an agent of type `A`. It is cheap to clone, and works from any thread.
///
/// What one agent sends to another arrives in order, replies included. The agent may be in another
/// process, where only what it marks `#[remote]` can reach it.
pub struct Addr<A: Program>(pub(crate) Arc<Cell<A>>);

impl<A: Program> Addr<A> {
    /// Sends a message without waiting.
    ///
    /// # Errors
    /// If the agent has stopped or its backlog is full. The error holds the message.
    #[inline]
    #[track_caller]
    pub fn send<M: Send + 'static>(&self, message: M) -> Result<(), SendError<M>>
    where
        A: Accepts<M>,
    {
        recipient::send(&self.0, message)
    }

    /// Sends a message, first waiting for room if the backlog is full. It fails if the agent has
    /// stopped.
    #[track_caller]
    pub fn send_when_ready<M: Send + 'static>(
        &self,
        message: M,
    ) -> impl Future<Output = Result<(), SendError<M>>> + Send + use<A, M>
    where
        A: Accepts<M>,
    {
        self.recipient().send_when_ready(message)
    }

    /// Sends a message now, and gives a future that ends once it is in safe hands: in the agent's
    /// mailbox, or for a remote agent, acknowledged by the network. No plan need have run.
    #[track_caller]
    pub fn send_acknowledged<M: Send + 'static>(&self, message: M) -> Ask<()>
    where
        A: Accepts<M>,
    {
        self.recipient().send_acknowledged(message)
    }

    /// Sends a message now, and gives a future of its plan's answer or failure.
    #[inline]
    #[track_caller]
    pub fn ask<M: Send + 'static>(&self, message: M) -> Ask<A::Reply>
    where
        A: Accepts<M>,
    {
        recipient::ask(&self.0, message)
    }

    /// Like [`ask`](Addr::ask), but giving up the wait cancels the plan that is answering.
    ///
    /// This is how an agent acts through a body: the action ends with the intention that began it.
    #[track_caller]
    pub fn act<M: Send + 'static>(&self, action: M) -> Handle<A::Reply>
    where
        A: Accepts<M>,
    {
        Handle::remote(self.ask(action))
    }

    /// Has the agent pursue one of its `pub` goals, in a new intention.
    #[track_caller]
    pub fn achieve<G: Clone + Send + 'static>(&self, goal: G) -> Handle<A::Output>
    where
        A: Pursues<G> + Offers<G>,
    {
        let sent = self.note::<G>(Manner::Achieve, || <A as Pursues<G>>::show(&goal));
        if self.0.identity.abroad().is_some() {
            return Handle::remote(self.peer().ask_abroad(Export::of(Purpose::Goal, &goal)));
        }
        let from = turn::current();
        Handle::remote(self.request_after::<G, _>(sent, move |agent, responder| {
            Some(pursuit::intention(agent, goal, Some(from), responder))
        }))
    }

    /// Tells the agent one of its `pub` beliefs. It remembers who did.
    ///
    /// # Errors
    /// If the agent has stopped or its backlog is full.
    #[track_caller]
    pub fn tell<B: Send + 'static>(&self, fact: B) -> Result<(), SendError<B>>
    where
        A: Shares<B>,
    {
        let sent = self.note::<B>(Manner::Tell, || <A as Shares<B>>::show(&fact));
        self.inform(fact, Purpose::Tell, sent, A::told)
    }

    /// Withdraws this sender's support for a fact. The agent keeps it while others support it.
    ///
    /// # Errors
    /// If the agent has stopped or its backlog is full.
    #[track_caller]
    pub fn untell<B: Send + 'static>(&self, fact: B) -> Result<(), SendError<B>>
    where
        A: Shares<B>,
    {
        let sent = self.note::<B>(Manner::Untell, || <A as Shares<B>>::show(&fact));
        self.inform(fact, Purpose::Untell, sent, A::untold)
    }

    /// Asks for all the facts of one of the agent's `pub` beliefs or rules, oldest first.
    pub fn ask_facts<B: Send + 'static>(&self) -> Ask<Vec<B>>
    where
        A: Believes<B> + crate::belief::Reveals<B>,
    {
        if self.0.identity.abroad().is_some() {
            return self.peer().ask_abroad(Export::about::<B>(Purpose::Facts, &()));
        }
        self.request::<B, _>(|agent, responder| {
            plan::conclude(Ok(agent.all_facts()), Some(responder));
            None
        })
    }

    /// This address, narrowed to one type of message.
    #[must_use]
    pub fn recipient<M: Send + 'static>(&self) -> Recipient<M, A::Reply>
    where
        A: Accepts<M>,
    {
        Recipient(self.0.clone())
    }

    /// Asks the agent to stop once it has handled the mail that it already has.
    pub fn stop(&self) {
        self.peer().stop();
    }

    /// Waits for the agent to end.
    pub fn ended(&self) -> impl Future<Output = Exit> + Send + use<A> {
        self.peer().ended()
    }

    /// The agent's name, or its type's if it has none.
    #[must_use]
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// The agent, without its type.
    #[must_use]
    pub fn peer(&self) -> Peer {
        Peer(Some(self.0.clone()))
    }

    pub(crate) fn request<About: 'static, R: Send + 'static>(
        &self,
        run: impl FnOnce(&mut A, Responder<R>) -> Option<Plan> + Send + 'static,
    ) -> Ask<R> {
        self.request_after::<About, R>(None, run)
    }

    /// Makes the event for something that is about to be sent.
    #[track_caller]
    fn note<'a, T: 'static>(
        &self,
        manner: Manner,
        item: impl FnOnce() -> &'a dyn Debug,
    ) -> Option<EventId> {
        let at = Location::caller();
        hooks::is_heard(&self.0.identity)
            .then(|| self.0.note_sent::<T>(manner, shown(item()), at).ok()?)?
    }

    fn request_after<About: 'static, R: Send + 'static>(
        &self,
        sent: Option<EventId>,
        run: impl FnOnce(&mut A, Responder<R>) -> Option<Plan> + Send + 'static,
    ) -> Ask<R> {
        let (responder, ask) = reply::channel_to(&*self.0);
        let request = Request { about: TypeName::of::<About>(), run, responder };
        self.0.post_or_bounce(Envelope::Errand(Box::new(request)).caused_by(sent), Limit::Applies);
        ask
    }

    fn inform<B: Send + 'static>(
        &self,
        fact: B,
        purpose: Purpose,
        sent: Option<EventId>,
        apply: fn(&mut A, B, Peer),
    ) -> Result<(), SendError<B>> {
        let from = turn::current();
        self.0
            .post(fact, Limit::Applies, |fact| {
                Envelope::Errand(Box::new(News { fact, from, apply })).caused_by(sent)
            })
            .or_else(|(fact, why)| recipient::reroute(fact, purpose, self.peer(), why))
    }
}

struct Request<F, R: Send + 'static> {
    about: TypeName,
    run: F,
    responder: Responder<R>,
}

impl<A, F: FnOnce(&mut A, Responder<R>) -> Option<Plan> + Send, R: Send> Errand<A>
    for Request<F, R>
{
    fn run(self: Box<Self>, agent: &mut A) -> Option<Plan> {
        (self.run)(agent, self.responder)
    }

    fn refuse(self: Box<Self>, recipient: &Peer, why: Refusal) {
        let failure = why.failure(format_args!("the request for `{}`", self.about), recipient);
        letter::refuse(Some(self.responder), failure, recipient);
    }
}

struct News<A, B> {
    fact: B,
    from: Peer,
    apply: fn(&mut A, B, Peer),
}

impl<A, B: Send> Errand<A> for News<A, B> {
    fn run(self: Box<Self>, agent: &mut A) -> Option<Plan> {
        (self.apply)(agent, self.fact, self.from);
        None
    }

    fn refuse(self: Box<Self>, recipient: &Peer, why: Refusal) {
        recipient
            .report(why.failure(format_args!("the belief `{}`", TypeName::of::<B>()), recipient));
    }
}

impl<A: Program> Clone for Addr<A> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<A: Accepts<M>, M: Send + 'static> From<Addr<A>> for Recipient<M, A::Reply> {
    fn from(addr: Addr<A>) -> Self {
        Self(addr.0)
    }
}

impl<A: Accepts<M>, M: Send + 'static> From<&Addr<A>> for Recipient<M, A::Reply> {
    fn from(addr: &Addr<A>) -> Self {
        addr.recipient()
    }
}

behaves_as_peer!(Addr<A: Program>);

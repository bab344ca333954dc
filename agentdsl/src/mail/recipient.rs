//! The address of anyone who accepts one type of message.

use std::any::{Any, TypeId};
use std::future::Future;
use std::panic::Location;
use std::sync::Arc;

use super::abroad::{Export, Purpose, Wanted};
use super::cell::{AnyCell, Awaited, Cell, Envelope, Identity, Limit, wait_for};
use super::error::{Refusal, SendError};
use super::letter::{self, Accepts, Letter};
use super::peer::behaves_as_peer;
use super::reply::{self, Ask, Responder};
use crate::runtime::plan::Plan;
use crate::runtime::program::{Errand, Program};
use crate::runtime::turn;
use crate::show::TypeName;
use crate::trace::context::{self, Place};
use crate::trace::{EventId, Manner, Shown, hooks};
use crate::{Handle, Peer};

/// The address of any agent that accepts `M` and answers with `R`.
///
/// Get one from [`Addr::recipient`](crate::Addr::recipient), or by service name from
/// [`Agent::find`](crate::Agent::find). Its methods are those of [`Addr`](crate::Addr).
pub struct Recipient<M, R = ()>(pub(super) Arc<dyn Port<M, R>>);

pub(super) type Refused<M, R> = ((M, Option<Responder<R>>), Refusal);

pub(super) trait Port<M, R>: Send + Sync {
    fn post(
        &self,
        message: M,
        responder: Option<Responder<R>>,
        limit: Limit,
    ) -> Result<(), Refused<M, R>>
    where
        R: Send + 'static;

    fn cell(self: Arc<Self>) -> Arc<dyn AnyCell>;

    fn identity(&self) -> &Identity;

    fn name(&self) -> &str;

    /// Like `post`, and makes an event of it. Taking a pair keeps the caller's message in registers.
    fn post_traced(
        self: Arc<Self>,
        (message, responder): (M, Option<Responder<R>>),
        _at: Place,
    ) -> Result<(), Refused<M, R>>
    where
        R: Send + 'static,
    {
        self.post(message, responder, Limit::Applies)
    }
}

#[inline(always)]
fn post<M, R: Send + 'static>(
    port: &Arc<impl Port<M, R> + ?Sized>,
    message: M,
    responder: Option<Responder<R>>,
    at: Place,
) -> Result<(), Refused<M, R>> {
    if context::anyone() && port.identity().world.listeners.any() {
        return port.clone().post_traced((message, responder), at);
    }
    port.post(message, responder, Limit::Applies)
}

impl<A: Program> Cell<A> {
    /// Makes the event for a message that is about to be posted, unless it would be refused.
    pub(super) fn note_sent<T: 'static>(
        self: &Arc<Self>,
        manner: Manner,
        text: String,
        at: Place,
    ) -> Result<Option<EventId>, Refusal> {
        let room = self.check_room();
        let is_sent = room.is_ok() || self.identity.abroad().is_some();
        let item = Shown::new(TypeId::of::<T>(), text);
        let sent = is_sent.then(|| hooks::sent(Peer(Some(self.clone())), manner, item, at));
        room.map(|()| sent.flatten())
    }

    fn post_letter<M: Send + 'static, R: Send + 'static>(
        self: &Arc<Self>,
        (message, responder): (M, Option<Responder<R>>),
        at: Place,
        seal: fn(Letter<M, R>) -> Envelope<A>,
    ) -> Result<(), Refused<M, R>>
    where
        A: Accepts<M>,
    {
        match self.note_sent::<M>(manner(responder.is_some()), A::describe(&message), at) {
            Ok(sent) => {
                let letter = Letter { message, from: turn::current(), responder };
                self.post_or_bounce(seal(letter).caused_by(sent), Limit::Waived);
                Ok(())
            }
            Err(why) => Err(((message, responder), why)),
        }
    }
}

fn manner(asks: bool) -> Manner {
    if asks { Manner::Ask } else { Manner::Send }
}

impl<A: Accepts<M>, M: Send + 'static> Port<M, A::Reply> for Cell<A> {
    #[inline]
    fn post(
        &self,
        message: M,
        responder: Option<Responder<A::Reply>>,
        limit: Limit,
    ) -> Result<(), Refused<M, A::Reply>> {
        let from = letter::sender::<A, M>();
        self.post((message, responder), limit, |(message, responder)| {
            Envelope::Mail(A::seal(Letter { message, from, responder }))
        })
    }

    fn cell(self: Arc<Self>) -> Arc<dyn AnyCell> {
        self
    }

    fn name(&self) -> &str {
        AnyCell::name(self)
    }

    fn identity(&self) -> &Identity {
        &self.identity
    }

    #[cold]
    fn post_traced(
        self: Arc<Self>,
        (message, responder): (M, Option<Responder<A::Reply>>),
        at: Place,
    ) -> Result<(), Refused<M, A::Reply>> {
        self.post_letter((message, responder), at, |letter| Envelope::Mail(A::seal(letter)))
    }
}

#[inline]
#[track_caller]
pub(super) fn send<M: 'static, R: Send + 'static>(
    port: &Arc<impl Port<M, R> + ?Sized>,
    message: M,
) -> Result<(), SendError<M>> {
    send_at(port, message, Location::caller())
}

#[inline(always)]
fn send_at<M: 'static, R: Send + 'static>(
    port: &Arc<impl Port<M, R> + ?Sized>,
    message: M,
    at: Place,
) -> Result<(), SendError<M>> {
    post(port, message, None, at).or_else(|((message, _), why)| {
        reroute(message, Purpose::Message, Peer(Some(port.clone().cell())), why)
    })
}

/// Sends on what a mailbox has refused, if its agent is abroad, or else gives it back.
#[cold]
pub(super) fn reroute<M: 'static>(
    message: M,
    purpose: Purpose,
    to: Peer,
    why: Refusal,
) -> Result<(), SendError<M>> {
    let sent = to.reroute(why, Export::of(purpose, &message));
    sent.map_err(|why| SendError::new(message, to, why))
}

#[inline]
#[track_caller]
pub(super) fn ask<M: 'static, R: Send + 'static>(
    port: &Arc<impl Port<M, R> + ?Sized>,
    message: M,
) -> Ask<R> {
    let (responder, ask) = reply::channel_to(&**port);
    if let Err(((message, Some(responder)), why)) =
        post(port, message, Some(responder), Location::caller())
    {
        let (wanted, export) =
            (Wanted::Answer(Box::new(responder)), Export::of(Purpose::Message, &message));
        Peer(Some(port.clone().cell())).reroute_for(wanted, why, export);
    }
    ask.of(|| Peer(Some(port.clone().cell())))
}

impl<M: Send + 'static, R: Send + 'static> Recipient<M, R> {
    /// See [`Addr::send`](crate::Addr::send).
    ///
    /// # Errors
    /// If the agent has stopped or its backlog is full.
    #[inline]
    #[track_caller]
    pub fn send(&self, message: M) -> Result<(), SendError<M>> {
        send(&self.0, message)
    }

    /// See [`Addr::send_when_ready`](crate::Addr::send_when_ready).
    #[track_caller]
    pub fn send_when_ready(
        &self,
        mut message: M,
    ) -> impl Future<Output = Result<(), SendError<M>>> + Send + use<M, R> {
        let (port, at) = (self.0.clone(), Location::caller());
        async move {
            loop {
                match send_at(&port, message, at) {
                    Err(refused) if refused.is_full() => message = refused.into_message(),
                    sent => return sent,
                }
                wait_for(port.clone().cell(), Awaited::Room).await;
            }
        }
    }

    /// See [`Addr::send_acknowledged`](crate::Addr::send_acknowledged).
    #[track_caller]
    pub fn send_acknowledged(&self, message: M) -> Ask<()> {
        let (responder, ask) = reply::channel();
        match post(&self.0, message, None, Location::caller()) {
            Ok(()) => responder.reply(()),
            Err(((message, _), why)) => {
                self.peer().reroute_for(
                    Wanted::Receipt(responder),
                    why,
                    Export::of(Purpose::Message, &message),
                );
            }
        }
        ask
    }

    /// See [`Addr::ask`](crate::Addr::ask).
    #[inline]
    #[track_caller]
    pub fn ask(&self, message: M) -> Ask<R> {
        ask(&self.0, message)
    }

    /// See [`Addr::act`](crate::Addr::act).
    #[track_caller]
    pub fn act(&self, action: M) -> Handle<R> {
        Handle::remote(self.ask(action))
    }

    /// The agent's name.
    #[must_use]
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// The agent, without its type.
    #[must_use]
    pub fn peer(&self) -> Peer {
        Peer(Some(self.0.clone().cell()))
    }

    /// For an agent that is abroad, whatever its type.
    pub(crate) fn distant(cell: Arc<dyn AnyCell>) -> Self {
        Self(Arc::new(Distant(cell)))
    }

    /// Sends news that the agent asked for. It is never refused, and of no use once the agent ends.
    pub(crate) fn notify(&self, message: M) {
        drop(self.0.post(message, None, Limit::Waived));
    }
}

impl<M, R> Clone for Recipient<M, R> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

behaves_as_peer!(Recipient<M: Send, R: Send>);

/// A search for a [`Recipient`] of one type among all that an agent can be.
pub struct Lookup<'a, A: Program> {
    pub(super) cell: &'a Arc<Cell<A>>,
    pub(super) wanted: TypeId,
    pub(super) found: Option<Box<dyn Any>>,
}

impl<A: Program> Lookup<'_, A> {
    /// The agent accepts `M`.
    pub fn offer<M: Send + 'static>(&mut self)
    where
        A: Accepts<M>,
    {
        if self.wanted == TypeId::of::<Recipient<M, A::Reply>>() {
            self.found = Some(Box::new(Recipient::<M, A::Reply>(self.cell.clone())));
        } else if self.wanted == TypeId::of::<Recipient<M>>() {
            self.found = Some(Box::new(Recipient::<M>(Arc::new(Muted(self.cell.clone())))));
        }
    }
}

impl<A: Program> std::fmt::Debug for Lookup<'_, A> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Lookup").finish_non_exhaustive()
    }
}

/// It refuses everything, as the mailbox of an agent that is abroad does.
struct Distant(Arc<dyn AnyCell>);

impl<M: 'static, R> Port<M, R> for Distant {
    fn post(
        &self,
        message: M,
        responder: Option<Responder<R>>,
        _: Limit,
    ) -> Result<(), Refused<M, R>>
    where
        R: Send + 'static,
    {
        Err(((message, responder), Refusal::Stopped))
    }

    fn cell(self: Arc<Self>) -> Arc<dyn AnyCell> {
        self.0.clone()
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn identity(&self) -> &Identity {
        self.0.identity()
    }

    fn post_traced(
        self: Arc<Self>,
        (message, responder): (M, Option<Responder<R>>),
        at: Place,
    ) -> Result<(), Refused<M, R>>
    where
        R: Send + 'static,
    {
        let item = Shown::of::<M>(&TypeName::of::<M>());
        hooks::sent(Peer(Some(self.0.clone())), manner(responder.is_some()), item, at);
        self.post(message, responder, Limit::Applies)
    }
}

/// An agent whose plans answer, for a sender that has no use for the answer.
struct Muted<A: Program>(Arc<Cell<A>>);

impl<A: Accepts<M>, M: Send + 'static> Port<M, ()> for Muted<A> {
    fn post(
        &self,
        message: M,
        responder: Option<Responder<()>>,
        limit: Limit,
    ) -> Result<(), Refused<M, ()>> {
        let from = letter::sender::<A, M>();
        self.0.post((message, responder), limit, |(message, responder)| {
            seal_muted(Letter { message, from, responder })
        })
    }

    fn identity(&self) -> &Identity {
        &self.0.identity
    }

    fn post_traced(
        self: Arc<Self>,
        (message, responder): (M, Option<Responder<()>>),
        at: Place,
    ) -> Result<(), Refused<M, ()>> {
        self.0.post_letter((message, responder), at, seal_muted)
    }

    fn cell(self: Arc<Self>) -> Arc<dyn AnyCell> {
        self.0.clone()
    }

    fn name(&self) -> &str {
        AnyCell::name(&*self.0)
    }
}

fn seal_muted<A: Accepts<M>, M: Send + 'static>(letter: Letter<M, ()>) -> Envelope<A> {
    match letter {
        Letter { message, from, responder: None } => {
            Envelope::Mail(A::seal(Letter { message, from, responder: None }))
        }
        asked => Envelope::Errand(Box::new(asked)),
    }
}

impl<A: Accepts<M>, M: Send + 'static> Errand<A> for Letter<M, ()> {
    fn run(self: Box<Self>, agent: &mut A) -> Option<Plan> {
        letter::deliver(agent, *self, drop)
    }

    fn refuse(self: Box<Self>, recipient: &Peer, why: Refusal) {
        let failure = why.failure(format_args!("`{}`", A::describe(&self.message)), recipient);
        letter::refuse(self.responder, failure, recipient);
    }
}

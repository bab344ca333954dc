//! The ways into an agent for one type of message, one of which stands behind each `Recipient`.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::cell::{AnyCell, Cell, Limit};
use super::envelope::Envelope;
use super::error::Refusal;
use super::letter::{self, Accepts, Letter};
use super::recipient::Recipient;
use super::reply::Responder;
use crate::Peer;
use crate::runtime::plan::Plan;
use crate::runtime::program::{Errand, Program};
use crate::runtime::turn;
use crate::show::TypeName;
use crate::trace::context::{self, Place};
use crate::trace::{EventId, Manner, Shown, hooks};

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

    fn owner(&self) -> &dyn AnyCell;

    /// Like `post`, and makes an event of it. Taking a pair keeps the caller's message in registers.
    fn post_traced(
        self: Arc<Self>,
        parts: (M, Option<Responder<R>>),
        at: Place,
    ) -> Result<(), Refused<M, R>>
    where
        R: Send + 'static;
}

#[inline(always)]
pub(super) fn post<M, R: Send + 'static>(
    port: &Arc<impl Port<M, R> + ?Sized>,
    message: M,
    responder: Option<Responder<R>>,
    at: Place,
) -> Result<(), Refused<M, R>> {
    if context::anyone() && port.owner().identity().world.listeners.any() {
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

    fn owner(&self) -> &dyn AnyCell {
        self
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
            self.found =
                Some(Box::new(Recipient::<M>(Arc::new(Muted(self.cell.clone(), seal_muted)))));
        }
    }
}

impl<A: Program> std::fmt::Debug for Lookup<'_, A> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Lookup").finish_non_exhaustive()
    }
}

/// It refuses everything, as the mailbox of an agent that is abroad does.
pub(super) struct Distant(pub Arc<dyn AnyCell>);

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

    fn owner(&self) -> &dyn AnyCell {
        &*self.0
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

/// For a sender that has no use for an answer, with the way to seal its letters.
pub(super) struct Muted<A: Program, M>(pub Arc<Cell<A>>, pub fn(Letter<M, ()>) -> Envelope<A>);

impl<A: Accepts<M>, M: Send + 'static> Port<M, ()> for Muted<A, M> {
    fn post(
        &self,
        message: M,
        responder: Option<Responder<()>>,
        limit: Limit,
    ) -> Result<(), Refused<M, ()>> {
        let from = letter::sender::<A, M>();
        self.0.post((message, responder), limit, |(message, responder)| {
            self.1(Letter { message, from, responder })
        })
    }

    fn owner(&self) -> &dyn AnyCell {
        &*self.0
    }

    fn post_traced(
        self: Arc<Self>,
        (message, responder): (M, Option<Responder<()>>),
        at: Place,
    ) -> Result<(), Refused<M, ()>> {
        self.0.post_letter((message, responder), at, self.1)
    }

    fn cell(self: Arc<Self>) -> Arc<dyn AnyCell> {
        self.0.clone()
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

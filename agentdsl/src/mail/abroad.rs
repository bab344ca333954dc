//! What mail needs to know about an agent in another process. It knows no network and no format.
//!
//! Such an agent has a cell whose mailbox is closed. Mail for it is therefore refused at once, and
//! only then offered to its route, so local mail pays nothing.
#![cfg_attr(not(feature = "remote"), allow(dead_code, reason = "only a network makes a route"))]

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::task::{Context, Poll};

use super::error::{Refusal, Undeliverable};
use super::reply::{self, Ask, Responder};
use crate::show::TypeName;
use crate::{Failure, FailureKind, Peer};

#[derive(Clone)]
pub(crate) struct Abroad {
    /// The name of the agent's type, if that is known.
    pub kind: Option<Box<str>>,
    pub route: Arc<dyn Route>,
}

/// The way to one agent in another process.
pub(crate) trait Route: Any + Send + Sync {
    /// Sends it on. It takes `wanted` only if it does.
    fn forward(
        &self,
        to: &Peer,
        export: Export<'_>,
        wanted: &mut Option<Wanted>,
    ) -> Result<(), Undeliverable>;

    /// Whether `to` may take this type of message, and answer with that one.
    fn carries(&self, to: &Peer, message: TypeId, reply: TypeId) -> bool;

    fn is_closed(&self) -> bool;

    fn poll_room(&self, key: &mut Option<usize>, cx: &Context<'_>) -> Poll<()>;

    fn stop_waiting(&self, key: usize);
}

/// A network, as its world sees it.
pub(crate) trait Border: Send + Sync {
    /// Whom the name stands for there.
    fn lookup(self: Arc<Self>, name: &str) -> Option<Peer>;

    /// An agent has begun or ceased to offer a service. This is called under the directory's lock.
    fn note_listing(&self, service: &str, who: &Peer, listed: bool);
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Message,
    Goal,
    Tell,
    Untell,
    Facts,
}

/// Something on its way abroad.
#[derive(Clone, Copy)]
pub(crate) struct Export<'a> {
    pub purpose: Purpose,
    pub ty: TypeId,
    pub type_name: TypeName,
    pub value: &'a dyn Any,
}

impl<'a> Export<'a> {
    pub(crate) fn of<T: Any>(purpose: Purpose, value: &'a T) -> Self {
        Self::about::<T>(purpose, value)
    }

    pub(crate) fn about<T: Any>(purpose: Purpose, value: &'a dyn Any) -> Self {
        Self { purpose, ty: TypeId::of::<T>(), type_name: TypeName::of::<T>(), value }
    }
}

/// What the sender is waiting for.
pub(crate) enum Wanted {
    Answer(Box<dyn Answer>),
    /// Word that the network has taken charge of it.
    Receipt(Responder<()>),
}

/// A [`Responder`] of any type.
pub(crate) trait Answer: Send {
    /// `culprit` is who a failure is reported against, if the asker is no longer listening.
    fn give(self: Box<Self>, answer: Result<Box<dyn Any>, Failure>, culprit: Peer);

    fn wake_on_cancel(&self, cx: &Context<'_>);

    fn is_abandoned(&self) -> bool;
}

impl<R: Send + 'static> Answer for Responder<R> {
    fn give(self: Box<Self>, answer: Result<Box<dyn Any>, Failure>, culprit: Peer) {
        // A `Recipient<M>` has no use for what the plan answers.
        let fit = |answer: Box<dyn Any>| {
            answer.downcast().or_else(|_| (Box::new(()) as Box<dyn Any>).downcast())
        };
        let misfit = |_| {
            Failure::new(
                FailureKind::Protocol,
                format!("`{culprit}` did not answer with a `{}`", TypeName::of::<R>()),
            )
        };
        match answer.and_then(|answer| fit(answer).map_err(misfit)) {
            Ok(answer) => self.reply(*answer),
            Err(failure) => self.refuse(failure, culprit),
        }
    }

    fn wake_on_cancel(&self, cx: &Context<'_>) {
        self.wake_on_cancel(cx);
    }

    fn is_abandoned(&self) -> bool {
        self.is_abandoned()
    }
}

impl Peer {
    #[inline]
    pub(crate) fn abroad(&self) -> Option<&Abroad> {
        self.0.as_ref()?.identity().abroad()
    }

    /// What becomes of something that this agent's mailbox has refused.
    #[cold]
    pub(crate) fn reroute(&self, why: Refusal, export: Export<'_>) -> Result<(), Undeliverable> {
        self.abroad().ok_or(why)?.route.forward(self, export, &mut None)
    }

    /// Likewise, for a sender that waits, and so is the one to hear of a failure.
    #[cold]
    pub(crate) fn reroute_for(&self, wanted: Wanted, why: Refusal, export: Export<'_>) {
        let mut wanted = Some(wanted);
        let route = self.abroad().map(|it| &it.route).ok_or(why.into());
        let Err(why) = route.and_then(|route| route.forward(self, export, &mut wanted)) else {
            return;
        };
        let failure = why.failure(format_args!("`{}`", export.type_name), self);
        match wanted {
            Some(Wanted::Answer(answer)) => answer.give(Err(failure), self.clone()),
            Some(Wanted::Receipt(receipt)) => receipt.refuse(failure, self.clone()),
            None => self.report(failure),
        }
    }

    pub(crate) fn ask_abroad<R: Send + 'static>(&self, export: Export<'_>) -> Ask<R> {
        let (responder, ask) = reply::channel();
        self.reroute_for(Wanted::Answer(Box::new(responder)), Refusal::Stopped, export);
        ask
    }
}

//! The address of anyone who accepts one type of message.

use std::future::Future;
use std::panic::Location;
use std::sync::Arc;

use super::abroad::{Export, Purpose, Wanted};
use super::cell::{AnyCell, Awaited, Limit, wait_for};
use super::error::{Refusal, SendError};
use super::peer::behaves_as_peer;
use super::port::{Distant, Port, post};
use super::reply::{self, Ask};
use crate::trace::context::Place;
use crate::{Handle, Peer};

/// The address of any agent that accepts `M` and answers with `R`.
///
/// Get one from [`Addr::recipient`](crate::Addr::recipient), or by service name from
/// [`Agent::find`](crate::Agent::find). Its methods are those of [`Addr`](crate::Addr).
pub struct Recipient<M, R = ()>(pub(super) Arc<dyn Port<M, R>>);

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
        self.0.owner().name()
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

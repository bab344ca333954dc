//! A typed message on its way to a plan.

use super::error::Refusal;
use super::reply::Responder;
use crate::behaviour::mailbox;
use crate::failure::{Failed, Outcome};
use crate::runtime::plan::{self, Chosen, Plan};
use crate::runtime::program::Program;
use crate::runtime::turn;
use crate::show::TypeName;
use crate::trace::{Shown, context, hooks};
use crate::{Failure, FailureKind, Peer};

/// An agent accepts `M` if it has an `on` plan for it, or lists it as `accepts M;`.
#[diagnostic::on_unimplemented(
    message = "agent `{Self}` does not accept `{M}`",
    label = "not a message for `{Self}`",
    note = "give `{Self}` a plan, `on {M} => {{ .. }}`, or declare `accepts {M};` for its behaviours"
)]
pub trait Accepts<M: Send + 'static>: Program {
    /// What its plans answer.
    type Reply: Send + 'static;

    /// Finding the sender has a cost, so it is done only for plans that say `from`.
    #[doc(hidden)]
    const NEEDS_SENDER: bool = false;

    /// Copies a message that a pre-emptive agent may have to handle again.
    #[doc(hidden)]
    const COPY: Option<fn(&M) -> M> = None;

    #[doc(hidden)]
    fn seal(letter: Letter<M, Self::Reply>) -> Self::Inbox;

    #[doc(hidden)]
    fn describe(message: &M) -> String;

    #[doc(hidden)]
    fn choose(&mut self, message: M, _from: &Peer) -> Chosen<M, Self::Reply> {
        Chosen::Nothing(message)
    }
}

/// A message, with where it came from and where its answer goes.
pub struct Letter<M, R: Send + 'static> {
    pub(crate) message: M,
    pub(crate) from: Peer,
    pub(crate) responder: Option<Responder<R>>,
}

#[inline]
pub(crate) fn sender<A: Accepts<M>, M: Send + 'static>() -> Peer {
    if A::NEEDS_SENDER { turn::current() } else { Peer(None) }
}

/// Something to do with a letter of any type that `A` accepts.
pub trait Opener<A: Program> {
    /// What comes of it.
    type Output;

    /// Does it.
    fn open<M: Send + 'static>(self, letter: Letter<M, A::Reply>) -> Self::Output
    where
        A: Accepts<M>;
}

pub(crate) struct Deliver<'a, A>(pub &'a mut A);

impl<A: Program> Opener<A> for Deliver<'_, A> {
    type Output = Option<Plan>;

    #[inline]
    fn open<M: Send + 'static>(self, letter: Letter<M, A::Reply>) -> Option<Plan>
    where
        A: Accepts<M>,
    {
        deliver(self.0, letter, |reply| reply)
    }
}

const FITS_IN_REGISTERS: usize = 64;

/// Gives a message to every behaviour that wants it, and to the first applicable plan.
#[inline]
pub(crate) fn deliver<A: Accepts<M>, M: Send + 'static, R: Send + 'static>(
    agent: &mut A,
    Letter { message, from, responder }: Letter<M, R>,
    answer: impl FnOnce(A::Reply) -> R + Send + 'static,
) -> Option<Plan> {
    if responder.as_ref().is_some_and(Responder::is_cancelled) {
        return None;
    }
    let mut taken = false;
    let message = if !(context::is_on() || mailbox::has_subscribers(agent)) {
        message
    } else if const { size_of::<M>() <= FITS_IN_REGISTERS } {
        // Borrowing the message itself would keep it in memory on the usual path too.
        let copy = [message];
        taken = show_around(agent, &copy[0], from.clone());
        let [message] = copy;
        message
    } else {
        taken = show_around(agent, &message, from.clone());
        message
    };
    let copy = A::COPY.map(|copy| (copy, copy(&message)));
    let outcome = match agent.choose(message, &from) {
        Chosen::Nothing(_) if taken && responder.is_none() => {
            hooks::no_plan(false);
            mailbox::leave_to_behaviours(agent, TypeName::of::<M>());
            return None;
        }
        Chosen::Nothing(message) => no_plan::<A, M>(message),
        Chosen::Ran(outcome) => outcome,
        Chosen::Waits(rank, body) => {
            let body = match copy {
                None => body,
                Some((copy, message)) => {
                    let again = move |agent: &mut A| agent.choose(copy(&message), &from);
                    Box::pin(plan::contend(agent, rank, again, no_plan::<A, M>))
                }
            };
            return Some(plan::intention(async { body.await.map(answer) }, responder));
        }
    };
    plan::conclude(outcome.map(answer), responder);
    None
}

/// Shows a message to the trace and to the agent's behaviours, and says whether any took it.
#[inline(never)]
fn show_around<A: Accepts<M>, M: Send + 'static>(agent: &mut A, message: &M, from: Peer) -> bool {
    if context::is_on() {
        hooks::received(from, Shown::new(std::any::TypeId::of::<M>(), A::describe(message)));
    }
    mailbox::has_subscribers(agent) && mailbox::offer(agent, message)
}

#[cold]
fn no_plan<A: Accepts<M>, M: Send + 'static>(message: M) -> Outcome<A::Reply> {
    hooks::no_plan(true);
    let text = format!("no plan applies to the message `{}`", A::describe(&message));
    Err(Failed(Failure::new(FailureKind::NoPlan, text)))
}

/// Tells the sender, or else the world, that this agent ended before it read the letter.
pub(crate) struct Bounce<'a>(pub &'a Peer);

impl<A: Program> Opener<A> for Bounce<'_> {
    type Output = ();

    fn open<M: Send + 'static>(self, letter: Letter<M, A::Reply>)
    where
        A: Accepts<M>,
    {
        let what = format!("`{}`", A::describe(&letter.message));
        refuse(letter.responder, Refusal::Stopped.failure(what, self.0), self.0);
    }
}

pub(crate) fn refuse<R: Send>(responder: Option<Responder<R>>, failure: Failure, recipient: &Peer) {
    match responder {
        Some(responder) => responder.refuse(failure, recipient.clone()),
        None => recipient.report(failure),
    }
}

impl<M, R: Send> std::fmt::Debug for Letter<M, R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Letter").field("from", &self.from).finish_non_exhaustive()
    }
}

//! Behaviours. Each is the body of an ordinary intention, so it is scheduled, fails and is
//! cancelled by the code that does so for plans.

pub(crate) mod mailbox;
pub(crate) mod passes;
#[cfg(feature = "inspector")]
pub(crate) mod snapshot;
pub(crate) mod status;
pub(crate) mod tree;

use std::future::{Future, IntoFuture};
use std::sync::Arc;

use self::status::{BehaviourView, Outline, Status};
use crate::failure::Outcome;
use crate::mail::reply;
use crate::runtime::mind::Job;
use crate::runtime::plan;
use crate::runtime::program::Program;
use crate::trace::{What, context};
use crate::{Failure, Handle, Joined, Pursuit};

/// What [`behaviour!`](crate::behaviour!) declares, for an agent of type `A`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a behaviour for agent `{A}`",
    note = "a behaviour that says `for` another agent type runs only there"
)]
pub trait Behaviour<A: Program>: Send + Sized + 'static {
    /// Its exit value.
    type Output: Send + 'static;

    #[doc(hidden)]
    const OUTLINE: &'static Outline;

    /// Has the messages that it receives put in its mailbox.
    #[doc(hidden)]
    fn subscribe(&self, _agent: &mut A) {}

    #[doc(hidden)]
    fn stop(&mut self, _agent: &mut A) -> Outcome<()> {
        Ok(())
    }

    #[doc(hidden)]
    fn run(self, status: Arc<Status>) -> impl Future<Output = Outcome<Self::Output>> + Send;
}

/// A behaviour that [`add_behaviour`](crate::Agent::add_behaviour) started.
///
/// It is a [`Handle`] that can also be looked at. Dropping it lets the behaviour run on.
#[derive(Debug)]
pub struct BehaviourHandle<T> {
    handle: Handle<T>,
    view: BehaviourView,
}

impl<T> BehaviourHandle<T> {
    /// Where the behaviour stands. The view stays up to date, and can be sent anywhere.
    #[must_use]
    pub fn view(&self) -> &BehaviourView {
        &self.view
    }
}

impl<T> std::ops::Deref for BehaviourHandle<T> {
    type Target = Handle<T>;

    fn deref(&self) -> &Handle<T> {
        &self.handle
    }
}

impl<T> std::ops::DerefMut for BehaviourHandle<T> {
    fn deref_mut(&mut self) -> &mut Handle<T> {
        &mut self.handle
    }
}

impl<T> IntoFuture for BehaviourHandle<T> {
    type Output = Result<T, Failure>;
    type IntoFuture = Joined<T>;

    fn into_future(self) -> Joined<T> {
        self.handle.into_future()
    }
}

#[track_caller]
fn prepare<A: Program, B: Behaviour<A>>(
    agent: &mut A,
    behaviour: B,
) -> (BehaviourView, impl Future<Output = Outcome<B::Output>> + Send + use<A, B>) {
    let (view, running) = Status::start(B::OUTLINE);
    agent.mind_mut().more().subscribers.list(&view);
    behaviour.subscribe(agent);
    let body = behaviour.run(running.0.clone());
    #[cfg(feature = "inspector")]
    let body = snapshot::Stoppable::new(view.clone(), body);
    let at = std::panic::Location::caller();
    let started = context::is_on()
        .then(|| context::emit(Some(at), What::BehaviourStarted { view: view.clone() }))
        .flatten();
    (view, async move {
        let _running = running;
        context::follow(started);
        body.await
    })
}

#[track_caller]
pub(crate) fn add<A: Program, B: Behaviour<A>>(
    agent: &mut A,
    behaviour: B,
) -> BehaviourHandle<B::Output> {
    const {
        assert!(
            !A::PREEMPTIVE,
            "a `#[preemptive]` agent runs one intention at a time, so it cannot add a behaviour; \
             run it as the plan for a goal, with `self.perform(..).await?`"
        );
    }
    let (view, body) = prepare(agent, behaviour);
    let (responder, ask) = reply::channel();
    agent.mind_mut().push(Job::Launch(plan::intention(body, Some(responder))));
    BehaviourHandle { handle: Handle::own(ask, true), view }
}

#[track_caller]
pub(crate) fn perform<A: Program, B: Behaviour<A>>(
    agent: &mut A,
    behaviour: B,
) -> Pursuit<B::Output> {
    Pursuit::new(prepare(agent, behaviour).1)
}

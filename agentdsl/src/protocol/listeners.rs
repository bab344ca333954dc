//! An agent's plans for what happens in its protocols.

use std::any::TypeId;
use std::future::poll_fn;
use std::marker::PhantomData;
use std::sync::Arc;
use std::task::{Poll, ready};

use super::instance::{Datum, Instance, Value};
use super::roles::{self, Part};
use super::stage::Stage;
use super::typed::{Automatic, KeyOf, Parameter, Plays, ProtocolMessage, ReceivedBy, Role, SentBy};
use crate::Peer;
use crate::belief::watch::Watch;
use crate::runtime::baton;
use crate::runtime::plan::{self, Chosen, Plan};
use crate::runtime::program::Program;
use crate::show::opaque_debug;
use crate::trace::hooks::Retried;

/// A kind of event, with the number of its message, parameter or role.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Topic {
    Enabled(usize),
    Received(usize),
    Bound(usize),
    Ready(usize),
    Failed(usize),
    Completed(usize),
}

#[derive(Clone)]
pub(super) enum Subject {
    Message(Arc<Instance>),
    /// A value that the agent set itself, and the first key of its enactment.
    Setting(Value, Value, Peer),
    Space(Arc<Stage>),
}

type Choose<A> = dyn Fn(&mut A, &Subject) -> Chosen<(), ()> + Send + Sync;

pub(super) struct Listener<A> {
    choose: Arc<Choose<A>>,
    /// For `on enabled`, whose plans stay in force until one applies: whether they read fields.
    patient: Option<bool>,
}

impl<A> Clone for Listener<A> {
    fn clone(&self) -> Self {
        Self { choose: self.choose.clone(), patient: self.patient }
    }
}

/// Where an event came from, for `from who` and `in place`.
pub struct Origin<'a, Place>(&'a Subject, PhantomData<Place>);

impl<Place: Datum> Origin<'_, Place> {
    /// Who sent the message, or set the value.
    #[must_use]
    pub fn sender(&self) -> Peer {
        match self.0 {
            Subject::Message(it) => {
                it.schema().sender.map_or(Peer(None), |role| it.cast.players[role].port.peer())
            }
            Subject::Setting(.., me) => me.clone(),
            Subject::Space(_) => Peer(None),
        }
    }

    /// The enactment's first key, or the space's name. `None` for a message that lacks that key,
    /// to which a plan that says `in` then does not apply.
    #[must_use]
    pub fn place(&self) -> Option<Place> {
        let place = match self.0 {
            Subject::Message(it) => it.value(it.cast.schema().key)?,
            Subject::Setting(_, key, _) => key,
            Subject::Space(stage) => &Value::plain(stage.name.clone()),
        };
        Some(place.get::<Place>().clone())
    }
}

/// What an agent's generated code registers its protocol plans with.
pub struct Listeners<A>(Vec<(TypeId, Topic, Listener<A>)>);

impl<A: Program> Listeners<A> {
    pub(super) fn of_agent() -> Self {
        let mut listeners = Self(Vec::new());
        A::listen(&mut listeners);
        listeners
    }

    pub(super) fn get(&self, protocol: TypeId, topic: Topic) -> Option<&Listener<A>> {
        self.0.iter().find(|it| (it.0, it.1) == (protocol, topic)).map(|it| &it.2)
    }

    fn add<R: Role, T, Place>(
        &mut self,
        (topic, patient): (Topic, Option<bool>),
        read: impl Fn(&Subject) -> Option<T> + Send + Sync + 'static,
        choose: impl Fn(&mut A, T, Origin<'_, Place>) -> Chosen<(), ()> + Send + Sync + 'static,
    ) {
        let choose = Arc::new(move |agent: &mut A, subject: &Subject| {
            read(subject)
                .map_or(Chosen::Nothing(()), |it| choose(agent, it, Origin(subject, PhantomData)))
        });
        self.0.push((TypeId::of::<R::Protocol>(), topic, Listener { choose, patient }));
    }

    /// `on enabled`. The first argument is only there to give the message's type.
    pub fn enabled<R: Role, M: SentBy<R>>(
        &mut self,
        _: fn(M),
        reads_fields: bool,
        choose: impl Fn(&mut A, M::Form, Origin<'_, KeyOf<R>>) -> Chosen<(), ()> + Send + Sync + 'static,
    ) where
        A: Plays<R>,
    {
        let read = |subject: &Subject| Some(M::form(subject.message()?.clone()));
        self.add::<R, _, _>((Topic::Enabled(M::INDEX), Some(reads_fields)), read, choose);
    }

    /// `on received`.
    pub fn received<R: Role, M: ReceivedBy<R>>(
        &mut self,
        _: fn(M),
        choose: impl Fn(&mut A, M, Origin<'_, KeyOf<R>>) -> Chosen<(), ()> + Send + Sync + 'static,
    ) where
        A: Plays<R>,
    {
        let read = |subject: &Subject| subject.message().map(<M as ProtocolMessage>::read);
        self.add::<R, _, _>((Topic::Received(M::INDEX), None), read, choose);
    }

    /// [`received`](Self::received), in the role that [`Among`] has picked.
    pub fn received_as<R: Role, M: ReceivedBy<R>>(
        &mut self,
        _: PhantomData<R>,
        witness: fn(M),
        choose: impl Fn(&mut A, M, Origin<'_, KeyOf<R>>) -> Chosen<(), ()> + Send + Sync + 'static,
    ) where
        A: Plays<R>,
    {
        self.received::<R, M>(witness, choose);
    }

    /// `on bound`.
    pub fn bound<R: Role, P: Parameter<T, Protocol = R::Protocol>, T: Datum>(
        &mut self,
        _: fn(P),
        choose: impl Fn(&mut A, T, Origin<'_, KeyOf<R>>) -> Chosen<(), ()> + Send + Sync + 'static,
    ) where
        A: Automatic<R>,
    {
        let read = |subject: &Subject| {
            let value = if let Subject::Setting(value, ..) = subject {
                value
            } else {
                subject.message()?.value(P::INDEX)?
            };
            Some(value.get::<T>().clone())
        };
        self.add::<R, _, _>((Topic::Bound(P::INDEX), None), read, choose);
    }

    /// `on ready`.
    pub fn ready<R: Role>(
        &mut self,
        choose: impl Fn(&mut A, (), Origin<'_, String>) -> Chosen<(), ()> + Send + Sync + 'static,
    ) where
        A: Plays<R>,
    {
        self.add::<R, _, _>((Topic::Ready(R::INDEX), None), |_| Some(()), choose);
    }

    /// `on failed`.
    pub fn failed<R: Role>(
        &mut self,
        choose: impl Fn(&mut A, (), Origin<'_, String>) -> Chosen<(), ()> + Send + Sync + 'static,
    ) where
        A: Plays<R>,
    {
        self.add::<R, _, _>((Topic::Failed(R::INDEX), None), |_| Some(()), choose);
    }

    /// `on completed`.
    pub fn completed<R: Role>(
        &mut self,
        choose: impl Fn(&mut A, (), Origin<'_, KeyOf<R>>) -> Chosen<(), ()> + Send + Sync + 'static,
    ) where
        A: Plays<R>,
    {
        self.add::<R, _, _>((Topic::Completed(R::INDEX), None), |_| Some(()), choose);
    }
}

impl Subject {
    fn message(&self) -> Option<&Instance> {
        if let Self::Message(instance) = self { Some(instance) } else { None }
    }
}

#[derive(Clone)]
struct Occasion<L> {
    part: Part,
    listener: L,
    subject: Subject,
}

impl<A: Program> Occasion<Listener<A>> {
    /// Another plan may have sent or disabled the form since it was enabled.
    fn has_passed(&self, agent: &A) -> bool {
        let is_enabled =
            |form| roles::read(agent, self.part).is_some_and(|store| store.is_enabled(form));
        self.listener.patient.is_some() && !self.subject.message().is_some_and(is_enabled)
    }

    /// `Err` if no plan applies yet.
    fn attempt(&self, agent: &mut A) -> Result<Option<Plan>, ()> {
        let choose = |agent: &mut A, it: Self| match it.has_passed(agent) {
            true => Chosen::Ran(Ok(())),
            false => (it.listener.choose)(agent, &it.subject),
        };
        plan::try_react(agent, self.clone(), choose)
    }
}

pub(super) fn react<A: Program>(
    agent: &mut A,
    part: Part,
    listener: Listener<A>,
    subject: Subject,
) -> Option<Plan> {
    let (occasion, mut retried) = (Occasion { part, listener, subject }, Retried::new());
    retried
        .attempt(|| occasion.attempt(agent))
        .unwrap_or_else(|()| Some(Box::pin(persist(occasion.listener.patient?, occasion, retried))))
}

/// Waits until a plan applies to an enabled form, or the form is gone.
async fn persist<A: Program>(
    reads_fields: bool,
    occasion: Occasion<Listener<A>>,
    mut retried: Retried,
) {
    let (mut beliefs, mut fields) = (Watch::default(), Watch::default());
    let plan = poll_fn(|cx| {
        let chosen = ready!(baton::poll_visit(cx, |agent: &mut A| {
            if reads_fields {
                fields.fields(agent, cx.waker());
            }
            beliefs
                .check(agent, cx.waker(), |agent| retried.attempt(|| occasion.attempt(agent)).ok())
        }));
        chosen.map_or(Poll::Pending, Poll::Ready)
    })
    .await;
    drop((beliefs, fields));
    baton::note_user_code();
    if let Some(plan) = plan {
        plan.await;
    }
}

opaque_debug!(Listeners<A>);

impl<Place> std::fmt::Debug for Origin<'_, Place> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Origin").finish_non_exhaustive()
    }
}

//! The roles that an agent plays: connects each role's store to the mailbox and the plans.

use std::any::TypeId;
use std::sync::Arc;
use std::time::Duration;

use super::cast::{Cast, News, Port};
use super::instance::{Instance, Value};
use super::listeners::{self, Listeners, Subject, Topic};
use super::schema::Schema;
use super::stage::Stage;
use super::store::{Happening, RoleStore, refusal};
use super::{steps, variables};
use crate::mail::cell::{Cell, Limit};
use crate::mail::envelope::Envelope;
use crate::mail::error::Refusal;
use crate::runtime::baton::Baton;
use crate::runtime::mind::Job;
use crate::runtime::plan::Plan;
use crate::runtime::program::{Errand, Program};
use crate::runtime::turn;
use crate::time::{Sleep, Timer};
use crate::trace::context;
use crate::{Failure, Peer};

/// One role of one protocol, as one agent type plays it.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub protocol: TypeId,
    pub schema: &'static Schema,
    pub role: usize,
    pub auto: bool,
}

pub(crate) struct Roles<A> {
    played: Vec<Played>,
    listeners: Option<Listeners<A>>,
    memberships: Vec<Membership>,
}

struct Played {
    /// The protocol, and the role in it.
    id: (TypeId, usize),
    /// Absent only while it is being changed.
    store: Option<Box<RoleStore>>,
    /// When it next looks for expired enactments.
    sweep: Option<Duration>,
}

/// Leaves the space when the agent's state is dropped.
struct Membership(Arc<Stage>, u64);

impl Drop for Membership {
    fn drop(&mut self) {
        self.0.remove(self.1);
    }
}

impl<A> Default for Roles<A> {
    fn default() -> Self {
        Self { played: Vec::new(), listeners: None, memberships: Vec::new() }
    }
}

impl<A: Program> Roles<A> {
    #[cfg(feature = "inspector")]
    pub(super) fn stores(&self) -> impl Iterator<Item = &RoleStore> {
        self.played.iter().filter_map(|it| it.store.as_deref())
    }

    fn listeners(&mut self) -> &Listeners<A> {
        self.listeners.get_or_insert_with(Listeners::of_agent)
    }

    fn position(&mut self, part: Part) -> usize {
        self.played.iter().position(|it| it.id == (part.protocol, part.role)).unwrap_or_else(|| {
            let mut store = Box::new(RoleStore::new(part.schema, part.role));
            store.follows_bindings = part.auto
                || self.listeners().get(part.protocol, Topic::Completed(part.role)).is_some();
            self.played.push(Played {
                id: (part.protocol, part.role),
                store: Some(store),
                sweep: None,
            });
            self.played.len() - 1
        })
    }
}

/// The role's store, if anything has happened in it. If not, a `wait!` will hear when something does.
pub(super) fn read<A: Program>(agent: &A, part: Part) -> Option<&RoleStore> {
    let mut played = agent.mind().more.iter().flat_map(|more| &more.roles.played);
    let store =
        played.find(|it| it.id == (part.protocol, part.role)).and_then(|it| it.store.as_deref());
    if store.is_none() {
        crate::belief::watch::note_any_belief();
    }
    store
}

/// Changes a role's store, and then raises the events for what happened in it.
pub(super) fn change<A: Program, R>(
    agent: &mut A,
    part: Part,
    f: impl FnOnce(&mut RoleStore, Duration) -> R,
) -> R {
    let mind = agent.mind_mut();
    let now = mind.world().driver.now();
    let roles = &mut mind.more().roles;
    let at = roles.position(part);
    let mut store = roles.played[at].store.take().expect("no plan runs while a store is changed");
    let result = f(&mut store, now);
    store.forms.iter_mut().for_each(|forms| forms.commit(mind, None, None, None));
    let (outer, mut observed) = (context::get(), None);
    for happening in store.happenings.drain(..) {
        if context::is_on() {
            steps::note(&happening, outer, &mut observed);
        }
        let (topic, subject) = match happening {
            Happening::Received(it) => (Topic::Received(it.message), Subject::Message(it)),
            Happening::Enabled(it) => (Topic::Enabled(it.message), Subject::Message(it)),
            Happening::Bound(parameter, it) => (Topic::Bound(parameter), Subject::Message(it)),
            Happening::Completed(it) => (Topic::Completed(part.role), Subject::Message(it)),
        };
        raise(agent, part, topic, subject);
    }
    context::replace(outer);
    let expiry = store.soonest_expiry.take();
    agent.mind_mut().more().roles.played[at].store = Some(store);
    expiry.into_iter().for_each(|time| sweep_by(agent, part, at, time));
    result
}

pub(super) fn raise<A: Program>(agent: &mut A, part: Part, topic: Topic, subject: Subject) {
    let mind = agent.mind_mut();
    if let Some(listener) = mind.more().roles.listeners().get(part.protocol, topic).cloned() {
        mind.push(Job::Call(Box::new(move |agent| {
            listeners::react(agent, part, listener, subject)
        })));
    }
}

/// Makes sure that the store looks for expired enactments at `time` or before.
fn sweep_by<A: Program>(agent: &mut A, part: Part, at: usize, time: Duration) {
    let mind = agent.mind_mut();
    let planned = &mut mind.more().roles.played[at].sweep;
    if planned.is_some_and(|planned| planned <= time) {
        return;
    }
    *planned = Some(time);
    let due = Sleep(Timer::at(mind.world().clone(), time).in_background());
    mind.push(Job::Launch(Box::pin(async move {
        due.await;
        let mut baton = Baton::<A>::acquire().await;
        let agent = baton.state();
        if agent.mind_mut().more().roles.played[at]
            .sweep
            .take_if(|planned| *planned == time)
            .is_some()
        {
            let me = agent.mind().me();
            change(agent, part, RoleStore::expire)
                .into_iter()
                .for_each(|failure| me.report(failure));
        }
    })));
}

/// Records a message as sent and delivers it, or else does neither.
pub(super) fn send(
    store: &mut RoleStore,
    draft: Instance,
    now: Duration,
) -> Result<Option<usize>, Failure> {
    store.check_emission(&draft, now)?;
    let recipients = draft.schema().recipients;
    let others = || recipients.iter().filter(|role| **role != store.role);
    let instance = Arc::new(draft);
    let port = |role: &usize| &instance.cast.players[*role].port;
    let mut packed = Vec::new();
    for role in others() {
        port(role).check_room().map_err(|why| why.failure(&instance, &port(role).peer()))?;
        packed.extend(port(role).pack(&instance)?.map(|send| (role, send)));
    }
    let outer = context::get();
    if context::is_on() {
        steps::note_emitted(&instance);
    }
    let local = others().filter(|role| packed.iter().all(|(it, _)| it != role));
    local.for_each(|role| port(role).deliver(&instance));
    packed.into_iter().for_each(|(_, send)| send(&instance));
    context::replace(outer);
    if recipients.contains(&store.role) {
        store.happenings.push(Happening::Received(instance.clone()));
    }
    Ok(store.add(&instance, now))
}

pub(super) fn emit<A: Program>(agent: &mut A, part: Part, draft: Instance) -> Result<(), Failure> {
    if draft.cast.players[part.role].port.peer() != agent.mind().me() {
        return Err(refusal(format!("{draft} is another agent's to send")));
    }
    change(agent, part, |store, now| {
        let enactment = send(store, draft, now)?;
        if part.auto { variables::send_what_is_ready(store, enactment, now) } else { Ok(()) }
    })
}

/// Frees every enactment whose first key has this value, and says how many there were.
pub(super) fn drop_enactments<A: Program>(agent: &mut A, part: Part, key: &Value) -> usize {
    change(agent, part, |store, now| {
        let mut open: Vec<_> =
            store.with_key(key).into_iter().map(|(enactment, _)| enactment).collect();
        // One that has only been given values has no history to be found by.
        let casts =
            part.auto.then(|| store.opening_forms()).into_iter().flatten().map(|form| &form.cast);
        open.extend(casts.filter_map(|cast| {
            store.enactments.find(cast, |it| (it == store.schema.key).then_some(key))
        }));
        open.sort_unstable();
        open.dedup();
        open.iter().for_each(|enactment| store.abandon(*enactment, true, now));
        open.len()
    })
}

/// An agent of this process, in one role.
pub(super) struct Local<A: Program>(pub Arc<Cell<A>>, pub Part);

impl<A: Program> Port for Local<A> {
    fn peer(&self) -> Peer {
        Peer(Some(self.0.clone()))
    }

    fn check_room(&self) -> Result<(), Refusal> {
        self.0.check_room()
    }

    fn deliver(&self, instance: &Arc<Instance>) {
        let emitted =
            context::get().cause.filter(|_| context::is_on() && turn::current().0.is_some());
        let arrival = |is_copy| {
            let arrival = Arrival { part: self.1, instance: instance.clone(), is_copy };
            Envelope::Errand(Box::new(arrival)).caused_by(emitted)
        };
        let Some(delays) = self.0.identity.world.driver.protocol_delays(&self.0.identity) else {
            return self.0.post_or_bounce(arrival(false), Limit::Waived);
        };
        for (nth, delay) in delays.into_iter().enumerate() {
            let (cell, arrival) = (self.0.clone(), arrival(nth > 0));
            crate::time::call_after(&self.0.identity.world, delay, move || {
                cell.post_or_bounce(arrival, Limit::Waived)
            });
        }
    }

    fn notify(&self, news: News) {
        // A membership that never reaches the agent still has to end.
        let membership = if let News::Joined(stage, number) = &news {
            Some(Membership(stage.clone(), *number))
        } else {
            None
        };
        drop(self.0.post(
            Box::new(Notice { part: self.1, news, membership }),
            Limit::Waived,
            |it| Envelope::Errand(it),
        ));
    }
}

struct Arrival {
    part: Part,
    instance: Arc<Instance>,
    is_copy: bool,
}

impl<A: Program> Errand<A> for Arrival {
    fn run(self: Box<Self>, agent: &mut A) -> Option<Plan> {
        let Self { part, instance, .. } = *self;
        let jobs = agent.mind().jobs();
        let received = change(agent, part, |store, now| {
            let enactment = store.receive(&instance, now)?;
            if part.auto { variables::send_what_is_ready(store, enactment, now) } else { Ok(()) }
        });
        received.unwrap_or_else(|failure| agent.mind().me().report(failure));
        // Its first plan starts as mail's plans do, so that one which waits counts as backlog.
        agent.mind_mut().take_call(jobs).and_then(|call| call(agent))
    }

    fn refuse(self: Box<Self>, recipient: &Peer, why: Refusal) {
        if !self.is_copy {
            recipient.report(why.failure(&self.instance, recipient));
        }
    }
}

struct Notice {
    part: Part,
    news: News,
    membership: Option<Membership>,
}

impl<A: Program> Errand<A> for Notice {
    fn run(self: Box<Self>, agent: &mut A) -> Option<Plan> {
        let Self { part, news, membership } = *self;
        match news {
            News::Joined(..) => agent.mind_mut().more().roles.memberships.extend(membership),
            News::Casts(casts) => change(agent, part, |store, _| {
                casts.iter().for_each(|cast| store.offer_openings(cast))
            }),
            News::Left(stage, number) => {
                let is_gone = |cast: &Cast| {
                    Arc::ptr_eq(&cast.space, &stage)
                        && cast.players.iter().any(|it| it.number == number)
                };
                change(agent, part, |store, _| store.withdraw_openings(is_gone));
                agent
                    .mind_mut()
                    .more()
                    .roles
                    .memberships
                    .retain(|it| !(Arc::ptr_eq(&it.0, &stage) && it.1 == number));
            }
            News::Ready(stage) => {
                raise(agent, part, Topic::Ready(part.role), Subject::Space(stage))
            }
            News::Failed(stage) => {
                raise(agent, part, Topic::Failed(part.role), Subject::Space(stage))
            }
        }
        None
    }

    fn refuse(self: Box<Self>, _: &Peer, _: Refusal) {}
}

//! The runtime's part of an agent's state: what is left to do, and who waits for what.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::plan::Plan;
use super::program::{Event, Program};
use super::turnstile::Turnstile;
use super::world::World;
use crate::Peer;
use crate::behaviour::mailbox::Subscribers;
use crate::belief::watch::Watchers;
use crate::goal::control::Goals;
use crate::mail::cell::Cell;
use crate::protocol::roles::Roles;
use crate::show::opaque_debug;
use crate::trace::{EventId, context};

/// A hidden field of every agent.
pub struct Mind<A: Program> {
    pub(crate) cell: Option<Arc<Cell<A>>>,
    agenda: Option<Box<Agenda<A>>>,
    random: AtomicU64,
    /// Most agents never need this, and an idle agent should be small.
    pub(crate) more: Option<Box<More<A>>>,
}

struct Agenda<A: Program> {
    /// Each with the event that raised it, if it is traced.
    jobs: VecDeque<(Job<A>, Option<EventId>)>,
    /// How many of them are events, which must come before the next message.
    events: u32,
}

pub(crate) struct More<A> {
    pub goals: Goals,
    pub watchers: Watchers,
    pub subscribers: Subscribers<A>,
    pub roles: Roles<A>,
    /// Which intention a pre-emptive agent is running.
    pub floor: Option<Arc<Turnstile>>,
    /// Its RDF graphs, of a type that the core does not know.
    #[cfg(feature = "rdf")]
    pub knowledge: Option<Box<dyn std::any::Any + Send>>,
}

type Call<A> = Box<dyn FnOnce(&mut A) -> Option<Plan> + Send>;

pub(crate) enum Job<A: Program> {
    Event(Event<A::Change>),
    /// An event that is not the agent's own, such as a protocol's.
    Call(Call<A>),
    Launch(Plan),
}

impl<A: Program> Default for Mind<A> {
    fn default() -> Self {
        Self { cell: None, agenda: None, random: 0.into(), more: None }
    }
}

impl<A: Program> Mind<A> {
    pub(crate) fn attach(&mut self, cell: Arc<Cell<A>>) {
        self.random = cell.identity.world.seed_for(cell.identity.id).into();
        self.cell = Some(cell);
    }

    #[inline]
    pub(crate) fn cell(&self) -> &Arc<Cell<A>> {
        self.cell.as_ref().expect("this agent has not been spawned yet")
    }

    pub(crate) fn world(&self) -> &Arc<World> {
        &self.cell().identity.world
    }

    /// The agent, as a source of its own beliefs and goals.
    #[must_use]
    pub fn me(&self) -> Peer {
        Peer(Some(self.cell().clone()))
    }

    pub(crate) fn more(&mut self) -> &mut More<A> {
        self.more.get_or_insert_with(|| {
            Box::new(More {
                goals: Goals::default(),
                watchers: Watchers::default(),
                subscribers: Subscribers::default(),
                roles: Roles::default(),
                floor: None,
                #[cfg(feature = "rdf")]
                knowledge: None,
            })
        })
    }

    pub(crate) fn rng(&self) -> fastrand::Rng {
        let mut source = fastrand::Rng::with_seed(self.random.load(Relaxed));
        let forked = source.fork();
        self.random.store(source.get_seed(), Relaxed);
        forked
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, job: Job<A>) {
        let agenda = self
            .agenda
            .get_or_insert_with(|| Box::new(Agenda { jobs: VecDeque::new(), events: 0 }));
        agenda.events += u32::from(!matches!(job, Job::Launch(_)));
        agenda.jobs.push_back((job, context::get().cause));
    }

    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<Job<A>> {
        let agenda = self.agenda.as_mut()?;
        let (job, cause) = agenda.jobs.pop_front()?;
        context::begin(cause);
        agenda.events -= u32::from(!matches!(job, Job::Launch(_)));
        if agenda.jobs.is_empty() {
            crate::sync::trim(&mut agenda.jobs, 1024);
        }
        Some(job)
    }

    /// Takes the job at this place on the agenda, if it is a call.
    pub(crate) fn take_call(&mut self, at: usize) -> Option<Call<A>> {
        let agenda =
            self.agenda.as_mut().filter(|it| matches!(it.jobs.get(at), Some((Job::Call(_), _))))?;
        agenda.events -= 1;
        let (Job::Call(call), cause) = agenda.jobs.remove(at)? else { return None };
        context::begin(cause);
        Some(call)
    }

    #[inline]
    pub(crate) fn jobs(&self) -> usize {
        self.agenda.as_ref().map_or(0, |agenda| agenda.jobs.len())
    }

    #[inline]
    pub(crate) fn has_events(&self) -> bool {
        self.agenda.as_ref().is_some_and(|agenda| agenda.events > 0)
    }

    /// Drops the intentions that have not started.
    pub(crate) fn drop_launches(&mut self) {
        self.agenda
            .iter_mut()
            .for_each(|agenda| agenda.jobs.retain(|(job, _)| !matches!(job, Job::Launch(_))));
    }

    /// Messages that the agent has taken from its inbox but that a behaviour has yet to read.
    #[inline]
    pub(crate) fn unread(&self) -> u32 {
        self.more.as_ref().map_or(0, |more| more.subscribers.unread())
    }
}

opaque_debug!(Mind<A: Program>);

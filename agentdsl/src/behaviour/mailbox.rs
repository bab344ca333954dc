//! Each behaviour's own mailbox, and the copying of a message to all whose template matches.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::future::{Future, poll_fn};
use std::panic::Location;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::task::{Poll, Waker};

use super::BehaviourView;
use crate::mail::buffers::KEPT_WHILE_ASLEEP;
use crate::runtime::program::Program;
use crate::runtime::{baton, turn};
use crate::show::{TypeName, opaque_debug};
use crate::sync::{OnDrop, Waiters, lock, push_pruning, trim};
use crate::{Accepts, Failure, FailureKind};

/// The messages that one behaviour has yet to read, as its own type `T`.
pub struct Mailbox<T>(Arc<Mutex<Queue<T>>>);

struct Queue<T> {
    behaviour: &'static str,
    items: VecDeque<(T, Claim)>,
    readers: Waiters,
    /// The agent's count of such messages, which is part of its backlog.
    unread: Option<Arc<AtomicU32>>,
}

/// Whether a message is lost if this copy is never read.
#[derive(Clone)]
enum Claim {
    /// No: a plan handled it.
    Spare,
    /// Yes.
    Sole(TypeName),
    /// Only if no other copy is read either.
    Shared(TypeName, Arc<AtomicBool>),
}

impl<T: Send + 'static> Mailbox<T> {
    /// An empty mailbox.
    #[must_use]
    pub fn new(behaviour: &'static str) -> Self {
        let queue =
            Queue { behaviour, items: VecDeque::new(), readers: Waiters::default(), unread: None };
        Self(Arc::new(Mutex::new(queue)))
    }

    /// Has each `M` that the agent gets offered to `template`, which returns the copy to keep.
    pub fn subscribe<A: Accepts<M>, M: Send + 'static>(
        &self,
        agent: &mut A,
        template: impl Fn(&A, &M) -> Option<T> + Send + 'static,
    ) {
        let subscribers = &mut agent.mind_mut().more().subscribers;
        lock(&self.0).unread = Some(subscribers.unread.get_or_insert_default().clone());
        let subscriber = Box::new(Subscription {
            queue: Arc::downgrade(&self.0),
            template: move |agent: &A, message: &dyn Any| template(agent, message.downcast_ref()?),
        });
        push_pruning(&mut subscribers.all, (TypeId::of::<M>(), subscriber), |it| it.1.is_alive());
    }

    /// The oldest message, if there is one.
    #[must_use]
    pub fn try_recv(&self) -> Option<T> {
        lock(&self.0).pop()
    }

    /// Waits for the oldest message. Giving up the wait loses nothing.
    #[track_caller]
    pub fn recv(&self) -> impl Future<Output = T> + Send + use<T> {
        self.when_any(|queue| queue.pop().expect("the queue is not empty"))
    }

    /// Waits for a message, and takes the oldest only if it is `wanted`.
    #[track_caller]
    pub fn recv_if(
        &self,
        wanted: fn(&T) -> bool,
    ) -> impl Future<Output = Option<T>> + Send + use<T> {
        self.when_any(move |queue| wanted(&queue.items[0].0).then(|| queue.pop()).flatten())
    }

    #[track_caller]
    fn when_any<R, F: Fn(&mut Queue<T>) -> R + Send>(
        &self,
        take: F,
    ) -> impl Future<Output = R> + Send + use<T, R, F> {
        let at = Location::caller();
        let mut reader = OnDrop(
            (self.0.clone(), None),
            |(queue, key): &mut (Arc<Mutex<Queue<T>>>, Option<usize>)| {
                key.inspect(|key| lock(queue).readers.leave(*key));
            },
        );
        poll_fn(move |cx| {
            let OnDrop((queue, key), _) = &mut reader;
            let mut queue = lock(queue);
            if !queue.items.is_empty() {
                return Poll::Ready(take(&mut queue));
            }
            queue.readers.join(key, cx);
            baton::refuse_if_atomic("a message", Some(at));
            Poll::Pending
        })
    }
}

impl<T> Queue<T> {
    fn pop(&mut self) -> Option<T> {
        let (message, claim) = self.items.pop_front()?;
        if let Claim::Shared(_, read) = claim {
            read.store(true, Relaxed);
        }
        if self.items.is_empty() {
            trim(&mut self.items, KEPT_WHILE_ASLEEP);
        }
        self.unread.as_ref().inspect(|unread| _ = unread.fetch_sub(1, Relaxed));
        Some(message)
    }
}

impl<T> Drop for Queue<T> {
    fn drop(&mut self) {
        for (_, claim) in self.items.drain(..) {
            self.unread.as_ref().inspect(|unread| _ = unread.fetch_sub(1, Relaxed));
            let lost = match claim {
                Claim::Spare => None,
                Claim::Sole(name) => Some(name),
                Claim::Shared(name, read) => {
                    Arc::into_inner(read).filter(|read| !read.load(Relaxed)).map(|_| name)
                }
            };
            if let Some(name) = lost {
                let text =
                    format!("`{name}` was never read: the behaviour `{}` ended", self.behaviour);
                turn::current().report(Failure::new(FailureKind::Undelivered, text));
            }
        }
    }
}

trait Subscriber<A>: Send {
    fn is_alive(&self) -> bool;
    fn mailbox(&self) -> usize;
    /// Takes a copy if the template matches.
    fn offer(&self, agent: &A, message: &dyn Any) -> bool;
    fn claim_last(&self, claim: Claim);
}

struct Subscription<T, F> {
    queue: Weak<Mutex<Queue<T>>>,
    template: F,
}

impl<A, T: Send, F: Fn(&A, &dyn Any) -> Option<T> + Send> Subscriber<A> for Subscription<T, F> {
    fn is_alive(&self) -> bool {
        self.queue.strong_count() > 0
    }

    fn mailbox(&self) -> usize {
        self.queue.as_ptr().addr()
    }

    fn offer(&self, agent: &A, message: &dyn Any) -> bool {
        let Some(queue) = self.queue.upgrade() else { return false };
        let Some(copy) = (self.template)(agent, message) else { return false };
        let mut queue = lock(&queue);
        queue.items.push_back((copy, Claim::Spare));
        queue.unread.as_ref().inspect(|unread| _ = unread.fetch_add(1, Relaxed));
        queue.readers.take().into_iter().for_each(Waker::wake);
        true
    }

    fn claim_last(&self, claim: Claim) {
        if let Some(queue) = self.queue.upgrade()
            && let Some(last) = lock(&queue).items.back_mut()
        {
            last.1 = claim;
        }
    }
}

/// An agent's behaviours, and what each receives.
pub(crate) struct Subscribers<A> {
    all: Vec<(TypeId, Box<dyn Subscriber<A>>)>,
    /// Those that took the last message.
    takers: Vec<usize>,
    unread: Option<Arc<AtomicU32>>,
    views: Vec<BehaviourView>,
    /// Is shown each behaviour that starts.
    pub observer: Option<Observer>,
}

type Observer = Box<dyn Fn(&BehaviourView) + Send>;

impl<A> Default for Subscribers<A> {
    fn default() -> Self {
        Self {
            all: Vec::new(),
            takers: Vec::new(),
            unread: None,
            views: Vec::new(),
            observer: None,
        }
    }
}

impl<A> Subscribers<A> {
    #[inline]
    pub(crate) fn unread(&self) -> u32 {
        self.unread.as_ref().map_or(0, |unread| unread.load(Relaxed))
    }

    pub(super) fn list(&mut self, view: &BehaviourView) {
        self.observer.iter().for_each(|observer| observer(view));
        push_pruning(&mut self.views, view.clone(), |view| !view.is_finished());
    }

    pub(crate) fn views(&self) -> Vec<BehaviourView> {
        self.views.iter().filter(|view| !view.is_finished()).cloned().collect()
    }
}

#[inline(always)]
pub(crate) fn has_subscribers<A: Program>(agent: &A) -> bool {
    agent.mind().more.as_ref().is_some_and(|more| !more.subscribers.all.is_empty())
}

/// Copies a message to every behaviour whose template matches, and says whether any did.
pub(crate) fn offer<A: Program>(agent: &mut A, message: &dyn Any) -> bool {
    let more = agent.mind_mut().more();
    more.subscribers.all.retain(|(_, subscriber)| subscriber.is_alive());
    let mut takers = std::mem::take(&mut more.subscribers.takers);
    takers.clear();
    let all = agent.mind().more.iter().flat_map(|more| more.subscribers.all.iter().enumerate());
    let of_type = all.filter(|(_, (id, _))| *id == message.type_id());
    // A behaviour's templates stand together, and only the first that matches takes the message.
    let mut last_taker = None;
    for (at, (_, subscriber)) in of_type {
        if last_taker != Some(subscriber.mailbox()) && subscriber.offer(agent, message) {
            last_taker = Some(subscriber.mailbox());
            takers.push(at);
        }
    }
    let taken = !takers.is_empty();
    agent.mind_mut().more().subscribers.takers = takers;
    taken
}

/// No plan handled the message just offered, so it is lost unless a behaviour reads it.
pub(crate) fn leave_to_behaviours<A: Program>(agent: &mut A, message: TypeName) {
    let Subscribers { all, takers, .. } = &agent.mind_mut().more().subscribers;
    let claim = if takers.len() == 1 {
        Claim::Sole(message)
    } else {
        Claim::Shared(message, Arc::default())
    };
    takers.iter().for_each(|at| all[*at].1.claim_last(claim.clone()));
}

opaque_debug!(Mailbox<T>);

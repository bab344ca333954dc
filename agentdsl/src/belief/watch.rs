//! Waiting for a query to hold.
//!
//! A query that fails leaves a note of the keys that it looked up, and only a change to one of
//! those wakes it. So a change costs nothing for the intentions that wait for something else.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::future::{Future, poll_fn};
use std::panic::Location;
use std::sync::{Arc, Weak};
use std::task::{Poll, Waker, ready};

use foldhash::fast::RandomState;

use super::columns::{Mask, Probe};
use crate::runtime::baton;
use crate::runtime::program::Program;
use crate::sync::push_pruning;

/// A belief's store, by address: the state is boxed, so it does not move.
pub(super) type Source = usize;

type Read = (Source, Probe);

const ANY_BELIEF: Read = (0, Probe::ALL);

/// Any RDF graph: the agent's own, or one that it shares.
#[cfg(feature = "rdf")]
const GRAPHS: Read = (1, Probe::ALL);

thread_local! {
    static TRACKING: Cell<bool> = const { Cell::new(false) };
    static READS: RefCell<Vec<Read>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub(super) fn source<T>(store: &T) -> Source {
    std::ptr::from_ref(store).addr()
}

#[inline]
pub(super) fn note_read<T>(store: &T, probe: Probe) {
    if TRACKING.get() {
        record((source(store), probe));
    }
}

pub(crate) fn note_any_belief() {
    if TRACKING.get() {
        record(ANY_BELIEF);
    }
}

#[cfg(feature = "rdf")]
pub(crate) fn note_graph_read() {
    if TRACKING.get() {
        record(GRAPHS);
    }
}

#[cfg(feature = "rdf")]
pub(crate) fn graph_changed<A: Program>(agent: &mut A) {
    agent.mind_mut().more().watchers.changed(GRAPHS.0, |_| 0);
}

#[cold]
fn record(read: Read) {
    READS.with_borrow_mut(|reads| reads.push(read));
}

pub(super) fn untracked(f: impl FnOnce()) {
    let tracking = TRACKING.replace(false);
    f();
    TRACKING.set(tracking);
}

/// After a panic in a query.
pub(crate) fn stop_tracking() {
    TRACKING.set(false);
}

/// Who waits for what, in one agent.
#[derive(Default)]
pub(crate) struct Watchers {
    by_read: HashMap<Read, Vec<Weak<Waker>>, RandomState>,
    /// The ways in which each belief has been looked up.
    masks: Vec<(Source, Mask)>,
    /// Those that read fields, whose changes nobody tracks.
    of_fields: Vec<Weak<Waker>>,
}

fn wake_all(wakers: impl IntoIterator<Item = Weak<Waker>>) {
    wakers.into_iter().filter_map(|waker| waker.upgrade()).for_each(|waker| waker.wake_by_ref());
}

fn is_waiting(waker: &Weak<Waker>) -> bool {
    waker.strong_count() > 0
}

impl Watchers {
    fn add(&mut self, read: Read, waker: &Arc<Waker>) {
        if !self.masks.contains(&(read.0, read.1.mask)) {
            self.masks.push((read.0, read.1.mask));
        }
        if self.by_read.len() == self.by_read.capacity() {
            self.by_read.retain(|_, wakers| wakers.iter().any(is_waiting));
            self.by_read.reserve(self.by_read.len());
        }
        push_pruning(self.by_read.entry(read).or_default(), Arc::downgrade(waker), is_waiting);
    }

    /// A fact has changed. `hash` hashes some of its columns.
    #[inline]
    pub(super) fn changed(&mut self, source: Source, hash: impl Fn(Mask) -> u64) {
        if !self.by_read.is_empty() {
            self.wake_readers(source, &hash);
        }
    }

    fn wake_readers(&mut self, source: Source, hash: &dyn Fn(Mask) -> u64) {
        for &(watched, mask) in
            self.masks.iter().filter(|it| [source, ANY_BELIEF.0].contains(&it.0))
        {
            let probe = if mask == 0 { Probe::ALL } else { Probe { mask, hash: hash(mask) } };
            wake_all(self.by_read.remove(&(watched, probe)).into_iter().flatten());
        }
    }
}

/// The agent has run a user's code.
#[inline]
pub(crate) fn fields_may_have_changed<A: Program>(agent: &mut A) {
    if let Some(more) = &mut agent.mind_mut().more
        && !more.watchers.of_fields.is_empty()
    {
        wake_all(more.watchers.of_fields.drain(..));
    }
}

/// One waiter's registration. Renewing or dropping it ends the last one.
#[derive(Default)]
pub(crate) struct Watch(Option<Arc<Waker>>);

impl Watch {
    /// Runs `query`. If it has no answer, `waker` is woken when a fact that it looked for changes.
    pub(crate) fn check<A: Program, T>(
        &mut self,
        agent: &mut A,
        waker: &Waker,
        query: impl FnOnce(&mut A) -> Option<T>,
    ) -> Option<T> {
        READS.with_borrow_mut(Vec::clear);
        TRACKING.set(true);
        let answer = query(agent);
        TRACKING.set(false);
        self.0 = None;
        if answer.is_none() {
            let (waker, watchers) = self.renew(agent, waker);
            READS.with_borrow_mut(|reads| {
                reads.drain(..).for_each(|read| watchers.add(read, waker))
            });
        }
        answer
    }

    pub(crate) fn any_belief<A: Program>(&mut self, agent: &mut A, waker: &Waker) {
        let (waker, watchers) = self.renew(agent, waker);
        watchers.add(ANY_BELIEF, waker);
    }

    /// Wakes `waker` after the agent next runs a user's code.
    pub(crate) fn fields<A: Program>(&mut self, agent: &mut A, waker: &Waker) {
        let (waker, watchers) = self.renew(agent, waker);
        push_pruning(&mut watchers.of_fields, Arc::downgrade(waker), is_waiting);
    }

    /// Whether what it waits for has happened, for a watch on one thing only.
    pub(crate) fn has_fired(&self) -> bool {
        self.0.as_ref().is_some_and(|waker| Arc::weak_count(waker) == 0)
    }

    fn renew<'a, A: Program>(
        &mut self,
        agent: &'a mut A,
        waker: &Waker,
    ) -> (&Arc<Waker>, &'a mut Watchers) {
        (self.0.insert(Arc::new(waker.clone())), &mut agent.mind_mut().more().watchers)
    }
}

/// `wait!(query)`. The agent is only there to give its type.
#[track_caller]
#[must_use = "`wait!` does nothing unless it is awaited"]
pub fn wait<A: Program, T, Q: FnMut(&A) -> Option<T>>(
    _: &A,
    mut query: Q,
) -> impl Future<Output = T> + use<A, T, Q> {
    let at = Location::caller();
    let mut watch = Watch::default();
    poll_fn(move |cx| {
        let check = |agent: &mut A| watch.check(agent, cx.waker(), |agent| query(agent));
        let answer = ready!(baton::poll_visit(cx, check));
        if answer.is_none() {
            baton::refuse_if_atomic("a belief", Some(at));
        }
        answer.map_or(Poll::Pending, Poll::Ready)
    })
}

//! Small helpers for state that threads and futures share.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Waker};

use slab::Slab;

/// Locks, ignoring poison: a panic stops its own agent, and must not spread through a lock.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For the locks on the path of every message, which are held for a few instructions. Letting
/// go is a plain store, where a lock that can sleep needs a second atomic exchange.
pub(crate) type BriefLock<T> = spin::mutex::SpinMutex<T, spin::Yield>;
pub(crate) type BriefGuard<'a, T> = spin::mutex::SpinMutexGuard<'a, T, spin::Yield>;

/// Stores the context's waker, without cloning it if it is there already.
#[inline]
pub(crate) fn remember(slot: &mut Option<Waker>, cx: &Context<'_>) {
    match slot {
        Some(waker) => waker.clone_from(cx.waker()),
        None => *slot = Some(cx.waker().clone()),
    }
}

/// Pushes, first dropping dead items whenever the list is about to grow: constant time on average.
pub(crate) fn push_pruning<T>(list: &mut Vec<T>, item: T, alive: impl FnMut(&T) -> bool) {
    if list.len() == list.capacity() {
        list.retain(alive);
        list.shrink_to(list.len() * 2);
        list.reserve(list.len());
    }
    list.push(item);
}

/// Futures that wait for the same thing. Each keeps its key, and leaves when it is dropped.
#[derive(Default)]
pub(crate) struct Waiters(Slab<Option<Waker>>);

impl Waiters {
    pub(crate) fn join(&mut self, key: &mut Option<usize>, cx: &Context<'_>) {
        let key = *key.get_or_insert_with(|| self.0.insert(None));
        remember(&mut self.0[key], cx);
    }

    pub(crate) fn leave(&mut self, key: usize) {
        self.0.remove(key);
    }

    /// The wakers, for the caller to wake once it holds no lock.
    #[must_use]
    pub(crate) fn take(&mut self) -> Vec<Waker> {
        self.0.iter_mut().filter_map(|(_, waker)| waker.take()).collect()
    }
}

/// Runs a closure when dropped.
pub(crate) struct OnDrop<T, F: FnMut(&mut T)>(pub T, pub F);

impl<T, F: FnMut(&mut T)> Drop for OnDrop<T, F> {
    fn drop(&mut self) {
        (self.1)(&mut self.0);
    }
}

/// Fills an empty slot. An assignment would call the destructor of what is not there.
#[inline(always)]
pub(crate) fn fill<T>(slot: &mut Option<T>, value: T) {
    if let Some(old) = slot.replace(value) {
        std::hint::cold_path();
        drop(old);
    }
}

/// Gives back the memory that a burst left in an empty queue, if it has room for more than `kept`.
#[inline]
pub(crate) fn trim<T>(queue: &mut VecDeque<T>, kept: usize) {
    if queue.capacity() > kept {
        *queue = VecDeque::new();
    }
}

//! Which agents exist, by name, and how a whole world shuts down.

use std::future::{Future, poll_fn};
use std::sync::Arc;
use std::task::{Poll, Waker};

use hashbrown::HashTable;
use slab::Slab;

use super::program::Program;
use super::world::World;
use crate::belief::columns::hash_one;
use crate::mail::cell::{AnyCell, Cell};
use crate::mail::envelope::Signal;
use crate::mail::identity::Identity;
use crate::sync::{OnDrop, Waiters, lock};
use crate::{Peer, SpawnError};

#[derive(Default)]
pub(crate) struct Registry {
    cells: Slab<Arc<dyn AnyCell>>,
    names: HashTable<u32>,
    created: u64,
    /// The cells that have an agent in them, unlike those that are only reserved.
    living: usize,
    /// During a shutdown, how many of those have finished their `stop` plans.
    lingering: Option<usize>,
    awaiting_end: Waiters,
}

impl Registry {
    fn named(&self, name: &str) -> Option<&Arc<dyn AnyCell>> {
        let is_it =
            |slot: &u32| self.cells[*slot as usize].identity().name.as_deref() == Some(name);
        self.names.find(hash_one(name), is_it).map(|slot| &self.cells[*slot as usize])
    }

    /// Newest first: an agent tends to depend on older ones.
    fn all(&self) -> Vec<Arc<dyn AnyCell>> {
        let mut cells: Vec<_> = self.cells.iter().map(|(_, cell)| cell.clone()).collect();
        cells.sort_by_key(|cell| std::cmp::Reverse(cell.identity().id));
        cells
    }

    /// Mailboxes stay open until every `stop` plan has ended, so that those plans can send.
    fn ready_to_close(&self) -> Vec<Arc<dyn AnyCell>> {
        if self.living > 0 && self.lingering == Some(self.living) { self.all() } else { Vec::new() }
    }
}

impl World {
    /// Makes a mailbox. If `living`, an agent is about to move in.
    pub(crate) fn register<A: Program>(
        self: &Arc<Self>,
        name: Option<Box<str>>,
        living: bool,
    ) -> Result<Arc<Cell<A>>, SpawnError> {
        let mut registry = lock(&self.registry);
        let registry = &mut *registry;
        if registry.lingering.is_some() {
            return Err(SpawnError::ShutDown);
        }
        if let Some(name) = name.as_deref().filter(|name| registry.named(name).is_some()) {
            return Err(SpawnError::NameTaken(name.to_owned()));
        }
        registry.created += 1;
        registry.living += usize::from(living);
        let slot =
            u32::try_from(registry.cells.vacant_key()).expect("fewer than four billion agents");
        let cell = Cell::new(Identity {
            world: self.clone(),
            name,
            id: registry.created,
            slot,
            #[cfg(feature = "remote")]
            abroad: None,
        });
        registry.cells.insert(cell.clone());
        if let Some(name) = cell.identity.name.as_deref() {
            let cells = &registry.cells;
            let rehash = |slot: &u32| hash_one(cells[*slot as usize].name());
            registry.names.insert_unique(hash_one(name), slot, rehash);
        }
        Ok(cell)
    }

    /// An agent is moving into a reserved mailbox.
    pub(crate) fn occupy(&self) -> Result<(), SpawnError> {
        let mut registry = lock(&self.registry);
        registry.lingering.map_or(Ok(()), |_| Err(SpawnError::ShutDown))?;
        registry.living += 1;
        Ok(())
    }

    /// Frees the name. `lingered` is `None` for a mailbox that never had an agent.
    pub(crate) fn unregister(&self, identity: &Identity, lingered: Option<bool>) {
        let mut registry = lock(&self.registry);
        if let Some(name) = identity.name.as_deref()
            && let Ok(entry) = registry.names.find_entry(hash_one(name), |it| *it == identity.slot)
        {
            entry.remove();
        }
        let cell = registry.cells.remove(identity.slot as usize);
        if registry.cells.is_empty() && registry.cells.capacity() > 1024 {
            (registry.cells, registry.names) = Default::default();
        }
        registry.living -= usize::from(lingered.is_some());
        registry.lingering = registry.lingering.map(|n| n - usize::from(lingered == Some(true)));
        let closing = if lingered == Some(false) { registry.ready_to_close() } else { Vec::new() };
        let waiters = if registry.living == 0 { registry.awaiting_end.take() } else { Vec::new() };
        drop((registry, cell));
        closing.iter().for_each(|cell| cell.post_signal(Signal::Close));
        waiters.into_iter().for_each(Waker::wake);
    }

    pub(crate) fn lookup(&self, name: &str) -> Option<Peer> {
        self.lookup_here(name)
            .or_else(|| self.directory.borders().into_iter().find_map(|it| it.lookup(name)))
    }

    pub(crate) fn lookup_here(&self, name: &str) -> Option<Peer> {
        lock(&self.registry).named(name).map(|cell| Peer(Some(cell.clone())))
    }

    #[cfg(feature = "remote")]
    pub(crate) fn in_slot(&self, slot: usize) -> Option<Peer> {
        lock(&self.registry).cells.get(slot).map(|cell| Peer(Some(cell.clone())))
    }

    #[cfg(feature = "remote")]
    pub(crate) fn is_shutting_down(&self) -> bool {
        lock(&self.registry).lingering.is_some()
    }

    /// Every mailbox, reserved ones too, in no order.
    #[cfg(feature = "inspector")]
    pub(crate) fn everyone(&self) -> Vec<Peer> {
        lock(&self.registry).cells.iter().map(|(_, cell)| Peer(Some(cell.clone()))).collect()
    }

    pub(crate) fn living(&self) -> usize {
        lock(&self.registry).living
    }

    /// Asks every agent to stop.
    pub(crate) fn shut_down(&self) {
        let mut registry = lock(&self.registry);
        if registry.lingering.is_some() {
            return;
        }
        registry.lingering = Some(0);
        let cells = registry.all();
        drop(registry);
        cells.iter().for_each(|cell| cell.request_stop());
    }

    /// An agent has finished its `stop` plans. True if it should now wait for [`Signal::Close`].
    pub(crate) fn linger(&self) -> bool {
        let mut registry = lock(&self.registry);
        let Some(lingering) = &mut registry.lingering else { return false };
        *lingering += 1;
        let closing = registry.ready_to_close();
        drop(registry);
        closing.iter().for_each(|cell| cell.post_signal(Signal::Close));
        true
    }

    /// Ends when no agent is left.
    pub(crate) fn emptied(&self) -> impl Future<Output = ()> + Send {
        let mut waiter = OnDrop(None, |key: &mut Option<usize>| {
            key.inspect(|key| lock(&self.registry).awaiting_end.leave(*key));
        });
        poll_fn(move |cx| {
            let waiter = &mut waiter;
            let mut registry = lock(&self.registry);
            if registry.living == 0 {
                return Poll::Ready(());
            }
            registry.awaiting_end.join(&mut waiter.0, cx);
            Poll::Pending
        })
    }

    /// The driver has gone. Agents hold their own and each other's addresses, so free them by hand.
    pub(crate) fn abandon(&self) {
        let mut registry = lock(&self.registry);
        registry.lingering.get_or_insert(0);
        let cells = registry.all();
        drop(registry);
        cells.iter().filter_map(|cell| cell.take_agent()).for_each(|agent| agent.abandon());
        self.timers.clear();
    }
}

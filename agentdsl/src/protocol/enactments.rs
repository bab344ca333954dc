//! Groups a role's history into whole enactments, children included, which are freed together.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use foldhash::fast::RandomState;
use slab::Slab;

use super::cast::Cast;
use super::history::Keys;
use super::instance::{Instance, Value, fingerprint};
use super::schema::Schema;

pub(super) struct Enactments {
    /// The smallest sets of keys through which two messages can be related.
    roots: Vec<Vec<usize>>,
    by_root: HashMap<u64, usize, RandomState>,
    pub all: Slab<Enactment>,
}

pub(super) struct Enactment {
    pub cast: Arc<Cast>,
    roots: Vec<u64>,
    /// Spent children stay here, though not in the history, until they are half of the list.
    pub instances: Vec<Arc<Instance>>,
    pub spent: usize,
    /// How many instances, from the first, are known to be finished with.
    pub finished: usize,
    pub last_active: Duration,
    pub completed: bool,
    /// In the variable style, what has been set and not yet sent.
    pub staged: Vec<Staged>,
}

pub(super) struct Staged {
    pub keys: Keys,
    /// `None` stands for the keys alone.
    pub binding: Option<(usize, Value)>,
}

/// The distinct key sets of a protocol's messages, each in ascending order.
pub(super) fn key_sets(schema: &Schema) -> Vec<Vec<usize>> {
    let sorted = |mut keys: Vec<usize>| {
        keys.sort_unstable();
        keys
    };
    distinct(schema.messages.iter().map(|message| sorted(message.keys().collect())))
}

fn distinct(sets: impl Iterator<Item = Vec<usize>>) -> Vec<Vec<usize>> {
    sets.filter(|set| !set.is_empty())
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect()
}

impl Enactments {
    /// `sets` are the protocol's [`key_sets`].
    pub(super) fn new(sets: &[Vec<usize>]) -> Self {
        let pairs = sets.iter().flat_map(|a| sets.iter().map(move |b| (a, b)));
        let shared =
            distinct(pairs.map(|(a, b)| a.iter().copied().filter(|key| b.contains(key)).collect()));
        let is_smallest = |set: &&Vec<usize>| {
            !shared
                .iter()
                .any(|other| other.len() < set.len() && other.iter().all(|key| set.contains(key)))
        };
        Self {
            roots: shared.iter().filter(is_smallest).cloned().collect(),
            by_root: HashMap::default(),
            all: Slab::new(),
        }
    }

    pub(super) fn find<'a>(
        &self,
        cast: &Cast,
        value: impl Fn(usize) -> Option<&'a Value> + Copy,
    ) -> Option<usize> {
        self.roots
            .iter()
            .find_map(|root| self.by_root.get(&fingerprint(cast, root, value)?).copied())
    }

    /// The enactment that these key values belong to, which is opened or merged as need be.
    /// `None` if they name none, as inputs without a key do not.
    pub(super) fn touch<'a>(
        &mut self,
        cast: &Arc<Cast>,
        value: impl Fn(usize) -> Option<&'a Value> + Copy,
        now: Duration,
    ) -> Option<usize> {
        let mut own = None;
        for at in 0..self.roots.len() {
            let Some(root) = fingerprint(cast, &self.roots[at], value) else { continue };
            own = Some(match (self.by_root.get(&root).copied(), own) {
                (Some(found), Some(own)) if found != own => self.merge(found, own),
                (Some(found), _) => found,
                (None, own) => {
                    let own = own.unwrap_or_else(|| self.all.insert(Enactment::new(cast.clone())));
                    self.all[own].roots.push(root);
                    *self.by_root.entry(root).or_insert(own)
                }
            });
        }
        own.inspect(|own| self.all[*own].last_active = now)
    }

    fn merge(&mut self, a: usize, b: usize) -> usize {
        let (larger, smaller) =
            if self.all[a].roots.len() >= self.all[b].roots.len() { (a, b) } else { (b, a) };
        let mut gone = self.all.remove(smaller);
        self.by_root.extend(gone.roots.iter().map(|root| (*root, larger)));
        let kept = &mut self.all[larger];
        kept.roots.append(&mut gone.roots);
        kept.instances.append(&mut gone.instances);
        kept.staged.append(&mut gone.staged);
        kept.spent += gone.spent;
        kept.completed |= gone.completed;
        larger
    }

    pub(super) fn remove(&mut self, enactment: usize) -> Enactment {
        let gone = self.all.remove(enactment);
        gone.roots.iter().for_each(|root| _ = self.by_root.remove(root));
        if self.all.is_empty() && self.all.capacity() > 1024 {
            (self.all, self.by_root) = Default::default();
        }
        gone
    }
}

impl Enactment {
    fn new(cast: Arc<Cast>) -> Self {
        let (roots, instances, staged) = Default::default();
        Self {
            cast,
            roots,
            instances,
            spent: 0,
            finished: 0,
            last_active: Duration::ZERO,
            completed: false,
            staged,
        }
    }

    pub(super) fn expires(&self) -> Duration {
        self.last_active.saturating_add(self.cast.space.expiry)
    }
}

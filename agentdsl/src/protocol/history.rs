//! The messages that one role has sent and received, and what it knows from them.
//!
//! The rule for knowing is the one that the verifier assumes. An instance is *related* to some key
//! values if it agrees with them, and either carries one of them or has keys that related instances
//! carry. A role knows what the related instances carry.

use std::sync::Arc;

use super::cast::Cast;
use super::instance::{ByKeys, Instance, Value, agrees, of_message, probe_for};
use super::schema::{MessageSchema, Schema};
use crate::belief::columns::{Probe, Shape};
use crate::belief::facts::{Store, View};
use crate::belief::relation::Relation;

/// Values for some keys.
pub(super) type Keys = Vec<(usize, Value)>;

pub(super) fn lookup(keys: &[(usize, Value)], parameter: usize) -> Option<&Value> {
    keys.iter().find(|(key, _)| *key == parameter).map(|(_, value)| value)
}

pub(super) struct History {
    schema: &'static Schema,
    /// The messages that the role sends or receives.
    visible: Vec<usize>,
    shelves: Vec<Shelf>,
    /// For each message.
    shelf_of: Vec<usize>,
}

/// The messages that have the same linking fields, so that one look-up serves them all.
struct Shelf {
    /// Any one of them.
    like: &'static MessageSchema,
    visible: Vec<usize>,
    instances: Relation<Arc<Instance>, ByKeys>,
}

impl Shelf {
    fn find<'a, 'v>(
        &'a self,
        probe: Probe,
        cast: Option<&'v Cast>,
        given: impl Fn(usize) -> Option<&'v Value> + Copy,
        message: usize,
    ) -> impl Iterator<Item = &'a Arc<Instance>> {
        let found = self.instances.candidates(View::Now, of_message(probe, message));
        found.filter(move |instance| instance.message == message && agrees(instance, cast, given))
    }

    /// Visits the oldest instance of each message that agrees with `given`.
    #[inline]
    fn oldest<'a, 'v>(
        &'a self,
        cast: &'v Cast,
        given: impl Fn(usize) -> Option<&'v Value> + Copy,
        visit: impl FnMut(&'a Arc<Instance>),
    ) {
        let (probe, cast) = (probe_for(self.like, false, Some(cast), given), Some(cast));
        if probe.mask == ByKeys::KEY {
            self.instances
                .candidates(View::Now, probe)
                .filter(|it| agrees(it, cast, given))
                .for_each(visit);
        } else {
            self.visible
                .iter()
                .filter_map(|at| self.find(probe, cast, given, *at).next())
                .for_each(visit);
        }
    }
}

/// The oldest related instance of each message.
pub(super) struct Knowledge<'a>(pub Vec<&'a Arc<Instance>>);

impl<'a> Knowledge<'a> {
    pub(super) fn of(&self, parameter: usize) -> Option<&'a Value> {
        self.0.iter().find_map(|instance| instance.value(parameter))
    }
}

impl History {
    pub(super) fn new(schema: &'static Schema, role: usize) -> Self {
        let visible =
            (0..schema.messages.len()).filter(|at| schema.messages[*at].involves(role)).collect();
        let links = |it: &'static MessageSchema| {
            it.fields[..it.links].iter().map(|field| (field.parameter, field.key))
        };
        let mut shelves: Vec<Shelf> = Vec::new();
        let shelve = |(at, like): (usize, &'static MessageSchema)| {
            let shelf =
                shelves.iter().position(|it| links(it.like).eq(links(like))).unwrap_or_else(|| {
                    shelves.push(Shelf {
                        like,
                        visible: Vec::new(),
                        instances: Relation::default(),
                    });
                    shelves.len() - 1
                });
            shelves[shelf].visible.extend(like.involves(role).then_some(at));
            shelf
        };
        let shelf_of = schema.messages.iter().enumerate().map(shelve).collect();
        Self { schema, visible, shelves, shelf_of }
    }

    pub(super) fn visible(&self) -> impl Iterator<Item = usize> {
        self.visible.iter().copied()
    }

    pub(super) fn insert(&mut self, instance: Arc<Instance>) {
        let relation = &mut self.shelves[self.shelf_of[instance.message]].instances;
        relation.insert(instance);
        relation.commit(|_, _| {});
    }

    pub(super) fn remove(&mut self, instance: &Arc<Instance>) {
        let relation = &mut self.shelves[self.shelf_of[instance.message]].instances;
        relation.remove(ByKeys::probe(instance), |known| Arc::ptr_eq(known, instance));
        relation.commit(|_, _| {});
    }

    /// The instance of the same message with the same keys.
    pub(super) fn twin(&self, instance: &Arc<Instance>) -> Option<&Arc<Instance>> {
        (self.shelves[self.shelf_of[instance.message]].instances)
            .candidates(View::Now, ByKeys::probe(instance))
            .find(|it| ByKeys::same_key(it, instance))
    }

    /// The instances of one message that agree with `given`, oldest first.
    pub(super) fn find<'a, 'v>(
        &'a self,
        message: usize,
        cast: Option<&'v Cast>,
        given: impl Fn(usize) -> Option<&'v Value> + Copy,
    ) -> impl Iterator<Item = &'a Arc<Instance>> {
        let shelf = &self.shelves[self.shelf_of[message]];
        shelf.find(probe_for(shelf.like, false, cast, given), cast, given, message)
    }

    fn shelves(&self) -> impl Iterator<Item = &Shelf> {
        self.shelves.iter().filter(|shelf| !shelf.visible.is_empty())
    }

    /// Visits the number of each message that has been seen in this instance's enactment, or in a
    /// parent of it.
    pub(super) fn seen_around(&self, instance: &Instance, mut visit: impl FnMut(usize)) {
        for shelf in self.shelves().filter(|shelf| shelf.like.encloses(instance.schema())) {
            let own_key = |key| instance.key(key).filter(|_| shelf.like.has_key(key));
            shelf.oldest(&instance.cast, own_key, |it| visit(it.message));
        }
    }

    /// What is known under `keys`. The keys in `fresh` have values that equal no other.
    pub(super) fn knowledge<'v>(
        &self,
        cast: &'v Cast,
        keys: impl Fn(usize) -> Option<&'v Value> + Copy,
        fresh: &[usize],
    ) -> Knowledge<'_> {
        let (mut known, mut distant) = (Knowledge(Vec::with_capacity(8)), Vec::new());
        for shelf in self.shelves() {
            let links =
                || shelf.like.fields[..shelf.like.links].iter().map(|field| field.parameter);
            if links().any(|link| fresh.contains(&link)) {
            } else if links().any(|link| keys(link).is_some()) {
                shelf.oldest(cast, keys, |it| known.0.push(it));
            } else {
                distant.extend_from_slice(&shelf.visible);
            }
        }
        while let Some(next) = distant
            .iter()
            .position(|at| self.schema.messages[*at].keys().all(|key| known.of(key).is_some()))
        {
            let at = distant.swap_remove(next);
            let own_key = |key| known.of(key).filter(|_| self.schema.messages[at].has_key(key));
            let found = self.find(at, Some(cast), own_key).next();
            known.0.extend(found);
        }
        known
    }

    /// Every way to give the other `keys` values from the history, in agreement with `start`.
    pub(super) fn complete(
        &self,
        cast: &Cast,
        start: Keys,
        (keys, fresh): (&[usize], &[usize]),
        found: &mut Vec<Keys>,
    ) {
        let Some(missing) = keys.iter().find(|key| lookup(&start, **key).is_none()) else {
            return found.push(start);
        };
        let helps = |at: &usize| {
            let message = &self.schema.messages[*at];
            message.carries(*missing) && !fresh.iter().any(|key| message.carries(*key))
        };
        for at in self.visible().filter(helps) {
            for instance in self.find(at, Some(cast), |key| lookup(&start, key)) {
                let value = |key: &usize| {
                    Some((*key, lookup(&start, *key).or_else(|| instance.value(*key))?.clone()))
                };
                self.complete(cast, keys.iter().filter_map(value).collect(), (keys, fresh), found);
            }
        }
    }

    /// A parameter to which `new` gives another value than the history does under the same keys.
    pub(super) fn contradiction(&self, new: &Instance) -> Option<usize> {
        let messages = self.schema.messages;
        self.shelves().find_map(|shelf| {
            let shared = |key| new.key(key).filter(|_| shelf.like.has_key(key));
            shelf.like.keys().find_map(shared)?;
            // A parameter that each child binds for itself may differ between two of them.
            let is_settled = |parameter: usize| {
                let mut binders =
                    messages.iter().filter(|message| message.outs().any(|out| out == parameter));
                binders.any(|binder| binder.keys().all(|key| shared(key).is_some()))
            };
            let mut found = None;
            shelf.oldest(&new.cast, shared, |old| {
                let fields =
                    new.schema().fields.iter().map(|field| field.parameter).zip(&new.values);
                let mut differing = fields.filter(|(it, new)| {
                    old.value(*it).is_some_and(|old| Some(old) != new.as_ref())
                });
                found =
                    found.or_else(|| differing.find(|(it, _)| is_settled(*it)).map(|(it, _)| it));
            });
            found
        })
    }
}

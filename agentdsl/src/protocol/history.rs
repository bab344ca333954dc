//! The messages that one role has sent and received, and what it knows from them.
//!
//! The rule for knowing is the one that the verifier assumes. An instance is *related* to some key
//! values if it agrees with them, and either carries one of them or has keys that related instances
//! carry. A role knows what the related instances carry.

use std::sync::Arc;

use super::cast::Cast;
use super::instance::{ByKeys, Instance, Value, agrees, probe_for};
use super::schema::Schema;
use crate::belief::columns::Shape;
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
    /// For each message.
    instances: Vec<Relation<Arc<Instance>, ByKeys>>,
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
        Self {
            schema,
            visible,
            instances: schema.messages.iter().map(|_| Relation::default()).collect(),
        }
    }

    pub(super) fn visible(&self) -> impl Iterator<Item = usize> {
        self.visible.iter().copied()
    }

    pub(super) fn insert(&mut self, instance: Arc<Instance>) {
        let relation = &mut self.instances[instance.message];
        relation.insert(instance);
        relation.commit(|_, _| {});
    }

    pub(super) fn remove(&mut self, instance: &Arc<Instance>) {
        let relation = &mut self.instances[instance.message];
        relation.remove(ByKeys::probe(instance), |known| Arc::ptr_eq(known, instance));
        relation.commit(|_, _| {});
    }

    /// The instance of the same message with the same keys.
    pub(super) fn twin(&self, instance: &Arc<Instance>) -> Option<&Arc<Instance>> {
        self.instances[instance.message]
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
        let probe = probe_for(&self.schema.messages[message], false, cast, given);
        self.instances[message]
            .candidates(View::Now, probe)
            .filter(move |instance| agrees(instance, cast, given))
    }

    /// What is known under `keys`. The keys in `fresh` have values that equal no other.
    pub(super) fn knowledge<'v>(
        &self,
        cast: &'v Cast,
        keys: impl Fn(usize) -> Option<&'v Value> + Copy,
        fresh: &[usize],
    ) -> Knowledge<'_> {
        let (mut known, mut distant) = (Knowledge(Vec::with_capacity(8)), Vec::new());
        for at in self.visible() {
            let message = &self.schema.messages[at];
            let links = || message.fields[..message.links].iter().map(|field| field.parameter);
            if links().any(|link| fresh.contains(&link)) {
            } else if links().any(|link| keys(link).is_some()) {
                known.0.extend(self.find(at, Some(cast), keys).next());
            } else {
                distant.push(at);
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
        self.visible().find_map(|at| {
            let shared = |key| new.key(key).filter(|_| messages[at].has_key(key));
            messages[at].keys().find_map(shared)?;
            let old = self.find(at, Some(&new.cast), shared).next()?;
            // A parameter that each child binds for itself may differ between two of them.
            let is_settled = |parameter: usize| {
                let mut binders =
                    messages.iter().filter(|message| message.outs().any(|out| out == parameter));
                binders.any(|binder| binder.keys().all(|key| shared(key).is_some()))
            };
            let differs = |parameter: &usize| {
                old.value(*parameter).is_some_and(|it| Some(it) != new.value(*parameter))
            };
            new.schema()
                .fields
                .iter()
                .map(|field| field.parameter)
                .filter(differs)
                .find(|it| is_settled(*it))
        })
    }
}

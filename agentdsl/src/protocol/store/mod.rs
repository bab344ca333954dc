//! One role of one agent, in all its spaces: takes messages in, and keeps its forms up to date.
//!
//! It knows nothing of agents or plans. What they should hear of, it leaves in `happenings`.

mod freeing;

use std::sync::Arc;
use std::time::Duration;

use super::cast::Cast;
use super::enactments::{Enactments, key_sets};
use super::history::{History, Keys, Knowledge, lookup};
use super::instance::{ByKeys, Instance, Value, agrees, fingerprint, probe_for};
use super::prospects::Prospects;
use super::schema::Schema;
use super::tombstones::Tombstones;
use crate::belief::facts::{Facts, Store as _, View};
use crate::belief::relation::Relation;
use crate::{Failure, FailureKind};

pub(super) type Forms = Facts<Relation<Arc<Instance>, ByKeys>>;

pub(super) struct RoleStore {
    pub schema: &'static Schema,
    pub role: usize,
    pub history: History,
    pub enactments: Enactments,
    /// For each message, its enabled forms.
    pub forms: Vec<Forms>,
    families: Vec<Family>,
    prospects: Prospects,
    tombstones: Tombstones,
    key_sets: Vec<Vec<usize>>,
    /// Whether anyone wants to hear of single parameters, and of completion.
    pub follows_bindings: bool,
    pub happenings: Vec<Happening>,
    /// When to look for expired enactments, if the last change gave a reason to.
    pub soonest_expiry: Option<Duration>,
}

/// Messages of the role that have the same keys, and so are judged on the same knowledge.
struct Family {
    keys: Vec<usize>,
    fresh: Vec<usize>,
    messages: Vec<usize>,
}

pub(super) enum Happening {
    Received(Arc<Instance>),
    Enabled(Arc<Instance>),
    Bound(usize, Arc<Instance>),
    Completed(Arc<Instance>),
}

pub(super) fn refusal(text: String) -> Failure {
    Failure::new(FailureKind::Protocol, text)
}

impl RoleStore {
    pub(super) fn new(schema: &'static Schema, role: usize) -> Self {
        let mut families: Vec<Family> = Vec::new();
        for (at, message) in schema.sent_by(role).filter(|(_, message)| !message.opens()) {
            let (fresh, keys): (Vec<_>, Vec<_>) =
                message.keys().partition(|key| message.outs().any(|out| out == *key));
            match families.iter_mut().find(|family| family.keys == keys && family.fresh == fresh) {
                Some(family) => family.messages.push(at),
                None => families.push(Family { keys, fresh, messages: vec![at] }),
            }
        }
        let key_sets = key_sets(schema);
        Self {
            schema,
            role,
            history: History::new(schema, role),
            enactments: Enactments::new(&key_sets),
            forms: schema.messages.iter().map(|_| Forms::default()).collect(),
            families,
            prospects: Prospects::new(schema, role),
            tombstones: Tombstones::default(),
            key_sets,
            follows_bindings: false,
            happenings: Vec::new(),
            soonest_expiry: None,
        }
    }

    /// Takes in a message, and says which enactment is still open for it. A duplicate changes
    /// nothing, and neither does a message that is refused.
    pub(super) fn receive(
        &mut self,
        instance: &Arc<Instance>,
        now: Duration,
    ) -> Result<Option<usize>, Failure> {
        let twin = self.history.twin(instance);
        if twin == Some(instance) {
            return Ok(None);
        }
        match self.tombstone(instance, now) {
            Some(true) => return Ok(None),
            Some(false) => {
                return Err(refusal(format!("{instance} was refused: its enactment is over")));
            }
            None => {}
        }
        let differing = twin.and_then(|twin| {
            instance
                .schema()
                .fields
                .iter()
                .find(|it| twin.value(it.parameter) != instance.value(it.parameter))
        });
        if let Some(parameter) =
            differing.map(|field| field.parameter).or_else(|| self.history.contradiction(instance))
        {
            let name = self.schema.parameters[parameter].name;
            return Err(refusal(format!(
                "{instance} was refused: `{name}` already has another value"
            )));
        }
        self.happenings.push(Happening::Received(instance.clone()));
        Ok(self.add(instance, now))
    }

    /// If the message's enactment or a parent has been freed: whether it had this message.
    fn tombstone(&self, instance: &Instance, now: Duration) -> Option<bool> {
        let own = self
            .key_sets
            .iter()
            .filter(|keys| keys.iter().all(|key| instance.schema().has_key(*key)));
        let found = own.filter_map(|keys| self.tombstones.get(instance.fingerprint(keys)?, now));
        found.map(|seen| seen.has(instance.message)).reduce(|a, b| a || b)
    }

    /// Whether these key values name an enactment that has been freed, or a child of one.
    pub(super) fn is_over(&self, cast: &Cast, keys: &Keys, now: Duration) -> bool {
        let mut named =
            self.key_sets.iter().filter_map(|set| fingerprint(cast, set, |key| lookup(keys, key)));
        named.any(|fingerprint| self.tombstones.get(fingerprint, now).is_some())
    }

    /// The enabled forms of one message that agree with `given`.
    pub(super) fn forms_of<'a, 'v>(
        &'a self,
        message: usize,
        cast: Option<&'v Cast>,
        given: impl Fn(usize) -> Option<&'v Value> + Copy,
    ) -> impl Iterator<Item = &'a Arc<Instance>> {
        let probe = probe_for(&self.schema.messages[message], true, cast, given);
        self.forms[message].watched(probe).filter(move |form| agrees(form, cast, given))
    }

    /// One form for each cast that the role could open an enactment with.
    pub(super) fn opening_forms(&self) -> impl Iterator<Item = &Arc<Instance>> {
        self.schema.openings(self.role).take(1).flat_map(|at| self.forms_of(at, None, |_| None))
    }

    /// Whether the form that `draft` was made from is still enabled.
    pub(super) fn is_enabled(&self, draft: &Instance) -> bool {
        self.forms_of(draft.message, Some(&draft.cast), |key| draft.key(key)).next().is_some()
    }

    pub(super) fn check_emission(&self, draft: &Instance, now: Duration) -> Result<(), Failure> {
        if !self.is_enabled(draft) {
            return Err(refusal(format!("{draft} is no longer enabled")));
        }
        let message = draft.schema();
        let is_taken = || {
            let known = self.history.knowledge(&draft.cast, |key| draft.key(key), &[]);
            self.tombstone(draft, now).is_some()
                || message.unknowns().any(|it| known.of(it).is_some())
        };
        if message.fields.iter().any(|field| field.key && field.out) && is_taken() {
            return Err(refusal(format!("{draft} was not sent: that key has been used already")));
        }
        Ok(())
    }

    /// Records a message that is sent or accepted, and says which enactment is still open for it.
    pub(super) fn add(&mut self, instance: &Arc<Instance>, now: Duration) -> Option<usize> {
        let completes = self.follows_bindings && self.note_bindings(instance);
        self.history.insert(instance.clone());
        let own = self.enactments.touch(&instance.cast, |key| instance.value(key), now);
        own.into_iter().for_each(|own| self.enactments.all[own].instances.push(instance.clone()));
        let others = own.map_or(&[][..], |own| &self.enactments.all[own].instances);
        for (family, keys) in self.affected(instance, others) {
            self.refresh(family, &instance.cast, &keys);
        }
        let own = own?;
        if completes {
            self.enactments.all[own].completed = true;
            self.happenings.push(Happening::Completed(instance.clone()));
        }
        self.free_if_over(own, instance, now).inspect(|own| self.note_expiry(*own))
    }

    /// Notes the parameters that a message is about to make known, and whether they complete it.
    fn note_bindings(&mut self, instance: &Arc<Instance>) -> bool {
        let known = self.history.knowledge(&instance.cast, |key| instance.key(key), &[]);
        let new: Vec<_> = instance
            .schema()
            .fields
            .iter()
            .map(|field| field.parameter)
            .filter(|it| known.of(*it).is_none())
            .collect();
        let mut needed = (0..)
            .zip(self.schema.parameters)
            .filter(|(_, parameter)| parameter.completes)
            .map(|(at, _)| at);
        let completes = needed.clone().any(|it| new.contains(&it))
            && needed.all(|it| new.contains(&it) || known.of(it).is_some());
        if instance.schema().sender != Some(self.role) {
            self.happenings.extend(
                new.into_iter().map(|parameter| Happening::Bound(parameter, instance.clone())),
            );
        }
        completes
    }

    /// The families, each with key values, whose forms `instance` may bear on. For a family with
    /// which it shares no key, it can do so only through `others`, or if it has no keys at all.
    fn affected(&self, instance: &Instance, others: &[Arc<Instance>]) -> Vec<(usize, Keys)> {
        let mut affected = Vec::new();
        for (at, Family { keys, fresh, .. }) in self.families.iter().enumerate() {
            if fresh.iter().any(|key| instance.schema().carries(*key)) {
                continue;
            }
            let (start, mut found) = (project(instance, keys), Vec::new());
            let mut search =
                |start| self.history.complete(&instance.cast, start, (keys, fresh), &mut found);
            if start.is_empty() && instance.keys().next().is_some() {
                others
                    .iter()
                    .map(|it| project(it, keys))
                    .filter(|it| !it.is_empty())
                    .for_each(search);
            } else {
                search(start);
            }
            affected.extend(found.into_iter().map(|keys| (at, keys)));
        }
        affected
    }

    fn refresh(&mut self, family: usize, cast: &Arc<Cast>, keys: &Keys) {
        let Family { fresh, messages, .. } = &self.families[family];
        let known = self.history.knowledge(cast, |key| lookup(keys, key), fresh);
        for &at in messages {
            let (message, given) = (&self.schema.messages[at], |key| lookup(keys, key));
            let enabled = message.ins().all(|it| known.of(it).is_some())
                && !message.unknowns().any(|it| known.of(it).is_some())
                && !known.0.iter().any(|instance| instance.message == at);
            let (probe, forms) =
                (probe_for(message, true, Some(cast), given), &mut self.forms[at].0);
            let is_it = |form: &Arc<Instance>| agrees(form, Some(cast), given);
            if !enabled {
                forms.remove(probe, is_it);
            } else if !forms.candidates(View::Now, probe).any(is_it) {
                let form = form(cast, at, keys, &known);
                self.happenings.push(Happening::Enabled(form.clone()));
                forms.insert(form);
            }
        }
    }

    /// Enables the messages that open an enactment, for a cast that the role has become part of.
    pub(super) fn offer_openings(&mut self, cast: &Arc<Cast>) {
        for at in self.schema.openings(self.role) {
            let form = form(cast, at, &Keys::new(), &Knowledge(Vec::new()));
            if !self.is_enabled(&form) {
                self.happenings.push(Happening::Enabled(form.clone()));
                self.forms[at].insert(form);
            }
        }
    }

    pub(super) fn withdraw_openings(&mut self, is_gone: impl Fn(&Cast) -> bool) {
        for at in self.schema.openings(self.role) {
            self.forms[at].0.remove(crate::belief::columns::Probe::ALL, |form| is_gone(&form.cast));
        }
    }

    /// The oldest instance of each open enactment whose first key has this value.
    pub(super) fn with_key(&self, key: &Value) -> Vec<(usize, &Arc<Instance>)> {
        let first = self.schema.key;
        let carriers = self.history.visible().filter(|at| self.schema.messages[*at].carries(first));
        let instances = carriers
            .flat_map(|at| self.history.find(at, None, move |it| (it == first).then_some(key)));
        let mut found: Vec<_> = instances
            .filter_map(|instance| self.enactments.find(&instance.cast, |key| instance.value(key)))
            .collect();
        found.sort_unstable();
        found.dedup();
        found
            .into_iter()
            .filter_map(|at| Some((at, self.enactments.all[at].instances.first()?)))
            .collect()
    }
}

fn project(instance: &Instance, keys: &[usize]) -> Keys {
    keys.iter().filter_map(|key| Some((*key, instance.value(*key)?.clone()))).collect()
}

fn form(cast: &Arc<Cast>, message: usize, keys: &Keys, known: &Knowledge<'_>) -> Arc<Instance> {
    let fields = cast.schema().messages[message].fields.iter();
    let values = fields.map(|it| {
        lookup(keys, it.parameter).or_else(|| known.of(it.parameter)).filter(|_| !it.out).cloned()
    });
    Arc::new(Instance::new(cast.clone(), message, values.collect()))
}

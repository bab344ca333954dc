//! When a role lets go of an enactment: once it is over, when it is dropped, or when it expires.

use std::sync::Arc;
use std::time::Duration;

use super::{Happening, RoleStore, refusal};
use crate::Failure;
use crate::protocol::enactments::Enactment;
use crate::protocol::instance::Instance;
use crate::protocol::prospects::Prospect;
use crate::protocol::tombstones::Seen;

impl RoleStore {
    fn prospect(&mut self, instance: &Instance) -> Prospect {
        self.prospects
            .judge(instance.message, |seen| self.history.seen_around(instance, |it| seen.push(it)))
    }

    pub(super) fn free_if_over(
        &mut self,
        own: usize,
        latest: &Arc<Instance>,
        now: Duration,
    ) -> Option<usize> {
        if self.key_sets.len() > 1 && self.prospect(latest).spent {
            self.free_child(own, latest, now);
        }
        while let Some(next) =
            self.enactments.all[own].instances.get(self.enactments.all[own].finished).cloned()
        {
            if self.history.twin(&next).is_some() && !self.prospect(&next).finished {
                return Some(own);
            }
            self.enactments.all[own].finished += 1;
        }
        let over = self.enactments.remove(own);
        if self.follows_bindings && !over.completed {
            self.happenings.push(Happening::Completed(latest.clone()));
        }
        over.instances
            .iter()
            .for_each(|instance| self.bury(instance, Seen::one(instance.message), now));
        None
    }

    fn free_child(&mut self, own: usize, child: &Instance, now: Duration) {
        let is_alike = |at: &usize| child.schema().encloses(&self.schema.messages[*at]);
        let alike = self.history.visible().filter(is_alike);
        let spent: Vec<_> = alike
            .filter_map(|at| {
                self.history.find(at, Some(&child.cast), |key| child.key(key)).next().cloned()
            })
            .collect();
        spent.iter().for_each(|instance| self.bury(instance, Seen::one(instance.message), now));
        let enactment = &mut self.enactments.all[own];
        enactment.spent += spent.len();
        if enactment.spent * 2 > enactment.instances.len() {
            enactment.instances.retain(|instance| self.history.twin(instance).is_some());
            (enactment.spent, enactment.finished) = (0, 0);
        }
    }

    fn bury(&mut self, instance: &Arc<Instance>, seen: Seen, now: Duration) {
        self.history.remove(instance);
        let message = instance.schema();
        let keys = self.key_sets.iter().find(|keys| {
            keys.len() == message.keys().count() && keys.iter().all(|key| message.has_key(*key))
        });
        if let Some(fingerprint) = keys.and_then(|keys| instance.fingerprint(keys)) {
            self.tombstones.add(fingerprint, seen, now, instance.cast.space.retention);
        }
    }

    /// Frees an enactment that could have gone on. If that is `on_purpose`, no later message about
    /// it is worth a report.
    pub(in crate::protocol) fn abandon(
        &mut self,
        enactment: usize,
        on_purpose: bool,
        now: Duration,
    ) {
        let gone = self.enactments.remove(enactment);
        let affected: Vec<_> =
            gone.instances.iter().flat_map(|instance| self.affected(instance, &[])).collect();
        for instance in &gone.instances {
            self.bury(
                instance,
                if on_purpose { Seen::EVERYTHING } else { Seen::one(instance.message) },
                now,
            );
        }
        affected.into_iter().for_each(|(family, keys)| self.refresh(family, &gone.cast, &keys));
    }

    pub(in crate::protocol) fn note_expiry(&mut self, enactment: usize) {
        let expires = self.enactments.all[enactment].expires();
        self.soonest_expiry = Some(self.soonest_expiry.map_or(expires, |known| known.min(expires)));
    }

    /// Frees the enactments that have been idle too long, and gives a report for each.
    pub(in crate::protocol) fn expire(&mut self, now: Duration) -> Vec<Failure> {
        let expired =
            self.enactments.all.iter().filter(|(_, it)| it.expires() <= now).map(|(at, _)| at);
        let reports = expired.collect::<Vec<_>>().into_iter().map(|at| {
            let Enactment { cast, instances, .. } = &self.enactments.all[at];
            let last = instances
                .last()
                .map_or("values that were set and never sent".to_owned(), ToString::to_string);
            let text = format!(
                "an enactment of `{}` expired, {:?} after {last}",
                self.schema.name, cast.space.expiry
            );
            self.abandon(at, false, now);
            refusal(text)
        });
        let reports = reports.collect();
        // Looking costs a pass over all of them, so it is not done much more often than it pays.
        let next = |it: &Enactment| it.expires().max(now.saturating_add(it.cast.space.expiry / 16));
        self.soonest_expiry = self.enactments.all.iter().map(|(_, it)| next(it)).min();
        reports
    }
}

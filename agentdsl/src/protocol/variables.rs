//! The variable style: a plan sets parameters, and each message leaves once it has all of its own.

use std::sync::Arc;
use std::time::Duration;

use super::cast::Cast;
use super::enactments::Staged;
use super::history::{Keys, lookup};
use super::instance::{Datum, Instance, Value};
use super::listeners::{Subject, Topic};
use super::roles::{self, Part};
use super::store::{Happening, RoleStore, refusal};
use super::typed::{self, Automatic, KeyOf, Role};
use crate::belief::argument::Given;
use crate::runtime::program::Program;
use crate::{Failure, Peer};

/// The variables of one enactment, before the protocol's own methods are put around them.
pub struct Variables<'a> {
    agent: &'a mut dyn Host,
    part: Part,
    keys: Keys,
    with: Option<Peer>,
}

/// What a role's typed variables are.
pub type VariablesOf<'a, R> = <R as Role>::Variables<'a>;

/// The variables of the enactment with this first key.
pub fn enactment<'a, A: Automatic<R>, R: Role>(
    agent: &'a mut A,
    key: impl Given<KeyOf<R>>,
) -> R::Variables<'a> {
    let part = typed::part::<A, R>();
    Variables {
        agent,
        part,
        keys: vec![(part.schema.key, Value::key(key.into_given()))],
        with: None,
    }
    .into()
}

type Change<'a> = dyn FnMut(&mut RoleStore, Duration) -> Result<(), Failure> + 'a;

/// An agent of any type.
trait Host: Send {
    fn store(&self, part: Part) -> Option<&RoleStore>;
    fn change(&mut self, part: Part, change: &mut Change<'_>) -> Result<(), Failure>;
    fn announce(&mut self, part: Part, parameter: usize, value: Value, key: Value);
}

impl<A: Program> Host for A {
    fn store(&self, part: Part) -> Option<&RoleStore> {
        roles::read(self, part)
    }

    fn change(&mut self, part: Part, change: &mut Change<'_>) -> Result<(), Failure> {
        roles::change(self, part, change)
    }

    fn announce(&mut self, part: Part, parameter: usize, value: Value, key: Value) {
        let me = self.mind().me();
        roles::raise(self, part, Topic::Bound(parameter), Subject::Setting(value, key, me));
    }
}

impl Variables<'_> {
    /// Narrows them to a child enactment.
    pub fn narrow(&mut self, key: usize, value: Value) {
        self.keys.push((key, value));
    }

    /// Narrows them to the casts that have this player.
    pub fn with(&mut self, player: Peer) {
        self.with = Some(player);
    }

    /// A parameter's value, if the role knows it or has set it.
    #[must_use]
    pub fn get<T: Datum>(&self, parameter: usize) -> Option<T> {
        let store = self.agent.store(self.part)?;
        let casts = casts(store, &self.keys, self.with.as_ref()).ok()?;
        casts
            .iter()
            .find_map(|cast| known(store, cast, &self.keys, parameter))
            .map(|value| value.get::<T>().clone())
    }

    /// Sets a parameter, or else only the keys, and sends the messages that this completes.
    ///
    /// # Errors
    /// If it is bound already, if it is not clear which cast is meant, or if a message cannot be sent.
    pub fn set(&mut self, binding: Option<(usize, Value)>) -> Result<(), Failure> {
        let Self { agent, part, keys, with } = self;
        let mut opened = Vec::new();
        agent.change(*part, &mut |store, now| {
            let casts = casts(store, keys, with.as_ref())?;
            if let Some((parameter, _)) = binding
                .as_ref()
                .filter(|(it, _)| casts.iter().any(|cast| known(store, cast, keys, *it).is_some()))
            {
                return Err(refusal(format!(
                    "`{}` is bound already in this enactment",
                    store.schema.parameters[*parameter].name
                )));
            }
            if casts.iter().any(|cast| store.is_over(cast, keys, now)) {
                return Err(refusal(
                    "this enactment is over, and its key cannot be used again".to_owned(),
                ));
            }
            for cast in &casts {
                let enactment = store.enactments.touch(cast, |key| lookup(keys, key), now);
                let enactment = enactment
                    .ok_or_else(|| refusal("this enactment needs all of its keys".to_owned()))?;
                store.enactments.all[enactment]
                    .staged
                    .push(Staged { keys: keys.clone(), binding: binding.clone() });
                store.note_expiry(enactment);
                opened.push(enactment);
            }
            Ok(())
        })?;
        if let Some((parameter, value)) = binding {
            agent.announce(*part, parameter, value, keys[0].1.clone());
        }
        agent.change(*part, &mut |store, now| {
            opened
                .iter()
                .map(|enactment| send_what_is_ready(store, Some(*enactment), now))
                .fold(Ok(()), Result::and)
        })
    }
}

/// The casts that have an enactment with this first key, or else those that could open one.
fn casts(store: &RoleStore, keys: &Keys, with: Option<&Peer>) -> Result<Vec<Arc<Cast>>, Failure> {
    let is_wanted = |instance: &&Arc<Instance>| with.is_none_or(|player| instance.cast.has(player));
    let mut firsts: Vec<_> =
        store.with_key(&keys[0].1).into_iter().map(|(_, first)| first).filter(is_wanted).collect();
    if let [first, _, ..] = firsts[..]
        && firsts.iter().any(|it| it.schema().sender != Some(store.role))
    {
        return Err(refusal(format!(
            "several casts have an enactment like that of {first}; choose one with `.with(player)`"
        )));
    }
    if firsts.is_empty() {
        firsts.extend(store.opening_forms().filter(is_wanted));
    }
    if firsts.is_empty() {
        return Err(refusal(format!(
            "`{}` has no open enactment with that key, and no cast to open one with",
            store.schema.name
        )));
    }
    Ok(firsts.into_iter().map(|instance| instance.cast.clone()).collect())
}

fn known<'a>(
    store: &'a RoleStore,
    cast: &Cast,
    keys: &Keys,
    parameter: usize,
) -> Option<&'a Value> {
    store.history.knowledge(cast, |key| lookup(keys, key), &[]).of(parameter).or_else(|| {
        let enactment = store.enactments.find(cast, |key| lookup(keys, key))?;
        staged(&store.enactments.all[enactment].staged, parameter, |key| lookup(keys, key))
    })
}

/// A parameter's value, set under these keys or in a parent.
fn staged<'a, 'v>(
    all: &'a [Staged],
    parameter: usize,
    keys: impl Fn(usize) -> Option<&'v Value>,
) -> Option<&'a Value> {
    let applies = |it: &&Staged| it.keys.iter().all(|(key, value)| keys(*key) == Some(value));
    all.iter()
        .filter(applies)
        .find_map(|it| it.binding.as_ref().filter(|(it, _)| *it == parameter))
        .map(|(_, value)| value)
}

/// Sends each message that has just been enabled and binds nothing, and each enabled message of
/// the `open` enactment whose `out`s have all been set.
pub(super) fn send_what_is_ready(
    store: &mut RoleStore,
    open: Option<usize>,
    now: Duration,
) -> Result<(), Failure> {
    let mut looked_at = 0;
    loop {
        if let Some(happening) = store.happenings.get(looked_at) {
            looked_at += 1;
            if let Happening::Enabled(form) = happening
                && form.schema().outs().next().is_none()
                && store.is_enabled(form)
            {
                roles::send(store, Instance::clone(form), now)?;
            }
            continue;
        }
        // Sending never opens an enactment here, so a freed one's number is not given to another.
        let Some(enactment) = open.filter(|it| store.enactments.all.contains(*it)) else {
            return Ok(());
        };
        let Some(draft) = next_ready(store, enactment, now) else { return Ok(()) };
        let is_used = |it: &Staged| {
            let is_own = it.keys.len() == draft.keys().count()
                && it.keys.iter().all(|(key, value)| draft.key(*key) == Some(value));
            is_own
                && it
                    .binding
                    .as_ref()
                    .is_none_or(|(parameter, _)| draft.schema().carries(*parameter))
        };
        let used: Vec<_> =
            store.enactments.all[enactment].staged.extract_if(.., |it| is_used(it)).collect();
        roles::send(store, draft, now)
            .inspect_err(|_| store.enactments.all[enactment].staged.extend(used))?;
    }
}

fn next_ready(store: &RoleStore, enactment: usize, now: Duration) -> Option<Instance> {
    let enactment = &store.enactments.all[enactment];
    let fill = |form: &Instance, keys: &Keys| {
        let mut draft = form.clone();
        for (at, field) in form.schema().fields.iter().enumerate().filter(|(_, field)| field.out) {
            let own_key = |key| {
                form.key(key).or_else(|| lookup(keys, key).filter(|_| form.schema().has_key(key)))
            };
            draft.set(
                at,
                own_key(field.parameter)
                    .or_else(|| staged(&enactment.staged, field.parameter, own_key))?
                    .clone(),
            );
        }
        store.check_emission(&draft, now).ok().map(|()| draft)
    };
    enactment.staged.iter().find_map(|Staged { keys, .. }| {
        let forms = |(at, _)| store.forms_of(at, Some(&enactment.cast), |key| lookup(keys, key));
        store.schema.sent_by(store.role).flat_map(forms).find_map(|form| fill(form, keys))
    })
}

impl std::fmt::Debug for Variables<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Variables")
            .field("protocol", &self.part.schema.name)
            .finish_non_exhaustive()
    }
}

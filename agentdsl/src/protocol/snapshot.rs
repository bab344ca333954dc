//! A role's open enactments: what is bound, what it may send, and what it waits for.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;

use super::instance::{Instance, Value};
use super::roles::Roles;
use super::schema::MessageSchema;
use super::store::RoleStore;
use crate::runtime::program::Program;
use crate::show::shown;

/// One set of key values, so a child enactment is listed apart from its parent.
#[derive(Serialize)]
pub(crate) struct Enactment {
    protocol: &'static str,
    role: &'static str,
    space: String,
    /// Each other role, and who plays it.
    players: Vec<(&'static str, String)>,
    parameters: Vec<Parameter>,
    enabled: Vec<&'static str>,
    /// Each message, and who would send it.
    awaited: Vec<(&'static str, String)>,
}

#[derive(Serialize)]
struct Parameter {
    name: &'static str,
    key: bool,
    value: Option<String>,
}

impl<A: Program> Roles<A> {
    pub(crate) fn enactments(&self) -> impl Iterator<Item = Enactment> {
        self.stores().flat_map(|store| {
            let mut listed = HashSet::new();
            let instances = store.enactments.all.iter().flat_map(|(_, it)| &it.instances);
            instances
                .filter(|it| store.history.twin(it).is_some())
                .filter(move |it| {
                    let mut keys = Vec::from_iter(it.schema().keys());
                    keys.sort_unstable();
                    listed.insert(it.fingerprint(&keys))
                })
                .map(|it| describe(store, it))
        })
    }
}

/// The enactment that the keys of `instance` name.
fn describe(store: &RoleStore, instance: &Instance) -> Enactment {
    let (schema, cast, own) = (store.schema, &instance.cast, instance.schema());
    let mut known = store.history.knowledge(cast, |key| instance.key(key), &[]);
    // What a child has bound is listed with the child.
    known
        .0
        .retain(|it| it.schema().encloses(own) || !it.schema().keys().any(|key| own.has_key(key)));
    let is_known = |parameter: usize| known.of(parameter).is_some();
    let player = |role: usize| cast.players[role].port.peer().to_string();

    let belongs = |message: &MessageSchema| {
        own.encloses(message)
            && message.keys().all(|key| own.has_key(key) || message.outs().any(|it| it == key))
    };
    let messages = || schema.messages.iter().enumerate().filter(|(_, it)| belongs(it));
    let others_bind = |parameter: usize| {
        let mut theirs = schema.messages.iter().filter(|it| it.sender != Some(store.role));
        theirs.any(|message| message.outs().any(|it| it == parameter))
    };
    let enabled = messages().filter(|(_, it)| !it.opens()).filter(|(at, _)| {
        store.forms_of(*at, Some(cast), |key| instance.key(key)).next().is_some()
    });
    let awaited = messages()
        .filter(|(_, it)| it.recipients.contains(&store.role) && it.sender != Some(store.role))
        .filter(|(at, _)| known.0.iter().all(|seen| seen.message != *at))
        .filter(|(_, it)| !it.unknowns().any(is_known))
        .filter(|(_, it)| it.ins().all(|needed| is_known(needed) || others_bind(needed)))
        .map(|(_, it)| (it.name, it.sender.map_or_else(|| "outside".into(), player)));

    let print =
        |at: usize, value: &Value| shown(&fmt::from_fn(|f| (cast.space.print_key)(at)(value, f)));
    let is_visible =
        |at: usize| messages().any(|(_, it)| it.involves(store.role) && it.carries(at));
    let parameters = (0..schema.parameters.len()).filter(|at| is_known(*at) || is_visible(*at));
    let parameters = parameters.map(|at| Parameter {
        name: schema.parameters[at].name,
        key: own.has_key(at),
        value: known.of(at).map(|value| print(at, value)),
    });
    let others = (0..schema.roles.len()).filter(|role| *role != store.role);
    Enactment {
        protocol: schema.name,
        role: schema.roles[store.role].name,
        space: cast.space.name.clone(),
        players: others.map(|role| (schema.roles[role].name, player(role))).collect(),
        parameters: parameters.collect(),
        enabled: enabled.map(|(_, it)| it.name).collect(),
        awaited: awaited.collect(),
    }
}

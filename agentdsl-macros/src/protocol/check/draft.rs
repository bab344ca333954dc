//! Checks one protocol: its declarations, its own messages, and the rules for the whole.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use syn::{Attribute, Type};

use super::Library;
use crate::diagnostics::{Errors, did_you_mean};
use crate::protocol::model::{Adornment, Exposure, ParameterId, RoleId, Slot};
use crate::protocol::syntax::tree::{self, Name, Statement};

/// The most roles, parameters and messages of a protocol, each, once its references are flattened.
pub(super) const MAX_PARTS: usize = 1000;

/// A flat protocol whose parts have yet to get their unique names.
pub(super) struct Draft<'a> {
    pub(super) syntax: &'a tree::Protocol,
    pub(super) roles: Vec<Role<'a>>,
    pub(super) parameters: Vec<Parameter<'a>>,
    pub(super) messages: Vec<Message<'a>>,
    /// The title of this protocol, then of each one inlined in it, once for each time that it is.
    pub(super) scopes: Vec<&'a str>,
    pub(super) broken: bool,
    /// Some messages or their parameters are missing, so nothing follows from their absence.
    pub(super) partial: bool,
}

pub(super) struct Role<'a> {
    pub(super) docs: &'a [Attribute],
    pub(super) name: &'a Name,
    pub(super) min: u32,
    pub(super) max: Option<u32>,
}

#[derive(Clone)]
pub(super) struct Parameter<'a> {
    pub(super) docs: &'a [Attribute],
    pub(super) name: &'a Name,
    /// The index in [`Draft::scopes`] of the protocol that declares it.
    pub(super) scope: usize,
    pub(super) exposure: Exposure,
    pub(super) key: bool,
    pub(super) ty: Option<Type>,
}

pub(super) struct Message<'a> {
    pub(super) syntax: &'a tree::Message,
    /// The index in [`Draft::scopes`] of the protocol that declares it.
    pub(super) scope: usize,
    pub(super) sender: RoleId,
    pub(super) recipients: Vec<RoleId>,
    pub(super) slots: Vec<Slot>,
}

impl<'a> Draft<'a> {
    pub(super) fn new(
        syntax: &'a tree::Protocol,
        library: &Library<'a>,
        errors: &mut Errors,
    ) -> Self {
        let draft = Self {
            syntax,
            roles: Vec::new(),
            parameters: Vec::new(),
            messages: Vec::new(),
            scopes: vec![&syntax.title.text],
            broken: syntax.broken,
            partial: syntax.lost_declarations || syntax.lost_statements,
        };
        let mut checker = Checker {
            draft,
            roles: BTreeMap::new(),
            parameters: BTreeMap::new(),
            undeclared: BTreeSet::new(),
            passed: BTreeSet::new(),
            keys_are_known: !syntax.lost_declarations,
            errors,
        };
        checker.check(library);
        checker.draft
    }

    /// What the protocol has too many of, if anything.
    pub(super) fn excess(&self) -> Option<&'static str> {
        let Self { roles, parameters, messages, scopes, .. } = self;
        let counts = [
            (roles.len(), "roles"),
            (messages.len(), "messages"),
            (parameters.len(), "parameters"),
            (scopes.len() - 1, "references"),
        ];
        counts.into_iter().find(|&(count, _)| count > MAX_PARTS).map(|(_, parts)| parts)
    }

    /// Whether some message has `parameter` with this adornment.
    pub(super) fn uses(&self, parameter: ParameterId, adornment: Adornment) -> bool {
        let mut slots = self.messages.iter().flat_map(|message| &message.slots);
        slots.any(|slot| slot.parameter == parameter && slot.adornment == adornment)
    }
}

pub(super) struct Checker<'a, 'e> {
    pub(super) draft: Draft<'a>,
    roles: BTreeMap<&'a str, RoleId>,
    parameters: BTreeMap<&'a str, ParameterId>,
    /// The parameters that were used without being declared.
    undeclared: BTreeSet<ParameterId>,
    /// The parameters that were passed to a reference.
    pub(super) passed: BTreeSet<ParameterId>,
    /// Whether it makes sense to complain that a message has no key.
    keys_are_known: bool,
    pub(super) errors: &'e mut Errors,
}

impl<'a> Checker<'a, '_> {
    fn check(&mut self, library: &Library<'a>) {
        let syntax = self.draft.syntax;
        self.declare_generics();
        self.declare_roles();
        self.declare_parameters();
        for statement in &syntax.statements {
            if self.draft.excess().is_some() {
                break;
            }
            match statement {
                Statement::Message(message) => self.message(message),
                Statement::Reference(reference) => self.reference(reference, library),
            }
        }
        match self.draft.excess() {
            // Parts were lost to another mistake, such as a referenced protocol being too large.
            _ if self.draft.partial && self.draft.broken => {}
            Some(parts) => {
                let title = &syntax.title.text;
                let problem = format!("protocol `{title}` has more than {MAX_PARTS} {parts}");
                let help = "split it into separate protocols; what references bring in counts too";
                self.error(&syntax.title, problem, help);
                self.draft.partial = true;
            }
            None => self.outputs_are_bound(),
        }
    }

    pub(super) fn error(&mut self, on: &Name, problem: impl Display, help: impl Display) {
        self.errors.push(on.place.error(problem, help));
        self.draft.broken = true;
    }

    fn declare_generics(&mut self) {
        let mut seen = BTreeSet::new();
        for generic in self.draft.syntax.generics.iter().filter(|&it| !seen.insert(it)) {
            let problem = format!("type parameter `{generic}` is declared twice");
            self.errors.at(generic.span(), problem, "remove or rename one of the two");
            self.draft.broken = true;
        }
    }

    fn declare_roles(&mut self) {
        for tree::Role { docs, name, min, max } in &self.draft.syntax.roles {
            if self.roles.contains_key(name.text.as_str()) {
                let help = format!("for several players of one role, write `{}[1..]`", name.text);
                self.error(name, format!("role `{}` is declared twice", name.text), help);
            } else {
                self.add_role(Role { docs, name, min: *min, max: *max });
            }
        }
    }

    fn declare_parameters(&mut self) {
        let syntax = self.draft.syntax;
        let is_public = |exposure| exposure != Exposure::Private;
        for &tree::Parameter { ref docs, ref name, exposure, key, ref ty } in &syntax.parameters {
            let Some(&earlier) = self.parameters.get(name.text.as_str()) else {
                let ty = ty.clone();
                self.add_parameter(Parameter { docs, name, scope: 0, exposure, key, ty });
                continue;
            };
            // BSPL lets `private` repeat a public name. That is harmless if it says nothing new.
            let earlier = &self.draft.parameters[earlier];
            let adds_nothing =
                (earlier.key || !key) && (ty.is_none() || name.place.in_file.is_some());
            if !(is_public(earlier.exposure) && !is_public(exposure) && adds_nothing) {
                let problem = format!("parameter `{}` is declared twice", name.text);
                self.error(name, problem, "remove or rename one of the two");
            }
        }
        let has_key = syntax.parameters.iter().any(|it| it.key && is_public(it.exposure));
        if self.keys_are_known && !has_key {
            self.error(
                &syntax.title,
                format!("protocol `{}` has no key", syntax.title.text),
                "mark the parameter that tells enactments apart, as in `parameters out id key`",
            );
            self.keys_are_known = false;
        }
    }

    fn add_role(&mut self, role: Role<'a>) -> RoleId {
        self.roles.insert(&role.name.text, self.draft.roles.len());
        self.draft.roles.push(role);
        self.draft.roles.len() - 1
    }

    fn add_parameter(&mut self, parameter: Parameter<'a>) -> ParameterId {
        self.parameters.insert(&parameter.name.text, self.draft.parameters.len());
        self.draft.parameters.push(parameter);
        self.draft.parameters.len() - 1
    }

    pub(super) fn is_only_a_parameter(&self, name: &Name) -> bool {
        let name = name.text.as_str();
        self.parameters.contains_key(name) && !self.roles.contains_key(name)
    }

    /// An unknown role is reported and then declared, so that its other uses pass.
    pub(super) fn role(&mut self, name: &'a Name) -> RoleId {
        if let Some(&role) = self.roles.get(name.text.as_str()) {
            return role;
        }
        let declared = self.draft.syntax.roles.iter().map(|role| &role.name.text);
        self.report_unknown("role", name, declared, "add it to `roles`");
        self.add_role(Role { docs: &[], name, min: 1, max: Some(1) })
    }

    /// An unknown parameter is reported and then declared, so that its other uses pass.
    pub(super) fn parameter(&mut self, name: &'a Name) -> ParameterId {
        if let Some(&parameter) = self.parameters.get(name.text.as_str()) {
            return parameter;
        }
        let declared = self.draft.syntax.parameters.iter().map(|it| &it.name.text);
        self.report_unknown("parameter", name, declared, "add it to `parameters` or `private`");
        self.draft.partial = true;
        self.undeclared.insert(self.draft.parameters.len());
        let exposure = Exposure::Private;
        self.add_parameter(Parameter { docs: &[], name, scope: 0, exposure, key: false, ty: None })
    }

    fn report_unknown(
        &mut self,
        kind: &str,
        name: &Name,
        declared: impl Iterator<Item = &'a String>,
        otherwise: &str,
    ) {
        let tree::Protocol { title, lost_declarations, .. } = self.draft.syntax;
        if !lost_declarations && self.draft.excess().is_none() {
            let problem = format!("protocol `{}` has no {kind} `{}`", title.text, name.text);
            self.error(name, problem, did_you_mean(&name.text, declared, otherwise));
        }
    }

    fn message(&mut self, syntax: &'a tree::Message) {
        let message = &syntax.name.text;
        let sender = self.role(&syntax.sender);
        let mut recipients = Vec::new();
        for name in &syntax.recipients {
            let role = self.role(name);
            if recipients.contains(&role) {
                let problem = format!("`{message}` is sent to `{}` twice", name.text);
                self.error(name, problem, "remove one of the two");
            } else {
                recipients.push(role);
            }
        }

        let mut slots = Vec::new();
        let mut seen = BTreeSet::new();
        let mut may_have_key = !self.keys_are_known;
        for &tree::Slot { ref name, adornment, key } in &syntax.slots {
            let parameter = self.parameter(name);
            if !seen.insert(parameter) {
                let problem = format!("`{message}` has `{}` twice", name.text);
                self.error(name, problem, "remove one of the two");
                self.draft.partial = true;
                continue;
            }
            let key = key || self.draft.parameters[parameter].key;
            may_have_key |= key || self.undeclared.contains(&parameter);
            self.check_use(name, parameter, adornment, key, message);
            let key = key && adornment != Adornment::Nil;
            slots.push(Slot { parameter, adornment, key, wire_name: name.text.clone() });
        }
        if !may_have_key {
            let key = self.draft.parameters.iter().find(|parameter| parameter.key);
            let key = key.map_or("id", |parameter| &parameter.name.text);
            let help = format!("add one, such as `in {key}`, to say which enactment it belongs to");
            self.error(&syntax.name, format!("message `{message}` has no key"), help);
        }
        self.draft.messages.push(Message { syntax, scope: 0, sender, recipients, slots });
    }

    /// Checks that `user`, a message or a referenced protocol, may use a parameter in this way.
    pub(super) fn check_use(
        &mut self,
        name: &Name,
        parameter: ParameterId,
        adornment: Adornment,
        key: bool,
        user: &str,
    ) {
        let text = &name.text;
        match adornment {
            Adornment::Nil if key => self.error(
                name,
                format!("`{text}` is a key, so it cannot be `nil` in `{user}`"),
                "a key identifies a message, so it is `in` or `out`; use `nil` on other parameters",
            ),
            Adornment::Out if self.draft.parameters[parameter].exposure == Exposure::In => self
                .error(
                    name,
                    format!("`{user}` binds `{text}`, which is an input of the protocol"),
                    format!("use it as `in {text}`, or declare it `out {text}` in `parameters`"),
                ),
            _ => {}
        }
    }

    /// Whether a referenced protocol binds what it is passed is left to the verifier.
    fn outputs_are_bound(&mut self) {
        let slots = self.draft.messages.iter().flat_map(|message| &message.slots);
        let bound: BTreeSet<_> =
            slots.filter(|it| it.adornment == Adornment::Out).map(|it| it.parameter).collect();
        for parameter in (0..self.draft.parameters.len()).filter(|it| !bound.contains(it)) {
            let Parameter { name, exposure, .. } = self.draft.parameters[parameter];
            if exposure == Exposure::Out && !self.passed.contains(&parameter) {
                let text = &name.text;
                self.error(
                    name,
                    format!("no message binds `{text}`, so no enactment could be complete"),
                    format!("add `out {text}` to a message, or declare it `in` or `opt`"),
                );
            }
        }
    }
}

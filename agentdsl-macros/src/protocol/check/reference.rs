//! Replaces a reference by the messages of the protocol that it names.

use super::Library;
use super::draft::{Checker, Draft, Message, Parameter};
use super::types::{self, Substitution};
use crate::protocol::model::{Adornment, Exposure, ParameterId, RoleId, Slot};
use crate::protocol::syntax::tree::{Argument, Reference};

/// What a parameter of the referenced protocol stands for here.
#[derive(Clone, Copy)]
struct Binding {
    parameter: ParameterId,
    /// The referring protocol makes it a key.
    key: bool,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn reference(&mut self, reference: &'a Reference, library: &Library<'a>) {
        match library.resolve(&reference.title) {
            Ok(inner) if self.inline(reference, inner).is_some() => {
                self.draft.broken |= inner.broken;
                self.draft.partial |= inner.partial;
                return;
            }
            Err(Some(error)) => self.errors.push(error),
            Ok(_) | Err(None) => {}
        }
        self.draft.broken = true;
        self.draft.partial = true;
    }

    /// Gives `None` if the arguments cannot be matched up, in which case nothing is inlined.
    fn inline(&mut self, reference: &'a Reference, inner: &Draft<'a>) -> Option<()> {
        let (role_arguments, arguments) = self.split_arguments(reference, inner)?;
        let roles = self.pass_roles(role_arguments, inner)?;
        let mut bindings = self.pass_parameters(arguments, inner)?;
        let substitution = self.pass_types(reference, arguments, &bindings, inner);

        let first_scope = self.draft.scopes.len();
        self.draft.scopes.extend(&inner.scopes);
        for private in &inner.parameters[bindings.len()..] {
            bindings.push(Binding { parameter: self.draft.parameters.len(), key: false });
            self.draft.parameters.push(Parameter {
                scope: first_scope + private.scope,
                ty: private.ty.as_ref().and_then(|ty| substitution.apply(ty)),
                ..private.clone()
            });
        }
        for message in &inner.messages {
            self.draft.messages.push(translate(message, first_scope, &roles, &bindings));
        }
        Some(())
    }

    /// The arguments that stand for roles, and those that stand for parameters.
    fn split_arguments(
        &mut self,
        reference: &'a Reference,
        inner: &Draft<'a>,
    ) -> Option<(&'a [Argument], &'a [Argument])> {
        let public = inner.parameters.iter().take_while(|it| it.exposure != Exposure::Private);
        let expected: Vec<&str> = (inner.roles.iter().map(|role| role.name))
            .chain(public.map(|parameter| parameter.name))
            .map(|name| name.text.as_str())
            .collect();
        let (title, given) = (&reference.title.text, reference.arguments.len());
        // Stay silent where the fault lies with the referenced protocol, which has its own error.
        let in_doubt =
            inner.syntax.lost_declarations || inner.roles.len() != inner.syntax.roles.len();
        if in_doubt || inner.excess().is_some() || (inner.broken && given != expected.len()) {
            return None;
        }
        if given != expected.len() {
            self.error(
                &reference.title,
                format!("`{title}` takes {} arguments, not {given}", expected.len()),
                format!("pass its roles, then its parameters: `{title}({})`", expected.join(", ")),
            );
            return None;
        }
        Some(reference.arguments.split_at(inner.roles.len()))
    }

    fn pass_roles(&mut self, arguments: &'a [Argument], inner: &Draft<'a>) -> Option<Vec<RoleId>> {
        let mut roles = Vec::new();
        for (Argument { name, adornment, key }, role) in arguments.iter().zip(&inner.roles) {
            if adornment.is_some() || *key || self.is_only_a_parameter(name) {
                self.error(
                    name,
                    format!(
                        "`{}` stands for role `{}`, not a parameter",
                        name.text, role.name.text
                    ),
                    "pass the roles first, with no `in`, `out` or `key`, and then the parameters",
                );
                return None;
            }
            roles.push(self.role(name));
        }
        Some(roles)
    }

    fn pass_parameters(
        &mut self,
        arguments: &'a [Argument],
        inner: &Draft<'a>,
    ) -> Option<Vec<Binding>> {
        let title = &inner.syntax.title.text;
        let mut bindings: Vec<Binding> = Vec::new();
        for (position, Argument { name, adornment, key }) in arguments.iter().enumerate() {
            let parameter = self.parameter(name);
            if bindings.iter().any(|earlier| earlier.parameter == parameter) {
                let problem = format!("`{}` is passed to `{title}` twice", name.text);
                self.error(name, problem, "pass a different parameter in each place");
                return None;
            }
            let key = *key || self.draft.parameters[parameter].key;
            bindings.push(Binding { parameter, key });
            self.passed.insert(parameter);

            let declared = &inner.parameters[position];
            if let (Some(written), Some(wanted)) =
                (adornment.and_then(direction), direction(declared.exposure))
                && written != wanted
            {
                self.error(
                    name,
                    format!(
                        "`{written} {}` is passed where `{title}` declares `{wanted} {}`",
                        name.text, declared.name.text,
                    ),
                    format!("arguments go by position; check their order, or write `{wanted}`"),
                );
                continue;
            }
            for adornment in [Adornment::Out, Adornment::Nil] {
                if !inner.broken && inner.uses(position, adornment) {
                    self.check_use(name, parameter, adornment, key, title);
                }
            }
        }
        Some(bindings)
    }

    /// Gives untyped arguments their types, and says what the type parameters stand for.
    fn pass_types(
        &mut self,
        reference: &Reference,
        arguments: &[Argument],
        bindings: &[Binding],
        inner: &Draft<'a>,
    ) -> Substitution {
        let pairs = bindings.iter().zip(&inner.parameters).filter_map(|(binding, declared)| {
            Some((declared.ty.as_ref()?, self.draft.parameters[binding.parameter].ty.as_ref()))
        });
        let passed: Vec<_> = pairs.collect();
        let declared = inner.parameters.iter().filter_map(|parameter| parameter.ty.as_ref());
        let substitution = Substitution::new(&inner.syntax.generics, reference, &passed, declared);
        let substitution = substitution.unwrap_or_else(|error| {
            self.errors.push(error);
            self.draft.broken = true;
            Substitution::Unknown
        });

        for ((argument, binding), declared) in arguments.iter().zip(bindings).zip(&inner.parameters)
        {
            let Some(wanted) = declared.ty.as_ref().and_then(|ty| substitution.apply(ty)) else {
                continue;
            };
            let given = self.draft.parameters[binding.parameter].ty.get_or_insert(wanted.clone());
            let (given, wanted) = (types::spell(given), types::spell(&wanted));
            if given != wanted {
                self.error(
                    &argument.name,
                    format!(
                        "`{}` is a `{given}`, but `{}` takes a `{wanted}` as its `{}`",
                        argument.name.text, reference.title.text, declared.name.text,
                    ),
                    "give both the same type, spelt in the same way, or leave one of them untyped",
                );
            }
        }
        substitution
    }
}

/// The keyword of an adornment that says which way a value flows.
fn direction(exposure: Exposure) -> Option<&'static str> {
    match exposure {
        Exposure::In => Some("in"),
        Exposure::Out => Some("out"),
        Exposure::Nil | Exposure::Any | Exposure::Opt | Exposure::Private => None,
    }
}

/// A message of the referenced protocol, in the terms of the referring one.
fn translate<'a>(
    message: &Message<'a>,
    first_scope: usize,
    roles: &[RoleId],
    bindings: &[Binding],
) -> Message<'a> {
    // One role may be passed for two.
    let mut recipients = Vec::new();
    for role in message.recipients.iter().map(|&role| roles[role]) {
        if !recipients.contains(&role) {
            recipients.push(role);
        }
    }
    let slots = message.slots.iter().map(|slot| {
        let Binding { parameter, key } = bindings[slot.parameter];
        let key = slot.key || (key && slot.adornment != Adornment::Nil);
        Slot { parameter, key, ..slot.clone() }
    });
    Message {
        syntax: message.syntax,
        scope: first_scope + message.scope,
        sender: roles[message.sender],
        recipients,
        slots: slots.collect(),
    }
}

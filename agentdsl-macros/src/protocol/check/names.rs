//! Gives every part of a protocol its names, for the wire and for Rust, which completes the model.
//!
//! On the wire, a message that repeats a name of its protocol is `name2`, then `name3`. A protocol
//! that is inlined again is likewise `Sub2`, then `Sub3`.
//!
//! In Rust, a part keeps its own name if it can. Otherwise, in this order:
//!
//! 1. A message or parameter that a reference brought in, and whose name something else has too, is
//!    prefixed with its protocol: `PayAccept`, `pay_token`.
//! 2. A role named `Protocol` or `Input` gains the suffix `Role`. A message with such a name, or
//!    with a role's, gains `Message`.
//! 3. Names that still collide, such as `orderID` and `order-id`, are numbered in order from the
//!    second: `OrderId2`, `order_id_2`. Roles come before messages.

use std::collections::BTreeMap;

use proc_macro2::Ident;

use super::Checked;
use super::draft::Draft;
use super::idents::{camel, ident, number_repeats, snake};
use crate::protocol::model::{Message, Parameter, Protocol, Role};

/// The types that the generated module has besides roles and messages. Its modules cannot collide
/// with those, being in lower case.
const RESERVED: [&str; 2] = ["Protocol", "Input"];

pub(super) fn finish(draft: Draft<'_>, module: Ident) -> Checked {
    let scopes = number_repeats(draft.scopes.iter().map(|&title| title.to_owned()).collect(), "");
    let wire_names = wire_names(&draft);
    let mut type_names = type_names(&draft, &scopes, &wire_names).into_iter();

    let roles = draft.roles.iter().zip(&mut type_names).map(|(role, type_name)| Role {
        docs: role.docs.to_vec(),
        name: role.name.text.clone(),
        ident: ident(&type_name, role.name.place.span),
        min: role.min,
        max: role.max,
    });
    let roles = roles.collect();
    let parameters = parameters(&draft, &scopes);
    let message_places = draft.messages.iter().map(|it| it.syntax.name.place.clone()).collect();
    let messages = draft.messages.into_iter().zip(wire_names).zip(type_names);
    let messages = messages.map(|((message, wire_name), type_name)| Message {
        docs: message.syntax.docs.clone(),
        name: message.syntax.name.text.clone(),
        ident: ident(&type_name, message.syntax.name.place.span),
        schema: format!("{}/{wire_name}", scopes[message.scope]),
        sender: message.sender,
        recipients: message.recipients,
        slots: message.slots,
    });

    let syntax = draft.syntax;
    let protocol = Protocol {
        safe: !syntax.header.allowed.not_safe,
        docs: syntax.header.docs.clone(),
        vis: syntax.header.vis.clone(),
        title: syntax.title.text.clone(),
        module,
        generics: syntax.generics.clone(),
        roles,
        parameters,
        messages: messages.collect(),
        broken: draft.broken,
    };
    let (allowed, place) = (syntax.header.allowed, syntax.title.place.clone());
    Checked { protocol, allowed, place, message_places }
}

/// The name of each message, numbered apart from the others of the protocol that declares it.
fn wire_names(draft: &Draft<'_>) -> Vec<String> {
    let mut by_scope = vec![Vec::new(); draft.scopes.len()];
    for message in &draft.messages {
        by_scope[message.scope].push(message.syntax.name.text.clone());
    }
    let mut numbered: Vec<_> =
        by_scope.into_iter().map(|names| number_repeats(names, "").into_iter()).collect();
    draft.messages.iter().filter_map(|message| numbered[message.scope].next()).collect()
}

/// The Rust names of the roles, then of the messages.
fn type_names(draft: &Draft<'_>, scopes: &[String], wire_names: &[String]) -> Vec<String> {
    let roles = draft.roles.iter().map(|role| (0, role.name.text.as_str()));
    let messages =
        draft.messages.iter().zip(wire_names).map(|(it, name)| (it.scope, name.as_str()));
    let mut names = qualify(&roles.chain(messages).collect::<Vec<_>>(), scopes, camel);

    let (roles, messages) = names.split_at_mut(draft.roles.len());
    for name in messages {
        if RESERVED.contains(&name.as_str()) || roles.contains(name) {
            name.push_str("Message");
        }
    }
    for name in roles.iter_mut().filter(|name| RESERVED.contains(&name.as_str())) {
        name.push_str("Role");
    }
    number_repeats(names, "")
}

fn parameters(draft: &Draft<'_>, scopes: &[String]) -> Vec<Parameter> {
    let names: Vec<_> =
        draft.parameters.iter().map(|it| (it.scope, it.name.text.as_str())).collect();
    let fields = number_repeats(qualify(&names, scopes, snake), "_");
    let type_names = number_repeats(qualify(&names, scopes, camel), "");
    let parameters = draft.parameters.iter().zip(fields).zip(type_names);
    let parameters = parameters.map(|((parameter, field), type_name)| Parameter {
        docs: parameter.docs.to_vec(),
        name: match parameter.scope {
            0 => parameter.name.text.clone(),
            scope => format!("{}/{}", scopes[scope], parameter.name.text),
        },
        field: ident(&field, parameter.name.place.span),
        ident: ident(&type_name, parameter.name.place.span),
        ty: parameter.ty.clone(),
        exposure: parameter.exposure,
        key: parameter.key,
    });
    parameters.collect()
}

/// Puts each name, given with its scope, in the right case. One that is inlined and not unique gets
/// its protocol's title in front.
fn qualify(names: &[(usize, &str)], scopes: &[String], case: fn(&str) -> String) -> Vec<String> {
    let plain: Vec<String> = names.iter().map(|(_, name)| case(name)).collect();
    let mut uses = BTreeMap::new();
    for name in &plain {
        *uses.entry(name).or_insert(0) += 1;
    }
    let qualified = names.iter().zip(&plain).map(|(&(scope, name), plain)| {
        if scope > 0 && uses[plain] > 1 {
            case(&format!("{} {name}", scopes[scope]))
        } else {
            plain.clone()
        }
    });
    qualified.collect()
}

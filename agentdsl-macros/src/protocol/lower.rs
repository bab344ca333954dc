//! Lays a protocol out as the runtime's tables have it.

use proc_macro2::{Ident, Span};

use super::model::{Adornment, Exposure, Message, ParameterId, Protocol, RoleId, Slot};
use crate::diagnostics::Errors;

/// The runtime indexes a message by one bit for each.
const MOST_KEYS: usize = 14;

pub(super) struct Layout {
    /// The protocol's messages, and then the one that carries its inputs, if it has any.
    pub messages: Vec<Carrier>,
    /// For each parameter, whether it is a key of any message.
    pub is_key: Vec<bool>,
    /// The first public key.
    pub key: Option<ParameterId>,
    /// For each role, why it cannot be played in the variable style.
    pub ambiguities: Vec<Option<String>>,
}

/// A message as the runtime has it.
pub(super) struct Carrier {
    pub message: Message,
    /// It stands for the inputs, which no role sends.
    pub is_input: bool,
    /// Its `in` and `out` slots, with those that are a key of any message first.
    pub fields: Vec<Slot>,
    pub links: usize,
}

pub(super) fn lower(protocol: &Protocol, errors: &mut Errors) -> Layout {
    let slots = || protocol.messages.iter().flat_map(|message| &message.slots);
    let is_key = |(at, parameter): (usize, &super::model::Parameter)| {
        parameter.key || slots().any(|slot| slot.parameter == at && slot.key)
    };
    let is_key: Vec<_> = protocol.parameters.iter().enumerate().map(is_key).collect();

    let sent = protocol.messages.iter().map(|message| (message.clone(), false));
    let mut messages = Vec::new();
    for (message, is_input) in sent.chain(inputs(protocol).map(|message| (message, true))) {
        let mut fields: Vec<_> =
            message.slots.iter().filter(|slot| slot.adornment != Adornment::Nil).cloned().collect();
        fields.sort_by_key(|slot| !is_key[slot.parameter]);
        let links = fields.iter().filter(|slot| is_key[slot.parameter]).count();
        if links > MOST_KEYS {
            let problem =
                format!("`{}` carries {links} keys, and the limit is {MOST_KEYS}", message.name);
            errors.at(
                message.ident.span(),
                problem,
                "make one key of several, with a tuple as its type",
            );
        }
        messages.push(Carrier { message, is_input, fields, links });
    }
    let key = protocol.parameters.iter().position(|parameter| parameter.key);
    let ambiguities = (0..protocol.roles.len()).map(|role| ambiguity(protocol, role)).collect();
    Layout { messages, is_key, key, ambiguities }
}

fn inputs(protocol: &Protocol) -> Option<Message> {
    let inputs =
        protocol.parameters.iter().enumerate().filter(|(_, it)| it.exposure == Exposure::In);
    let slot = |(parameter, it): (usize, &super::model::Parameter)| Slot {
        parameter,
        adornment: Adornment::Out,
        key: it.key,
        wire_name: it.name.clone(),
    };
    let slots: Vec<_> = inputs.map(slot).collect();
    (!slots.is_empty()).then(|| Message {
        docs: Vec::new(),
        name: "input".to_owned(),
        ident: Ident::new("Input", Span::call_site()),
        schema: format!("{}/input", protocol.title),
        sender: 0,
        recipients: (0..protocol.roles.len()).collect(),
        slots,
    })
}

/// Two of the role's messages that exclude each other, where setting one's `out`s sets the other's.
fn ambiguity(protocol: &Protocol, role: RoleId) -> Option<String> {
    let with = |message: &Message, adornment| {
        message
            .slots
            .iter()
            .filter(|it| it.adornment == adornment)
            .map(|it| it.parameter)
            .collect::<Vec<_>>()
    };
    let rules_out = |a: &Message, b: &Message| {
        b.slots.iter().any(|it| {
            it.adornment != Adornment::In && with(a, Adornment::In).contains(&it.parameter)
        })
    };
    let own = || protocol.messages.iter().filter(|message| message.sender == role);
    let mut pairs =
        own().flat_map(|a| own().map(move |b| (a, b))).filter(|(a, b)| a.ident != b.ident);
    let (a, b) = pairs.find(|(a, b)| {
        let (outs, others) = (with(a, Adornment::Out), with(b, Adornment::Out));
        !outs.is_empty()
            && outs.iter().all(|out| others.contains(out))
            && !rules_out(a, b)
            && !rules_out(b, a)
    })?;
    Some(crate::diagnostics::with_help(
        format!(
            "`{}` cannot be `#[auto]`: the same bindings would complete both `{}` and `{}`",
            protocol.roles[role].name, a.name, b.name
        ),
        "give each an `out` parameter of its own, or remove `#[auto]` and choose with `emit`",
    ))
}

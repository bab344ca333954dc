//! A protocol's sequence chart, as Mermaid and as a picture, and the table of its messages.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Part, Printer};
use crate::diagram::html::{code, row, table};
use crate::diagram::mermaid::label;
use crate::diagram::svg::{BOX, Heading, Picture, Shape, width};
use crate::diagram::{constant, figure};
use crate::protocol::model::{Adornment, Message, ParameterId, Protocol};

/// One message, or several alternatives.
struct Step<'a> {
    messages: Vec<&'a Message>,
    /// What all of them bind, which is why only one can be sent.
    binds: Vec<ParameterId>,
}

impl Printer<'_> {
    /// The docs for the module's page, and `Diagram`.
    pub(super) fn diagram(&self) -> (TokenStream, Part) {
        let (protocol, arguments) = (self.protocol, &self.arguments);
        let steps = steps(protocol);
        let caption =
            "Messages are ordered only by their parameters, so a run may differ from this chart.";
        let docs = figure(caption, &(picture(protocol, &steps) + &overview(protocol, &steps)));
        let constant = constant(&mermaid(protocol, &steps));
        let impls =
            quote!(impl<#arguments> __rt::Diagram for self::Protocol<#arguments> { #constant });
        (docs, Part { items: TokenStream::new(), impls })
    }
}

/// The messages as they were written, except that each waits for what binds its `in` parameters.
fn steps(protocol: &Protocol) -> Vec<Step<'_>> {
    let adorned = |message: &Message, adornment| -> Vec<ParameterId> {
        let slots = message.slots.iter().filter(|slot| slot.adornment == adornment);
        slots.map(|slot| slot.parameter).collect()
    };
    let mut left: Vec<_> = protocol.messages.iter().collect();
    let mut is_awaited = vec![false; protocol.parameters.len()];
    for message in &left {
        adorned(message, Adornment::Out).iter().for_each(|it| is_awaited[*it] = true);
    }
    let mut steps: Vec<Step<'_>> = Vec::new();
    while !left.is_empty() {
        let is_ready = |it: &&Message| !adorned(it, Adornment::In).iter().any(|it| is_awaited[*it]);
        let message = left.remove(left.iter().position(is_ready).unwrap_or(0));
        let binds = adorned(message, Adornment::Out);
        binds.iter().for_each(|it| is_awaited[*it] = false);
        match steps.last_mut() {
            // Unless the protocol is safe, two roles may both bind a parameter.
            Some(step)
                if (protocol.safe || step.messages[0].sender == message.sender)
                    && step.binds.iter().any(|it| binds.contains(it)) =>
            {
                step.binds.retain(|it| binds.contains(it));
                step.messages.push(message);
            }
            _ => steps.push(Step { messages: vec![message], binds }),
        }
    }
    steps
}

/// Each parameter as BSPL writes it, passed through `show`.
fn slots(protocol: &Protocol, message: &Message, show: fn(&str) -> String) -> String {
    let mut slots = Vec::new();
    for slot in &message.slots {
        let adornment = match slot.adornment {
            Adornment::In => "in",
            Adornment::Out => "out",
            Adornment::Nil => "nil",
        };
        let (name, key) = (&protocol.parameters[slot.parameter].name, slot.key);
        slots.push(show(&format!("{adornment} {name}{}", if key { " key" } else { "" })));
    }
    slots.join(", ")
}

fn mermaid(protocol: &Protocol, steps: &[Step<'_>]) -> String {
    let mut text = "sequenceDiagram\n".to_owned();
    for (at, role) in protocol.roles.iter().enumerate() {
        text += &format!("    participant r{at} as {}\n", label(&role.name));
    }
    for Step { messages, binds } in steps {
        let is_choice = messages.len() > 1;
        for (at, message) in messages.iter().enumerate() {
            if is_choice && at == 0 {
                text += &format!("    alt binds {}\n", label(&protocol.parameters[binds[0]].name));
            } else if is_choice {
                text += "    else\n";
            }
            let (name, slots) = (label(&message.name), slots(protocol, message, label));
            let (indent, from) = (if is_choice { "        " } else { "    " }, message.sender);
            for to in &message.recipients {
                text += &format!("{indent}r{from}-)r{to}: {name}[{slots}]\n");
            }
        }
        text += if is_choice { "    end\n" } else { "" };
    }
    text
}

/// The lifelines are evenly spaced, so that any message's name fits between two.
fn picture(protocol: &Protocol, steps: &[Step<'_>]) -> String {
    let Protocol { roles, messages, .. } = protocol;
    let names = roles.iter().map(|it| &it.name).chain(messages.iter().map(|it| &it.name));
    let gap = names.fold(160, |gap, name| gap.max(width(name) + 16));
    let (x, mut y, mut picture) = (|role| gap / 2 + role * gap, BOX + 6, Picture::default());
    let mut right = roles.len() * gap;
    for Step { messages, .. } in steps {
        let (top, frame) = (y + 10, roles.len() * gap - 2);
        y += if messages.len() > 1 { 12 } else { 0 };
        for (at, &&Message { ref name, sender, ref recipients, .. }) in messages.iter().enumerate()
        {
            y += 32;
            if at > 0 {
                picture.text((gap / 2 - 24, y - 16), "or");
            }
            let (from, leftward) = (x(sender), recipients.iter().all(|to| *to < sender));
            picture.text((if leftward { from - gap / 2 } else { from + gap / 2 }, y - 12), name);
            picture.dot((from, y));
            right = right.max(if leftward { 0 } else { from + gap });
            for &to in recipients {
                let heading = if to > sender { Heading::Right } else { Heading::Left };
                let (turn, drop) = if to == sender { ("h28v12L", 12) } else { ("", 0) };
                picture.arrow(&format!("M{from} {y}{turn}"), (x(to), y + drop), heading);
            }
            y += if recipients.contains(&sender) { 12 } else { 0 };
        }
        if messages.len() > 1 {
            y += 12;
            picture.guide(&format!("M1 {top}h{frame}V{y}H1z"));
        }
    }
    for (at, role) in roles.iter().enumerate() {
        let wide = width(&role.name);
        picture.node((x(at) - wide / 2, 1 + BOX / 2), wide, Shape::Square, &role.name);
        picture.guide(&format!("M{} {}V{}", x(at), 1 + BOX, y + 16));
    }
    picture.finish(right, y + 16)
}

fn overview(protocol: &Protocol, steps: &[Step<'_>]) -> String {
    let (role, mut rows) = (|at: &usize| code(&protocol.roles[*at].name), String::new());
    for message in steps.iter().flat_map(|step| &step.messages) {
        let to = message.recipients.iter().map(role).collect::<Vec<_>>().join(", ");
        let slots = slots(protocol, message, code);
        rows += &row(&[&code(&message.name), &role(&message.sender), &to, &slots]);
    }
    table(&["Message", "From", "To", "Parameters"], &rows)
}

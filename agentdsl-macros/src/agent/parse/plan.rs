//! `trigger if context => body`.

use proc_macro2::{Delimiter, Ident, Span, TokenTree};
use quote::quote;
use syn::Pat;

use super::all;
use crate::agent::ast::{Plan, ProtocolEvent, Trigger};
use crate::declaration::item::Item;
use crate::diagnostics::Errors;
use crate::query::Argument;
use crate::query::parse::{argument, query};
use crate::tokens::{
    At, Tokens, as_typed, find_colon, find_word, inside, is_member, is_variable, list,
    parse_pattern, parse_type, split_expressions, split_types,
};

const PROTOCOL_EVENTS: [(&str, ProtocolEvent); 6] = [
    ("enabled", ProtocolEvent::Enabled),
    ("received", ProtocolEvent::Received),
    ("bound", ProtocolEvent::Bound),
    ("ready", ProtocolEvent::Ready),
    ("failed", ProtocolEvent::Failed),
    ("completed", ProtocolEvent::Completed),
];

pub(super) fn plan(mut item: Item, source: usize, errors: &mut Errors) -> Option<Plan> {
    let atomic = item.take_flag("atomic").is_some();
    let lints = item.lints("a plan", &["atomic", "remote", "endpoint"], errors);
    item.refuse_visibility("a plan", errors);
    let span = item.head.span(0);
    let Some(body) = item.body.filter(|body| !body.is_empty()) else {
        let arrow = (0..item.head.len()).find(|at| item.head.is_punct(*at, "<-"));
        let problem = if arrow.is_some() { "expected `=>`" } else { "this plan has no body" };
        let place = item.head.span(arrow.unwrap_or(item.head.len()));
        errors.at(place, problem, "write `trigger if context => { .. }`");
        return None;
    };
    let heading = as_typed(&item.head);
    let mut head = item.head;
    let context = find_word(&head, "if").map(|at| head.split_off(at));
    let parts = context.iter().flat_map(|it| split_expressions(&it[1..])).map(as_typed).collect();
    let context = context.map(|it| query(&it[1..], it.span(0), errors)).unwrap_or_default();
    let reply = take_part(&mut head, |head, at| head.is_punct(at, "->"));
    let [from, within] =
        ["from", "in"].map(|word| take_part(&mut head, |head, at| head.is_word(at, word)));
    let trigger = trigger(&head, reply.as_deref(), errors)?;

    let has_sender = match trigger {
        Trigger::Start | Trigger::Stop => false,
        Trigger::Protocol { event, .. } => {
            matches!(event, ProtocolEvent::Received | ProtocolEvent::Bound)
        }
        _ => true,
    };
    let has_place = matches!(trigger, Trigger::Protocol { event, .. } if !matches!(event, ProtocolEvent::Enabled | ProtocolEvent::Received));
    let from = from.and_then(|from| named(&from, has_sender, errors));
    let within = within.and_then(|within| named(&within, has_place, errors));
    let doors = Vec::new();
    Some(Plan {
        lints,
        atomic,
        doors,
        span,
        heading,
        trigger,
        from,
        within,
        context,
        parts,
        body,
        source,
    })
}

/// Removes one of the parts that may follow a trigger, in any order.
fn take_part(
    head: &mut Vec<TokenTree>,
    starts: impl Fn(&Tokens, usize) -> bool,
) -> Option<Vec<TokenTree>> {
    let is_any = |at: usize| {
        let is_word =
            ["from", "in", "as"].iter().any(|word| head.is_word(at, word)) && !is_member(head, at);
        is_word || head.is_punct(at, "->")
    };
    let start = (2..head.len())
        .find(|at| is_any(*at) && starts(head, *at) && !head.is_punct(at - 1, "!"))?;
    let end = (start + 1..head.len()).find(|at| is_any(*at)).unwrap_or(head.len());
    Some(head.drain(start..end).collect())
}

fn named(part: &Tokens, allowed: bool, errors: &mut Errors) -> Option<Argument> {
    if !allowed {
        errors.on(part.stream(), format!("this trigger has no `{}`", part[0]), "remove this");
    } else if part.len() == 1 {
        errors.at(part.span(0), "expected a name after this", format!("write `{} name`", part[0]));
    }
    (allowed && part.len() > 1).then(|| argument(&part[1..]))
}

fn trigger(head: &Tokens, reply: Option<&Tokens>, errors: &mut Errors) -> Option<Trigger> {
    let event =
        PROTOCOL_EVENTS.iter().find(|(word, _)| head.is_word(1, word) && head.ident(2).is_some());
    if head.is_word(0, "on") && event.is_none() {
        return message(head, reply, errors);
    }
    if let Some(reply) = reply {
        errors.on(
            reply.stream(),
            "only a message's plan declares a result",
            "a goal's result is on its `goal` line",
        );
    }
    if let Some((_, event)) = event.filter(|_| head.is_word(0, "on")) {
        return protocol(*event, &head[2..], errors);
    }
    if head.ident(0).is_some() {
        expect_end(&head[1..], errors)?;
        return Some(if head.is_word(0, "start") { Trigger::Start } else { Trigger::Stop });
    }
    let (added, is_goal) = (head.is_punct(0, "+"), head.is_punct(1, "!"));
    let at = 1 + usize::from(is_goal);
    let Some(name) = head.ident(at).cloned() else {
        let help = match head.is_punct(at, "?") {
            true => "there are no test goals: use a goal with a result, `goal name(..) -> Type;`",
            false => "write `+belief`, `-belief`, `+!goal` or `-!goal`",
        };
        errors.at(head.span(at), "expected the name of a belief or a goal", help);
        return None;
    };
    let parentheses = head.group(at + 1, Delimiter::Parenthesis).map(inside);
    let mut rest = &head[at + 1 + usize::from(parentheses.is_some())..];
    let patterns = parentheses
        .iter()
        .flat_map(|it| split_types(it))
        .map(|it| parse_pattern(it, name.span(), errors));
    let patterns = all(patterns)?;
    let failure = rest.ident(1).filter(|_| is_goal && !added && rest.is_word(0, "as")).cloned();
    rest = &rest[if failure.is_some() { 2 } else { 0 }..];
    expect_end(rest, errors)?;
    Some(match (is_goal, added) {
        (false, _) => Trigger::Belief { added, name, patterns },
        (true, true) => Trigger::Goal { name, patterns },
        (true, false) => Trigger::Failure { name, patterns, failure },
    })
}

fn expect_end(rest: &Tokens, errors: &mut Errors) -> Option<()> {
    let Some(token) = rest.first() else { return Some(()) };
    let help = if rest.is_punct(0, ":") {
        "a context starts with `if`"
    } else {
        "write `trigger if context => body`"
    };
    errors.at(token.span(), "expected `if` or `=>` after the trigger", help);
    None
}

fn message(head: &Tokens, reply: Option<&Tokens>, errors: &mut Errors) -> Option<Trigger> {
    let colon = find_colon(head);
    let tokens = &head[1..colon.unwrap_or(head.len())];
    let pattern = parse_pattern(tokens, head.span(0), errors)?;
    let ty = match colon {
        Some(colon) => head[colon + 1..].to_vec(),
        None => type_of(&pattern).or_else(|| {
            let problem = "this pattern does not name the message's type";
            errors.on(&pattern, problem, format!("write `on {}: Type`", tokens.stream()));
            None
        })?,
    };
    let ty = parse_type(&ty, head.span(colon.unwrap_or(0)), errors)?;
    let reply = match reply {
        Some(reply) => Some(parse_type(&reply[2..], reply.span(1), errors)?),
        None => None,
    };
    Some(Trigger::Message { pattern, ty: Box::new(ty), reply: reply.map(Box::new) })
}

fn path_of(pattern: &Pat) -> Option<syn::Path> {
    match pattern {
        Pat::Struct(it) => Some(it.path.clone()),
        Pat::TupleStruct(it) => Some(it.path.clone()),
        Pat::Path(it) => Some(it.path.clone()),
        Pat::Ident(it) => match &it.subpat {
            Some((_, inner)) => path_of(inner),
            None => (!is_variable(&it.ident)).then(|| it.ident.clone().into()),
        },
        Pat::Or(it) => path_of(it.cases.first()?),
        Pat::Paren(it) => path_of(&it.pat),
        _ => None,
    }
}

/// The type that a pattern names: a struct, or the enum before a variant.
fn type_of(pattern: &Pat) -> Option<Vec<TokenTree>> {
    let syn::Path { leading_colon, segments } = path_of(pattern)?;
    let is_variant = segments
        .iter()
        .rev()
        .nth(1)
        .is_some_and(|it| it.ident.to_string().starts_with(char::is_uppercase));
    let kept = segments.iter().take(segments.len() - usize::from(is_variant));
    Some(list(quote!(#leading_colon #(#kept)::*)))
}

fn protocol(event: ProtocolEvent, tokens: &Tokens, errors: &mut Errors) -> Option<Trigger> {
    let whole = parse_pattern(tokens, Span::call_site(), errors)?;
    let path = path_of(&whole);
    let pattern = match (event, &whole, &path) {
        (
            ProtocolEvent::Received,
            Pat::Path(_) | Pat::Ident(syn::PatIdent { subpat: None, .. }),
            Some(path),
        ) => Some(syn::parse_quote!(#path { .. })),
        (ProtocolEvent::Received, Pat::Struct(_) | Pat::Ident(_), _) => Some(whole.clone()),
        (ProtocolEvent::Enabled | ProtocolEvent::Bound, Pat::TupleStruct(it), _)
            if it.elems.len() == 1 =>
        {
            it.elems.first().cloned()
        }
        (
            ProtocolEvent::Ready | ProtocolEvent::Failed | ProtocolEvent::Completed,
            Pat::Path(_) | Pat::Ident(_),
            _,
        ) => Some(syn::parse_quote!(_)),
        _ => None,
    };
    let Some((pattern, mut path)) = pattern.zip(path) else {
        let help = match event {
            ProtocolEvent::Enabled => "write `on enabled protocol::Message(form)`",
            ProtocolEvent::Received => "write `on received protocol::Message { field, .. }`",
            ProtocolEvent::Bound => "write `on bound protocol::Parameter(value)`",
            _ => "name the role alone, as in `on ready protocol::Role`",
        };
        errors.on(whole, "this is not the shape that the trigger takes", help);
        return None;
    };
    // Parameters have a module of their own, so that one may share its name with a message.
    let names_module = path.segments.iter().rev().nth(1).is_some_and(|it| it.ident != "bound");
    if event == ProtocolEvent::Bound && names_module {
        path.segments.insert(path.segments.len() - 1, Ident::new("bound", tokens.span(0)).into());
    }
    Some(Trigger::Protocol { event, path: list(path), pattern })
}

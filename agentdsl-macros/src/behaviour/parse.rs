//! The grammar of `behaviour!`, apart from trees. It resolves no names.

use proc_macro2::{Delimiter, Ident, TokenTree};
use quote::quote;

use super::ast::{Behaviour, Code, Kind, State, Template};
use super::tree;
use crate::declaration::fields;
use crate::declaration::item::{Grammar, Item};
use crate::diagnostics::{Errors, did_you_mean};
use crate::query::parse::query;
use crate::tokens::{
    At, Tokens, find_colon, find_word, inside, is_identifier, is_variable, parse_pattern,
    parse_type, split_types,
};

const KINDS: [&str; 6] = ["oneshot", "cyclic", "periodic", "after", "fsm", "tree"];

pub(crate) const GRAMMAR: Grammar = Grammar {
    braced: &[
        "oneshot", "cyclic", "periodic", "after", "fsm", "tree", "sequence", "fallback",
        "reactive", "parallel", "invert", "force", "repeat", "retry", "until", "timeout",
    ],
    others: &["receives", "start", "stop", "run", "initial", "final", "enter", "exit"],
};

pub(super) fn has_fields(item: &Item) -> bool {
    KINDS.iter().any(|kind| item.is(kind))
}

pub(super) fn behaviour(items: Vec<Item>, errors: &mut Errors) -> Option<Behaviour> {
    let mut items = items.into_iter();
    let mut behaviour = header(&items.next()?, errors)?;
    for item in items {
        behaviour.incomplete |= member(item, &mut behaviour, errors).is_none();
    }
    Some(behaviour)
}

fn header(item: &Item, errors: &mut Errors) -> Option<Behaviour> {
    let head = &item.head[..];
    let word = head.ident(0).map(ToString::to_string).unwrap_or_default();
    let argument = head.group(1, Delimiter::Parenthesis).map(inside).filter(|it| !it.is_empty());
    let mut rest = head.get(1 + usize::from(argument.is_some())..).unwrap_or_default();
    let kind = match (&*word, argument) {
        ("oneshot", None) => Kind::Oneshot,
        ("cyclic", None) => Kind::Cyclic,
        ("periodic", Some(period)) => Kind::Periodic(period),
        ("after", Some(delay)) => Kind::After(delay),
        ("fsm", None) => Kind::Fsm,
        ("tree", None) => Kind::Tree,
        _ => {
            let kinds = "the kinds are `oneshot`, `cyclic`, `periodic(duration)`, `after(duration)`, `fsm` and `tree`";
            errors.at(
                head.span(0),
                "a behaviour starts with its kind",
                did_you_mean(&word, KINDS.iter().filter(|_| !has_fields(item)), kinds),
            );
            return None;
        }
    };
    let Some(name) = rest.ident(0).filter(|name| is_identifier(name)).cloned() else {
        errors.at(
            head.span(head.len() - rest.len()),
            "expected the behaviour's name",
            format!("write `{word} Name for Agent {{ .. }}`"),
        );
        return None;
    };
    let mut fields = Vec::new();
    let braces = rest.group(rest.len() - 1, Delimiter::Brace);
    braces.into_iter().for_each(|braces| fields::parse(braces, &mut fields, errors));
    rest = &rest[1..rest.len() - usize::from(braces.is_some())];

    let (mut output, mut agent) = (None, None);
    while !rest.is_empty() {
        let end = (1..rest.len())
            .find(|at| rest.is_word(*at, "for") || rest.is_punct(*at, "->"))
            .unwrap_or(rest.len());
        if rest.is_punct(0, "->") && !matches!(kind, Kind::Tree) {
            output = Some(parse_type(&rest[2..end], rest.span(1), errors)?);
        } else if rest.is_word(0, "for") {
            agent = Some(parse_type(&rest[1..end], rest.span(0), errors)?);
        } else {
            let help = "after the name come `-> Exit` (not for a tree), `for Agent` and `{ fields }`, each optional";
            errors.at(rest.span(0), format!("unexpected `{}`", rest[0]), help);
            return None;
        }
        rest = &rest[end..];
    }
    let attributes = &item.attributes;
    let (templates, start, stop, run, states, hooks, nodes, functions) = Default::default();
    Some(Behaviour {
        attributes: quote!(#(#attributes)*),
        visibility: item.visibility.stream(),
        kind,
        name,
        output,
        agent,
        fields,
        templates,
        start,
        stop,
        run,
        states,
        hooks,
        nodes,
        functions,
        incomplete: false,
    })
}

fn member(item: Item, behaviour: &mut Behaviour, errors: &mut Errors) -> Option<()> {
    if item.is_function() {
        behaviour.functions.push(item);
        return Some(());
    }
    item.refuse_visibility("this", errors);
    let head = &item.head.clone()[..];
    let word = head.ident(0).map(ToString::to_string).unwrap_or_default();
    let slot = match (&*word, &behaviour.kind) {
        ("receives", _) => return template(&item, errors).map(|it| behaviour.templates.push(it)),
        ("start", _) => &mut behaviour.start,
        ("stop", _) => &mut behaviour.stop,
        ("enter" | "exit", Kind::Fsm) => {
            return state_hook(item, errors).map(|it| behaviour.hooks.push(it));
        }
        (_, Kind::Fsm) => return state(item, errors).map(|it| behaviour.states.push(it)),
        (_, Kind::Tree) => return tree::root(&item, &mut behaviour.nodes, errors),
        ("run", _) => &mut behaviour.run,
        _ => {
            let otherwise =
                "write `receives ..;`, `start => ..`, `run => ..`, `stop => ..` or a `fn`";
            errors.at(
                head.span(0),
                "expected a hook or a template",
                did_you_mean(&word, &GRAMMAR.others[..4], otherwise),
            );
            return None;
        }
    };
    if slot.is_some() || head.len() > 1 {
        errors.at(
            head.span(0),
            format!("a behaviour has one `{word}`, with no condition"),
            format!("write `{word} => {{ .. }}` once"),
        );
        return None;
    }
    code(item, errors).map(|code| *slot = Some(code))
}

fn code(mut item: Item, errors: &mut Errors) -> Option<Code> {
    let atomic = item.take_flag("atomic").is_some();
    let lints = item.lints("a hook or a state", &["atomic"], errors);
    let Some(body) = item.body.filter(|body| !body.is_empty()) else {
        errors.at(
            item.head.span(item.head.len()),
            "expected a body after this",
            "write `=> { .. }`",
        );
        return None;
    };
    Some(Code { lints, atomic, body })
}

fn state_hook(item: Item, errors: &mut Errors) -> Option<(Ident, Ident, Code)> {
    let [TokenTree::Ident(word), TokenTree::Ident(state)] = &item.head[..] else {
        let help = format!("write `{} State => {{ .. }}`", item.head[0]);
        errors.at(item.head.span(1), "expected a state, and nothing else", help);
        return None;
    };
    Some((word.clone(), state.clone(), code(item, errors)?))
}

fn template(item: &Item, errors: &mut Errors) -> Option<Template> {
    let (docs, head) = (item.docs("`receives`", &[], errors), &item.head[..]);
    let Some(name) = head.ident(1).filter(|name| {
        find_colon(head) == Some(2) && item.body.is_none() && is_variable(name) && *name != "_"
    }) else {
        errors.at(
            head.span(1),
            "expected a name and a type",
            "write `receives name: Type;`, or `receives name: Type if condition;`",
        );
        return None;
    };
    let end = find_word(head, "if").filter(|at| *at > 2).unwrap_or(head.len());
    let condition =
        head.get(end + 1..).map(|it| query(it, head.span(end), errors)).unwrap_or_default();
    Some(Template {
        docs,
        name: name.clone(),
        ty: parse_type(&head[3..end], head.span(2), errors)?,
        condition,
    })
}

fn state(item: Item, errors: &mut Errors) -> Option<State> {
    let head = item.head.clone();
    let marks = (0..head.len())
        .take_while(|at| head.is_word(*at, "initial") || head.is_word(*at, "final"))
        .count();
    let initial = find_word(&head[..marks], "initial").and_then(|at| head.ident(at)).cloned();
    let Some(name) =
        head.ident(marks).filter(|name| !is_variable(name) && is_identifier(name)).cloned()
    else {
        let otherwise = "write `Name -> Next | Other => { .. }`, with the name in `CamelCase`";
        let word = head.get(marks).map(ToString::to_string).unwrap_or_default();
        errors.at(
            head.span(marks),
            "expected a state",
            did_you_mean(
                &word,
                GRAMMAR.others.iter().filter(|it| ![word.as_str(), "run"].contains(it)),
                otherwise,
            ),
        );
        return None;
    };
    let parentheses = head.group(marks + 1, Delimiter::Parenthesis).map(inside);
    let rest = &head[marks + 1 + usize::from(parentheses.is_some())..];
    let data = parentheses
        .iter()
        .flat_map(|it| split_types(it))
        .map(|it| datum(it, &name, errors))
        .collect::<Option<_>>()?;
    let is_wrong = |at: &usize| {
        if at.is_multiple_of(2) { rest.ident(*at).is_none() } else { !rest.is_punct(*at, "|") }
    };
    let wrong = if rest.is_empty() || rest.is_punct(0, "->") {
        (2..rest.len()).find(is_wrong)
    } else {
        Some(0)
    };
    if let Some(wrong) = wrong {
        errors.at(
            rest.span(wrong),
            "expected the states that this one may move to",
            "write `-> Next | Other`",
        );
        return None;
    }
    let mut moves: Vec<Ident> = Vec::new();
    for name in (0..rest.len()).filter_map(|at| rest.ident(at)) {
        moves.extend((!moves.contains(name)).then(|| name.clone()));
    }
    Some(State {
        initial,
        is_final: find_word(&head[..marks], "final").is_some(),
        name,
        data,
        moves,
        code: code(item, errors)?,
    })
}

fn datum(
    tokens: &Tokens,
    state: &Ident,
    errors: &mut Errors,
) -> Option<(Vec<TokenTree>, syn::Type)> {
    let Some(colon) = find_colon(tokens) else {
        errors.at(
            tokens.first().map_or(state.span(), |it| it.span()),
            "a state's data has a name and a type",
            "write `name: Type`",
        );
        return None;
    };
    parse_pattern(&tokens[..colon], state.span(), errors)?;
    Some((tokens[..colon].to_vec(), parse_type(&tokens[colon + 1..], tokens.span(colon), errors)?))
}

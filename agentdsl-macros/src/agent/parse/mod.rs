//! The grammar of `agent!`. It resolves no names.

mod declarations;
mod marks;
mod plan;

use proc_macro2::{Delimiter, Span};
use quote::quote;
use syn::parse::Parse;

use self::marks::Marks;
use super::ast::{Agent, Subject, Trigger};
use super::library::{self, Marker};
use crate::declaration::fields;
use crate::declaration::item::{Grammar, Item};
use crate::diagnostics::{Errors, did_you_mean};
use crate::tokens::{At, after_angles, is_identifier, parse_with};

pub(crate) const GRAMMAR: Grammar = Grammar {
    braced: &["struct", "module"],
    others: &[
        "belief",
        "rule",
        "goal",
        "accepts",
        "plays",
        "knowledge",
        "prefix",
        "include",
        "on",
        "start",
        "stop",
    ],
};

/// Parses every part, so that each mistake is reported, and gives them if all are right.
fn all<T>(parts: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    parts.collect::<Vec<_>>().into_iter().collect()
}

pub(super) fn has_fields(item: &Item) -> bool {
    item.is("struct") || item.is("module")
}

pub(super) fn agent(items: Vec<Item>, errors: &mut Errors) -> Option<Agent> {
    // Nothing at all is what a false `#[cfg]` on the struct leaves.
    let place = items.first()?.head.span(0);
    let mut items = items.into_iter();
    let Some(mut agent) = items.next().filter(has_fields).and_then(|first| header(first, errors))
    else {
        if errors.count() == 0 {
            errors.at(
                place,
                "an agent starts with its struct",
                "write `struct Name { .. }` or `struct Name;` first",
            );
        }
        return None;
    };
    let (mut sources, mut libraries) = (vec![0], 0);
    for item in items {
        match library::marker(&item) {
            Some(Marker::Start { fields, .. }) => {
                fields::parse(&fields, &mut agent.fields, errors);
                libraries += 1;
                sources.push(libraries);
            }
            Some(Marker::Broken(names)) => {
                agent.broken.extend(names);
                agent.lost_plans = true;
            }
            Some(Marker::End) => _ = sources.pop(),
            None => member(item, sources.last().copied().unwrap_or(0), &mut agent, errors),
        }
    }
    Some(agent)
}

pub(super) fn header(mut item: Item, errors: &mut Errors) -> Option<Agent> {
    let preemptive = item.take_flag("preemptive").is_some();
    let head = &item.head[..];
    let Some(name) = head.ident(1).filter(|name| is_identifier(name)).cloned() else {
        errors.at(head.span(1), "expected a name", "write `struct Name { .. }`");
        return None;
    };
    let braces = head.group(head.len() - 1, Delimiter::Brace);
    let between = &head[2..head.len() - usize::from(braces.is_some())];
    let (parameters, rest) =
        between.split_at(if between.is_punct(0, "<") { after_angles(between, 0) } else { 0 });
    let mut generics = syn::Generics::default();
    if !parameters.is_empty() {
        generics = parse_with(syn::Generics::parse, parameters, ("generics", name.span()), errors)?;
    }
    if rest.is_word(0, "where") {
        generics.where_clause =
            parse_with(syn::WhereClause::parse, rest, ("bounds", name.span()), errors);
    } else if !rest.is_empty() {
        errors.at(rest.span(0), "expected the agent's fields", "write them by name, in `{ .. }`");
    }
    let mut fields = Vec::new();
    braces.into_iter().for_each(|braces| fields::parse(braces, &mut fields, errors));
    let (attributes, visibility) = (&item.attributes, item.visibility.stream());
    let (beliefs, clauses, goals, plans, accepts, roles, functions, broken) = Default::default();
    let attributes = quote!(#(#attributes)*);
    Some(Agent {
        attributes,
        visibility,
        name,
        generics,
        preemptive,
        fields,
        beliefs,
        clauses,
        goals,
        plans,
        accepts,
        roles,
        exposures: Vec::new(),
        functions,
        knowledge: Vec::new(),
        broken,
        lost_plans: false,
    })
}

pub(super) fn member(mut item: Item, source: usize, agent: &mut Agent, errors: &mut Errors) {
    let word = item.head.ident(0).map(ToString::to_string).unwrap_or_default();
    let name = item.head.ident(1).map(crate::tokens::text);
    let marks = Marks::take(&mut item, errors);
    let mut expose =
        |subject, errors: &mut Errors| marks.apply(subject, &mut agent.exposures, errors);
    let parsed = match &*word {
        _ if item.is_function() => return agent.functions.push(item),
        "belief" | "rule" | "goal" | "accepts" | "plays" | "knowledge" | "prefix"
            if item.body.is_some() =>
        {
            let help = "end the declaration with `;`, and write its plans after it";
            errors.at(item.head.span(0), format!("a `{word}` line has no body"), help);
            agent.lost_plans = true;
            None
        }
        "belief" => declarations::belief(&item, errors).map(|it| {
            expose(Subject::Relation(it.name.clone()), errors);
            agent.beliefs.push(it);
        }),
        "rule" => declarations::clause(&item, errors).map(|it| {
            expose(Subject::Relation(it.name.clone()), errors);
            agent.clauses.push(it);
        }),
        "goal" => declarations::goal(item, errors).map(|it| {
            expose(Subject::Goal(it.name.clone()), errors);
            agent.goals.push(it);
        }),
        "accepts" => {
            let types = declarations::accepts(&item, errors);
            types.iter().for_each(|ty| expose(Subject::Message(ty.clone().into()), errors));
            return agent.accepts.extend(types);
        }
        "plays" => return agent.roles.extend(declarations::roles(item, errors)),
        "knowledge" | "prefix" => return agent.knowledge.push(item),
        // An `include` that is still here has had its error.
        "include" => return,
        "on" | "start" | "stop" | ""
            if word.is_empty() == (item.head.is_punct(0, "+") || item.head.is_punct(0, "-")) =>
        {
            let mut plan = plan::plan(item, source, errors);
            if let Some(plan) = &mut plan
                && let Trigger::Message { ty, .. } = &plan.trigger
            {
                expose(Subject::Message(ty.clone()), errors);
                plan.doors = marks.doors();
            } else if plan.is_some() {
                marks.refuse_on_plan(errors);
            }
            agent.lost_plans |= plan.is_none();
            return agent.plans.extend(plan);
        }
        _ => {
            unexpected(&item, &word, errors);
            agent.lost_plans |= item.body.is_some();
            None
        }
    };
    agent.broken.extend(name.filter(|_| parsed.is_none()));
}

fn unexpected(item: &Item, word: &str, errors: &mut Errors) {
    let place = item
        .head
        .first()
        .or(item.body.iter().flatten().next())
        .map_or_else(Span::call_site, |it| it.span());
    let otherwise = if has_fields(item) {
        "declare one agent in each `agent!`"
    } else if item.head.is_punct(0, "!") {
        "a goal's plan starts with `+!`, and initial goals go in `start => { !!goal; }`"
    } else {
        "write a `belief`, `rule`, `goal`, `accepts`, `plays`, `include`, `fn`, or a plan: `trigger => body`"
    };
    let help = did_you_mean(word, GRAMMAR.others.iter().filter(|_| !word.is_empty()), otherwise);
    errors.at(place, "expected a declaration or a plan", help);
}

//! Checks each plan by itself, and then the plans as a set.

use proc_macro2::{Ident, Span};
use quote::{ToTokens, quote};
use syn::Pat;

use super::show;
use crate::agent::ast::{Agent, Plan, Trigger};
use crate::code::vocabulary::Vocabulary;
use crate::code::{Ending, Findings, Rewriter, Role, Setting};
use crate::diagnostics::Errors;
use crate::query::check::{Binding, resolve};
use crate::query::emit::{Scope, first};
use crate::query::{Argument, Literal};
use crate::tokens::{is_variable, list, mentions, text};

pub(super) fn check(
    agent: &mut Agent,
    vocabulary: &Vocabulary,
    errors: &mut Errors,
) -> Vec<Findings> {
    let mut bodies = Vec::new();
    let named: Vec<_> = agent
        .plans
        .iter()
        .filter_map(|it| {
            if let Trigger::Goal { name, .. } = &it.trigger { Some(text(name)) } else { None }
        })
        .collect();
    let misspelt = named.iter().any(|name| !vocabulary.goals.contains_key(name));
    agent.plans.retain_mut(|plan| {
        let is_sound = check_trigger(plan, vocabulary, errors);
        let found = check_plan(plan, vocabulary, errors);
        bodies.extend(is_sound.then_some(found));
        is_sound
    });
    for goal in agent
        .goals
        .iter()
        .filter(|goal| !agent.lost_plans && !misspelt && !named.contains(&text(&goal.name)))
    {
        let parameters: Vec<_> = goal.parameters.iter().map(|(name, _)| name).collect();
        let help = format!("add one: `+!{} => {{ .. }}`", super::signature(&goal.name, parameters));
        errors.at(goal.name.span(), format!("the goal `{}` has no plan", goal.name), help);
    }
    check_order(agent, errors);
    bodies
}

fn check_trigger(plan: &Plan, vocabulary: &Vocabulary, errors: &mut Errors) -> bool {
    match &plan.trigger {
        Trigger::Belief { name, patterns, .. } => {
            vocabulary.can_be_read(name, patterns.len(), plan.from.is_some(), errors)
        }
        Trigger::Goal { name, patterns } | Trigger::Failure { name, patterns, .. } => {
            vocabulary.goal(name, patterns.len(), errors).is_some()
        }
        _ => true,
    }
}

fn check_plan(plan: &mut Plan, vocabulary: &Vocabulary, errors: &mut Errors) -> Findings {
    let known = plan.bindings();
    let from = plan.from.as_ref().map(|from| {
        let peer = |value| quote!(__rt::Peer::from(&(#value)));
        binding_literal(from, &known, &quote!(__rt::Some(sender())), peer, vocabulary, errors)
    });
    let within = plan.within.as_ref().map(|within| {
        binding_literal(
            within,
            &known,
            &quote!(origin.place()),
            |value| quote!(#value),
            vocabulary,
            errors,
        )
    });
    let (from, within) = (from.flatten(), within.flatten());
    let words = [from.as_ref().map(|_| "from .."), within.as_ref().map(|_| "in ..")];
    plan.parts.splice(0..0, words.into_iter().flatten().map(String::from));
    plan.context.splice(0..0, from.into_iter().chain(within));
    resolve(
        &mut plan.context,
        Binding::AllBut(&known),
        &mentions(&plan.body),
        Some(vocabulary),
        errors,
    );

    let setting = Setting::in_agent(vocabulary);
    let mut context = Rewriter::new(&setting, Role::Condition, errors);
    first(&mut context, &plan.context, Scope::default(), &[]);
    let reads_self = context.found.reads_self;

    let goal = plan.trigger.goal().and_then(|name| vocabulary.goals.get(&text(name)));
    let mut body = Rewriter::new(&setting, Role::Plan(goal.map(|goal| goal.number)), errors);
    body.body(&plan.body, Ending::Value, plan.atomic);
    Findings { reads_self, ..body.found }
}

/// `from who` and `in id` are the first literals of the context: a new name binds, and anything
/// else must be equal. `source` is an `Option`, since a message may lack the key.
fn binding_literal(
    argument: &Argument,
    known: &[Ident],
    source: &proc_macro2::TokenStream,
    convert: impl Fn(proc_macro2::TokenStream) -> proc_macro2::TokenStream,
    vocabulary: &Vocabulary,
    errors: &mut Errors,
) -> Option<Literal> {
    let value = match argument {
        Argument::Any => return None,
        Argument::Name(name) if !known.contains(name) => {
            if vocabulary.fields.contains(&text(name)) {
                crate::query::check::refuse_field_name(name, errors);
            }
            return Some(Literal::Let {
                pattern: list(quote!(__rt::Some(#name))),
                value: list(source),
            });
        }
        Argument::Name(name) => convert(quote!(#name)),
        Argument::Value(tokens) => convert(quote!(#(#tokens)*)),
    };
    Some(Literal::Test(list(
        quote!(#source.is_some_and(|it| ::core::cmp::PartialEq::eq(&it, &#value))),
    )))
}

fn check_order(Agent { plans, goals, .. }: &Agent, errors: &mut Errors) {
    let backtracks = |plan: &Plan| matches!(&plan.trigger, Trigger::Goal { name, .. } if goals.iter().any(|it| it.backtrack && it.name == *name));
    let families: Vec<_> = plans.iter().map(|plan| plan.trigger.family(plan.source)).collect();
    for (at, plan) in plans.iter().enumerate() {
        let mut earlier =
            plans[..at].iter().zip(&families).filter(|(_, it)| **it == families[at]).map(|it| it.0);
        if let Some(first) = earlier.clone().next() {
            check_reply(first, plan, errors);
        }
        if let Some(shadow) =
            earlier.find(|earlier| shadows(earlier, plan)).filter(|_| !backtracks(plan))
        {
            let line = shadow.span.start().line;
            errors.at(
                plan.span,
                format!(
                    "this plan can never run, because the one on line {line} always applies first"
                ),
                "plans are tried in order: move this one up, or give that one a context",
            );
        }
    }
}

fn check_reply(first: &Plan, plan: &Plan, errors: &mut Errors) {
    if let (Trigger::Message { reply: expected, ty, .. }, Trigger::Message { reply, .. }) =
        (&first.trigger, &plan.trigger)
        && show(expected) != show(reply)
    {
        let place = reply.as_ref().map_or(plan.span, |reply| {
            list(reply).first().map_or(Span::call_site(), |it| it.span())
        });
        let help = match expected {
            Some(expected) => {
                format!("the first says `-> {}`, so write that here too", show(expected))
            }
            None => "the first has no `->`".to_owned(),
        };
        errors.at(
            place,
            format!("all the plans for `{}` must answer with the same type", show(ty)),
            help,
        );
    }
}

fn shadows(earlier: &Plan, later: &Plan) -> bool {
    // `from who` alone binds, and does not test. A belief's second source raises only such plans.
    let unconditional = earlier.context.len()
        == usize::from(earlier.from.is_some()) + usize::from(earlier.within.is_some())
        && earlier.context.iter().all(|literal| matches!(literal, Literal::Let { .. }));
    let hears_less = matches!(later.trigger, Trigger::Belief { .. })
        && later.from.is_some()
        && earlier.from.is_none();
    let own_type = match &earlier.trigger {
        Trigger::Message { ty, .. } => show(ty),
        Trigger::Protocol { path, .. } => show(&quote!(#(#path)*)),
        _ => String::new(),
    };
    let mut pairs = earlier.trigger.patterns().iter().zip(later.trigger.patterns());
    unconditional
        && !hears_less
        && pairs.all(|(a, b)| matches_all(a, &own_type) || show(a) == show(b))
}

/// Whether a pattern cannot fail, as far as its spelling shows.
fn matches_all(pattern: &Pat, own_type: &str) -> bool {
    let is_own = |path: &dyn ToTokens| show(&path) == own_type;
    let all = |pattern: &Pat| matches_all(pattern, "");
    match pattern {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(it) => match &it.subpat {
            Some((_, inner)) => matches_all(inner, own_type),
            None => is_variable(&it.ident) || is_own(&it.ident),
        },
        Pat::Path(it) => is_own(&it.path),
        Pat::Tuple(it) => it.elems.iter().all(all),
        Pat::Struct(it) => is_own(&it.path) && it.fields.iter().all(|field| all(&field.pat)),
        Pat::TupleStruct(it) => is_own(&it.path) && it.elems.iter().all(all),
        _ => false,
    }
}

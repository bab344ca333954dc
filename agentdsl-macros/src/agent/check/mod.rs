//! Resolves an agent's names and applies the language's rules. It decides nothing about code.

mod exposures;
mod plans;
pub(super) mod rules;

use std::collections::BTreeMap;

use proc_macro2::Ident;
use quote::{ToTokens, quote};

use self::rules::Rule;
use super::ast::{Agent, Goal};
use crate::code::vocabulary::{KnownBelief, KnownGoal, Vocabulary};
use crate::code::{Findings, Rewriter, Role, Setting, Tracker, frame};
use crate::diagnostics::Errors;
use crate::query::check::{Binding, resolve};
use crate::query::emit::{Scope, first};
use crate::sparql::Knowledge;
use crate::tokens::{camel_case, snake_case, text};

/// What checking found out. The agent's queries are resolved, and plans with errors are gone.
pub(super) struct Checked {
    pub vocabulary: Vocabulary,
    pub rules: Vec<Rule>,
    /// What each plan's body does.
    pub bodies: Vec<Findings>,
}

pub(super) fn check(agent: &mut Agent, errors: &mut Errors) -> Checked {
    drop_repeats(agent, errors);
    let mut rules = rules::declare(agent, errors);
    let vocabulary = vocabulary(agent, &rules, Knowledge::read(&agent.knowledge, errors));
    let setting = Setting::in_agent(&vocabulary);
    rules::check(agent, &mut rules, &vocabulary, errors);
    agent.goals.iter_mut().for_each(|goal| check_goal(goal, &setting, errors));
    let bodies = plans::check(agent, &vocabulary, errors);
    exposures::check(agent, errors);
    agent.functions.iter().for_each(|item| drop(frame::function(item, &setting, errors)));
    Checked { vocabulary, rules, bodies }
}

/// Beliefs and rules share one set of names, and goals have another.
fn drop_repeats(agent: &mut Agent, errors: &mut Errors) {
    let mut seen = BTreeMap::new();
    let mut is_first = |kind: &'static str, name: &Ident| {
        let Some((first_kind, first)) = seen.get(&(kind == "goal", text(&camel_case(name)))) else {
            return seen
                .insert((kind == "goal", text(&camel_case(name))), (kind, name.clone()))
                .is_none();
        };
        let is_next_clause = kind == "rule" && *first_kind == "rule" && first == name;
        if !is_next_clause {
            errors.at(
                name.span(),
                format!("there is already a {first_kind} named `{first}`"),
                "rename one of them",
            );
        }
        is_next_clause
    };
    agent.beliefs.retain(|belief| is_first("belief", &belief.name));
    agent.clauses.retain(|clause| is_first("rule", &clause.name));
    agent.goals.retain(|goal| is_first("goal", &goal.name));
}

fn signature<T: ToTokens>(name: &Ident, parts: impl IntoIterator<Item = T>) -> String {
    let parts: Vec<_> = parts.into_iter().map(|part| show(&part)).collect();
    if parts.is_empty() { name.to_string() } else { format!("{name}({})", parts.join(", ")) }
}

/// A type, spaced about as people write it.
pub(super) fn show(tokens: &impl ToTokens) -> String {
    let spaced = [(" :: ", "::"), (" < ", "<"), (" >", ">"), (" ,", ","), (" :", ":"), ("& ", "&")];
    spaced
        .iter()
        .fold(tokens.to_token_stream().to_string(), |text, (from, to)| text.replace(from, to))
}

fn vocabulary(agent: &Agent, rules: &[Rule], knowledge: Knowledge) -> Vocabulary {
    let beliefs = agent.beliefs.iter().map(|it| (&it.name, it.columns(), false, it.public));
    let rules = rules.iter().map(|it| (&it.name, it.columns.iter().collect(), true, it.public));
    let beliefs = beliefs.chain(rules).map(|(name, columns, is_rule, is_public)| {
        (
            text(name),
            KnownBelief {
                arity: columns.len(),
                is_rule,
                is_public,
                signature: signature(name, columns),
            },
        )
    });
    let module = snake_case(&agent.name);
    let goals = agent.goals.iter().enumerate().map(|(number, goal)| {
        let ty = camel_case(&goal.name);
        let known = KnownGoal {
            number,
            path: quote!(#module::goal::#ty),
            parameters: goal.parameters.iter().map(|(name, _)| name.clone()).collect(),
            has_result: goal.result.is_some(),
            signature: signature(
                &goal.name,
                goal.parameters.iter().map(|(name, ty)| quote!(#name: #ty)),
            ),
        };
        (text(&goal.name), known)
    });
    Vocabulary {
        beliefs: beliefs.collect(),
        goals: goals.collect(),
        fields: agent.fields.iter().map(|field| text(&field.name)).collect(),
        knowledge,
        broken: agent.broken.clone(),
    }
}

fn check_goal(goal: &mut Goal, setting: &Setting<'_>, errors: &mut Errors) {
    let name = &goal.name;
    if goal.until.is_some()
        && let Some(result) = &goal.result
    {
        let problem =
            format!("`{name}` can end as soon as its `until` holds, so it cannot have a result");
        errors.on(result, problem, "have the caller read the beliefs instead");
        goal.until = None;
        goal.maintain = None;
    }
    if let Some(maintain) = &goal.maintain
        && (goal.until.is_none() || !goal.parameters.is_empty())
    {
        let help = format!("write `#[maintain] goal {name} until query;`");
        errors.at(maintain.span(), "a maintained goal has an `until`, and no parameters", help);
        goal.maintain = None;
    }
    let known: Vec<_> = goal.parameters.iter().map(|(name, _)| name.clone()).collect();
    let tracked = Role::Tracked(Tracker::Until);
    for (query, role) in [
        (&mut goal.requires, Role::Condition),
        (&mut goal.ensures, Role::Condition),
        (&mut goal.until, tracked),
    ] {
        if let Some(query) = query {
            resolve(
                query,
                Binding::AllBut(&known),
                &Default::default(),
                setting.vocabulary,
                errors,
            );
            first(&mut Rewriter::new(setting, role, errors), query, Scope::default(), &[]);
        }
    }
}

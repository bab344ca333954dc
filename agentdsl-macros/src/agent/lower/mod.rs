//! Decides which goals can wait, how each calls another, and how each rule is evaluated.

pub(super) mod joins;
pub(super) mod walk;

use super::ast::{Agent, Trigger};
use super::check::Checked;
use super::check::rules::{Rule, dependencies};
use super::graph::Graph;
use crate::code::Link;
use crate::diagnostics::Errors;

/// A sub-goal's future is part of its caller's. Longer chains would pass rustc's limit on nesting.
const LONGEST_INLINE_CHAIN: usize = 3;

pub(super) struct Lowered {
    /// For each goal, whether it can wait.
    pub waits: Vec<bool>,
    calls: Graph,
    /// For each goal, how many futures are nested inside its own.
    heights: Vec<usize>,
    pub rules: Graph,
    /// For each rule, how it is evaluated.
    pub methods: Vec<Method>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Method {
    /// A plan observes it, or a rule that depends on it, so its facts are kept up to date.
    Kept,
    /// On demand, with a table, because it is recursive.
    Tabled,
    /// On demand.
    Direct,
}

pub(super) fn lower(agent: &Agent, checked: &Checked, errors: &mut Errors) -> Lowered {
    let bodies = |goal: usize| {
        let name = &agent.goals[goal].name;
        let plans = agent.plans.iter().zip(&checked.bodies);
        plans.filter(move |(plan, _)| plan.trigger.goal() == Some(name)).map(|(_, body)| body)
    };
    let goals = 0..agent.goals.len();
    let edges: Vec<Vec<_>> =
        goals.clone().map(|goal| bodies(goal).flat_map(|it| it.calls.clone()).collect()).collect();
    let calls = Graph::new(&edges);
    // A loop has to be able to give way, so a goal that ends by calling itself can wait.
    let waits_itself = |goal: usize| {
        let declared = &agent.goals[goal];
        declared.exclusive
            || declared.until.is_some()
            || bodies(goal).any(|it| it.waits || it.tail_calls)
    };
    let roots: Vec<_> = goals.clone().filter(|goal| waits_itself(*goal)).collect();
    let waits: Vec<_> = goals
        .map(|goal| roots.iter().any(|root| goal == *root || calls.reaches(goal, *root)))
        .collect();

    for (_, name, what) in
        checked.bodies.iter().flat_map(|it| &it.hook_calls).filter(|call| waits[call.0])
    {
        errors.at(
            name.span(),
            format!("{what} cannot wait, and the goal `{name}` can"),
            format!("start it with `!!{name}`"),
        );
    }

    let rules = dependencies(&checked.rules);
    let methods = methods(agent, &checked.rules, &rules);
    let mut lowered = Lowered { heights: vec![0; waits.len()], waits, calls, rules, methods };
    for goal in lowered.calls.strata().into_iter().flat_map(|cycle| cycle.into_iter().rev()) {
        let inline =
            edges[goal].iter().filter(|callee| lowered.link(Some(goal), **callee) == Link::Future);
        lowered.heights[goal] =
            inline.map(|callee| lowered.heights[*callee] + 1).max().unwrap_or(0);
    }
    lowered
}

impl Lowered {
    pub(super) fn link(&self, caller: Option<usize>, callee: usize) -> Link {
        // Every cycle has a call to a goal that is not declared later, so guarding those is enough.
        let closes_cycle =
            caller.is_some_and(|caller| callee <= caller && self.calls.is_cycle(caller, callee));
        match self.waits[callee] {
            false if closes_cycle => Link::RecursiveCall,
            false => Link::Call,
            true if closes_cycle || self.heights[callee] >= LONGEST_INLINE_CHAIN => {
                Link::BoxedFuture
            }
            true => Link::Future,
        }
    }
}

fn methods(agent: &Agent, rules: &[Rule], graph: &Graph) -> Vec<Method> {
    let has_plan = |rule: &Rule| {
        agent
            .plans
            .iter()
            .any(|plan| matches!(&plan.trigger, Trigger::Belief { name, .. } if *name == rule.name))
    };
    let observed: Vec<_> = (0..rules.len()).filter(|rule| has_plan(&rules[*rule])).collect();
    let method = |rule| match observed.iter().any(|it| *it == rule || graph.reaches(*it, rule)) {
        true => Method::Kept,
        false if graph.reaches(rule, rule) => Method::Tabled,
        false => Method::Direct,
    };
    (0..rules.len()).map(method).collect()
}

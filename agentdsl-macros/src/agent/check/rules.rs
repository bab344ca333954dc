//! Checks that rules are Datalog with stratified negation, so that deriving always ends.

use proc_macro2::{Ident, TokenStream};
use syn::Type;

use crate::agent::ast::{Agent, Clause};
use crate::agent::graph::Graph;
use crate::code::vocabulary::Vocabulary;
use crate::code::{Findings, Rewriter, Role, Setting, Tracker};
use crate::diagnostics::Errors;
use crate::query::check::{Binding, resolve};
use crate::query::emit::{Scope, first};
use crate::query::{Argument, Atom, Literal};
use crate::tokens::{At, rebound, text};

/// All the clauses of one name.
pub(in crate::agent) struct Rule {
    pub name: Ident,
    pub docs: TokenStream,
    pub public: bool,
    pub columns: Vec<Type>,
    /// Indexes into the agent's clauses, each with the atoms that its body reads.
    pub clauses: Vec<(usize, Vec<Use>)>,
}

/// An atom in a clause's body.
pub(in crate::agent) struct Use {
    /// For a nested one, only the clause's own variables are still names.
    pub atom: Atom,
    /// Its place in the body, if it is plain: neither negated nor in a nested query.
    pub plain: Option<usize>,
}

pub(super) fn declare(agent: &mut Agent, errors: &mut Errors) -> Vec<Rule> {
    let mut rules: Vec<Rule> = Vec::new();
    for (number, clause) in agent.clauses.iter().enumerate() {
        let Clause { docs, name, head, public, .. } = clause;
        if let Some(rule) = rules.iter_mut().find(|rule| rule.name == *name) {
            if rule.columns.len() == head.len() {
                rule.public |= public;
                rule.docs.extend(docs.clone());
                rule.clauses.push((number, Vec::new()));
            } else {
                let problem = format!(
                    "this clause of `{name}` has {} arguments, and the first has {}",
                    head.len(),
                    rule.columns.len()
                );
                errors.at(name.span(), problem, "give them the same arguments, or different names");
            }
        } else if let Some(columns) = head.iter().map(|(_, ty)| ty.clone()).collect() {
            rules.push(Rule {
                name: name.clone(),
                docs: docs.clone(),
                public: *public,
                columns,
                clauses: vec![(number, Vec::new())],
            });
        } else if !agent.broken.contains(&text(name)) {
            let problem = format!("the first clause of `{name}` gives the type of each argument");
            errors.at(name.span(), problem, format!("write `rule {name}(a: Type, ..) if ..`"));
            agent.broken.push(text(name));
        }
    }
    rules
}

pub(in crate::agent) fn dependencies(rules: &[Rule]) -> Graph {
    let position = |it: &Use| rules.iter().position(|rule| rule.name == it.atom.name);
    let edges =
        |rule: &Rule| rule.clauses.iter().flat_map(|(_, uses)| uses).filter_map(position).collect();
    Graph::new(&rules.iter().map(edges).collect::<Vec<_>>())
}

pub(super) fn check(
    agent: &mut Agent,
    rules: &mut [Rule],
    vocabulary: &Vocabulary,
    errors: &mut Errors,
) {
    for rule in rules.iter_mut() {
        rule.clauses.retain_mut(|(number, uses)| {
            let before = errors.count();
            *uses = check_clause(&mut agent.clauses[*number], vocabulary, errors);
            errors.count() == before
        });
    }
    let graph = dependencies(rules);
    let names: Vec<_> = rules.iter().map(|rule| rule.name.clone()).collect();
    let mut unstratified: Vec<usize> = Vec::new();
    for (own, rule) in rules.iter_mut().enumerate() {
        let is_recursive = |it: &&Use| {
            let used = names.iter().position(|name| *name == it.atom.name);
            used.is_some_and(|used| graph.is_cycle(own, used))
        };
        rule.clauses.retain(|(number, uses)| {
            let (clause, before) = (&agent.clauses[*number], errors.count());
            if let Some(negated) = uses.iter().filter(is_recursive).find(|it| it.plain.is_none()) {
                // A cycle is one mistake, however many negations are on it.
                if !unstratified.iter().any(|other| graph.is_cycle(own, *other)) {
                    refuse_negation(clause, &negated.atom, errors);
                    unstratified.push(own);
                }
                return false;
            }
            if uses.iter().any(|it| is_recursive(&it)) {
                refuse_new_values(clause, errors);
            }
            errors.count() == before
        });
    }
}

fn refuse_negation(clause: &Clause, Atom { name, .. }: &Atom, errors: &mut Errors) {
    let own = &clause.name;
    let problem =
        format!("`{own}` depends on itself through this negation or nested query of `{name}`");
    errors.at(name.span(), problem, "a rule may negate or count only what does not depend on it");
}

/// The variables that a clause's plain atoms bind, and that no `let` does.
pub(in crate::agent) fn atom_variables(body: &[Literal]) -> Vec<Ident> {
    let is_atom = |literal: &&Literal| matches!(literal, Literal::Atom(_));
    let computed: Vec<_> = body.iter().filter(|it| !is_atom(it)).flat_map(Literal::binds).collect();
    body.iter()
        .filter(is_atom)
        .flat_map(Literal::binds)
        .filter(|name| !computed.contains(name))
        .collect()
}

fn check_clause(clause: &mut Clause, vocabulary: &Vocabulary, errors: &mut Errors) -> Vec<Use> {
    let used_in_head = clause.head.iter().flat_map(|(argument, _)| argument.mentions()).collect();
    let before = errors.count();
    resolve(&mut clause.body, Binding::InRule, &used_in_head, Some(vocabulary), errors);
    let bound: Vec<_> = clause.body.iter().flat_map(Literal::binds).collect();
    for (argument, _) in clause.head.iter().filter(|_| errors.count() == before).collect::<Vec<_>>()
    {
        let problem = match argument {
            Argument::Any => "`_` gives this argument no value".to_owned(),
            Argument::Name(name) if !bound.contains(name) => {
                format!("nothing in the rule's body binds `{name}`")
            }
            _ => continue,
        };
        errors.at(
            argument.span(clause.name.span()),
            problem,
            "use each of the head's variables in a belief, or bind it with `let`",
        );
    }

    let setting = Setting::in_agent(vocabulary);
    let mut rewriter = Rewriter::new(&setting, Role::Tracked(Tracker::Rule), errors);
    first(&mut rewriter, &clause.body, Scope::default(), &[]);
    for tokens in clause.head.iter().filter_map(|(argument, _)| argument.rust()) {
        rewriter.rust(tokens);
    }

    let variables = atom_variables(&clause.body);
    let mut uses = Vec::new();
    for (at, literal) in clause.body.iter().enumerate() {
        match literal {
            Literal::Atom(atom) => uses.push(Use { atom: atom.clone(), plain: Some(at) }),
            Literal::Not(atom) => uses.push(Use { atom: atom.clone(), plain: None }),
            Literal::Enabled { message, .. } => {
                rewriter.errors.at(
                    message.span(0),
                    "a rule cannot ask what is enabled",
                    "ask in a plan's context",
                );
            }
            _ => {}
        }
    }
    // A name that the clause's Rust code also binds may mean either variable, so it narrows nothing.
    let Findings { nested, listed, .. } = rewriter.found;
    let in_head = clause.head.iter().filter_map(|(argument, _)| argument.rust());
    let rust = clause.body.iter().flat_map(Literal::rust).chain(in_head);
    let ambiguous: Vec<_> = rust.flat_map(rebound).chain(listed.iter().map(text)).collect();
    let is_own = |name: &&Ident| variables.contains(name) && !ambiguous.contains(&text(name));
    for mut atom in nested {
        for argument in atom.from.iter_mut().chain(&mut atom.arguments) {
            let name = argument.rust().filter(|it| it.len() == 1).and_then(|it| it.ident(0));
            *argument = name.filter(is_own).cloned().map_or(Argument::Any, Argument::Name);
        }
        uses.push(Use { atom, plain: None });
    }
    uses
}

fn refuse_new_values(clause: &Clause, errors: &mut Errors) {
    // A computed value that a later atom has to match is one that a belief already has.
    let is_copied = |name: &Ident| {
        let last = clause.body.iter().rfind(|literal| literal.binds().contains(name));
        matches!(last, Some(Literal::Atom(_)))
    };
    let bound: Vec<_> =
        clause.body.iter().flat_map(Literal::binds).map(|name| text(&name)).collect();
    for (argument, _) in &clause.head {
        let is_new = match argument {
            Argument::Name(name) => !is_copied(name),
            other => other.mentions().iter().any(|name| bound.contains(name)),
        };
        if is_new {
            errors.at(
                argument.span(clause.name.span()),
                "a recursive rule cannot compute a new value, because it might never end",
                "take each of the head's values from a belief, or compute this in a goal",
            );
        }
    }
}

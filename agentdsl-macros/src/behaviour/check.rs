//! Checks that a behaviour has what its kind needs, and that a state machine's graph is sound.

use proc_macro2::{Ident, TokenTree};

use super::ast::{Behaviour, Kind, State};
use crate::diagnostics::{Errors, did_you_mean};
use crate::query::Literal;
use crate::query::check::{Binding, resolve};
use crate::tokens::{At, Tokens, inside, is_member, text};

pub(super) fn check(behaviour: &mut Behaviour, errors: &mut Errors) {
    let (name, before) = (behaviour.name.clone(), errors.count());
    let missing = match behaviour.kind {
        Kind::Fsm => {
            behaviour.states.is_empty().then_some("states: `initial Name -> Next => { .. }`")
        }
        Kind::Tree => behaviour.nodes.is_empty().then_some("a root: `sequence { .. }`"),
        _ => behaviour.run.is_none().then_some("`run => { .. }`"),
    };
    if let Some(missing) = missing.filter(|_| !behaviour.incomplete) {
        errors.at(name.span(), format!("`{name}` has nothing to do"), format!("give it {missing}"));
    }
    check_templates(behaviour, errors);
    if !behaviour.states.is_empty() {
        check_names(behaviour, errors);
        if errors.count() == before && !behaviour.incomplete {
            check_paths(&behaviour.states, errors);
        }
    }
}

fn check_templates(behaviour: &mut Behaviour, errors: &mut Errors) {
    let code = behaviour.all_code();
    let mut names: Vec<Ident> = Vec::new();
    behaviour.templates.retain_mut(|template| {
        let name = &template.name;
        if names.contains(name) {
            errors.at(name.span(), format!("there is already a template named `{name}`"), "rename one of them");
            return false;
        }
        names.push(name.clone());
        resolve(&mut template.condition, Binding::AllBut(std::slice::from_ref(name)), &Default::default(), None, errors);
        let changed = own_fields(&code, true);
        for field in template_fields(&template.condition).iter().filter(|field| changed.contains(field)) {
            let problem = format!("a template sees `self.{field}` as it was when the behaviour was added, but the behaviour changes it");
            errors.at(field.span(), problem, "keep the value in the agent, or test it after `recv`");
        }
        true
    });
}

/// The fields that a template reads, which it keeps copies of.
pub(super) fn template_fields(condition: &[Literal]) -> Vec<Ident> {
    let tokens: Vec<_> = condition.iter().flat_map(Literal::rust).flatten().cloned().collect();
    own_fields(&tokens, false)
}

/// Each `self.field` in `tokens`, or only those that are assigned to.
fn own_fields(tokens: &Tokens, assigned: bool) -> Vec<Ident> {
    let mut fields = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let is_assigned =
            ["=", "+=", "-=", "*=", "/="].iter().any(|it| tokens.is_punct(at + 3, it))
                && !tokens.is_punct(at + 3, "==")
                && !tokens.is_punct(at + 3, "=>");
        let found = match token {
            TokenTree::Group(group) => own_fields(&inside(group), assigned),
            _ if tokens.is_word(at, "self")
                && tokens.is_punct(at + 1, ".")
                && (is_assigned || !assigned) =>
            {
                tokens.ident(at + 2).cloned().into_iter().collect()
            }
            _ => continue,
        };
        for field in found {
            fields.extend((!fields.contains(&field)).then_some(field));
        }
    }
    fields
}

fn check_names(
    Behaviour { name: machine, states, hooks, incomplete, .. }: &mut Behaviour,
    errors: &mut Errors,
) {
    let mut names: Vec<Ident> = Vec::new();
    states.retain(|State { name, .. }| {
        let repeated = names.contains(name);
        if repeated {
            errors.at(
                name.span(),
                format!("the state `{name}` is declared twice"),
                "rename one of them",
            );
        }
        names.push(name.clone());
        !repeated
    });
    let is_known = |name: &Ident, errors: &mut Errors| {
        if !names.contains(name) && !*incomplete {
            let help = did_you_mean(
                &text(name),
                names.iter().map(text),
                format!("declare it: `{name} -> .. => {{ .. }}`"),
            );
            errors.at(name.span(), format!("unknown state `{name}`"), help);
        }
        names.contains(name)
    };
    let mut seen = Vec::new();
    hooks.retain(|(word, state, _)| {
        let repeated = seen.contains(&(word.clone(), state.clone()));
        if repeated {
            errors.at(
                word.span(),
                format!("`{state}` already has an `{word}` hook"),
                "merge the two",
            );
        }
        seen.push((word.clone(), state.clone()));
        is_known(state, errors) && !repeated
    });
    for state in states.iter_mut() {
        let all_known = state.moves.iter().filter(|name| !is_known(name, errors)).count() == 0;
        check_moves(state, &names, all_known, errors);
    }

    let mut initial = states.iter().filter_map(|state| Some((state.initial.as_ref()?, state)));
    match initial.next() {
        None if *incomplete => {}
        None => errors.at(
            machine.span(),
            format!("`{machine}` has no initial state"),
            format!("write `initial {}`", states[0].name),
        ),
        Some((_, first)) => {
            if !first.data.is_empty() {
                errors.at(
                    first.name.span(),
                    "the initial state has nobody to give it data",
                    "make the data a field of the behaviour",
                );
            }
            for (word, _) in initial {
                errors.at(
                    word.span(),
                    format!("`{}` is already the initial state", first.name),
                    "remove one `initial`",
                );
            }
        }
    }
}

/// An undeclared move is reported here, and then declared, so that rustc has nothing to add.
fn check_moves(state: &mut State, names: &[Ident], all_known: bool, errors: &mut Errors) {
    let name = state.name.clone();
    if state.is_final {
        if let Some(first) = state.moves.first() {
            errors.at(
                first.span(),
                format!("`{name}` is final, so it moves nowhere"),
                "remove `final`, or the moves",
            );
            state.is_final = false;
        }
        return;
    }
    let had_moves = !state.moves.is_empty();
    for used in states_named(&state.code.body, names) {
        if !state.moves.contains(&used) {
            if all_known {
                let help = format!(
                    "add it to `{name} -> ..`; if this is not the state, write its path, such as `self::{used}`"
                );
                errors.at(
                    used.span(),
                    format!("`{name}` does not declare a move to `{used}`"),
                    help,
                );
            }
            state.moves.push(used);
        }
    }
    if !had_moves && state.moves.is_empty() {
        errors.at(
            name.span(),
            format!("`{name}` has nowhere to go"),
            format!("write `{name} -> Next`, or `final {name}`"),
        );
        state.is_final = true;
    }
}

fn states_named(tokens: &Tokens, names: &[Ident]) -> Vec<Ident> {
    let named = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => states_named(&inside(group), names),
        TokenTree::Ident(name)
            if names.contains(name) && !is_member(tokens, at) && !tokens.is_punct(at + 1, "::") =>
        {
            vec![name.clone()]
        }
        _ => Vec::new(),
    };
    tokens.iter().enumerate().flat_map(named).collect()
}

fn check_paths(states: &[State], errors: &mut Errors) {
    let spread = |mut marked: Vec<bool>, follows: &dyn Fn(&State, &State) -> bool| {
        let mut open: Vec<_> = (0..states.len()).filter(|at| marked[*at]).collect();
        while let Some(from) = open.pop() {
            for (to, state) in states.iter().enumerate() {
                if follows(&states[from], state) && !std::mem::replace(&mut marked[to], true) {
                    open.push(to);
                }
            }
        }
        marked
    };
    let reachable = spread(states.iter().map(|it| it.initial.is_some()).collect(), &|from, to| {
        from.moves.contains(&to.name)
    });
    let can_end = spread(states.iter().map(|it| it.is_final).collect(), &|to, from| {
        from.moves.contains(&to.name)
    });
    // A stretch that is cut off, or a trap, is one mistake however many states are in it.
    let unmarked = |marks: &[bool]| {
        let mut names =
            states.iter().zip(marks).filter(|(_, mark)| !**mark).map(|(it, _)| &it.name);
        let first = names.next()?;
        Some((first.span(), names.fold(format!("`{first}`"), |all, it| format!("{all} or `{it}`"))))
    };
    if let Some((place, names)) = unmarked(&reachable) {
        errors.at(
            place,
            format!("the state {names} can never be reached"),
            "add a move to it, or remove it",
        );
    } else if let Some((place, names)) = unmarked(&can_end).filter(|_| can_end.contains(&true)) {
        let problem = format!("no final state can be reached from {names}");
        errors.at(place, problem, "add a move that leads to one");
    }
}

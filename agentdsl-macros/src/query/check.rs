//! Resolves a query's names, and refuses those that would silently mean something else.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Ident};

use super::{Argument, Literal};
use crate::code::vocabulary::Vocabulary;
use crate::diagnostics::Errors;
use crate::tokens::{At, Tokens, bindings, inside, text};

/// Which names an atom may bind.
#[derive(Clone, Copy)]
pub(crate) enum Binding<'a> {
    /// In a context: all but these, which are known already.
    AllBut(&'a [Ident]),
    /// In a rule: any. It cannot read fields, so a field's name misleads nobody there.
    InRule,
    /// In a body: only these. Every other name is a Rust value.
    Only(&'a [Ident]),
}

/// Leaves a query in which each [`Argument::Name`] is one of its own variables, and each atom is
/// declared. `used_after` has the names that whatever follows the query mentions.
pub(crate) fn resolve(
    query: &mut [Literal],
    binding: Binding<'_>,
    used_after: &BTreeSet<String>,
    vocabulary: Option<&Vocabulary>,
    errors: &mut Errors,
) {
    let mut bound: Vec<Ident> = Vec::new();
    let mut mentions: Vec<_> = query.iter().map(Literal::mentions).collect();
    mentions.push(used_after.clone());
    // What could not be read may have used any name.
    let is_broken = query.iter().any(Literal::is_broken);
    for (at, literal) in query.iter_mut().enumerate() {
        let (outer, negated) =
            (!matches!(binding, Binding::Only(_)), matches!(literal, Literal::Not(_)));
        let is_known = |name: &Ident| match binding {
            Binding::AllBut(known) => known.contains(name),
            Binding::InRule => false,
            Binding::Only(listed) => !listed.contains(name) && !bound.contains(name),
        };
        match literal {
            Literal::Atom(atom)
                if atom.bare && (bound.contains(&atom.name) || (outer && is_known(&atom.name))) =>
            {
                *literal = Literal::Test(vec![atom.name.clone().into()]);
            }
            Literal::Atom(atom) | Literal::Not(atom) => {
                let names: Vec<_> = atom.names().cloned().collect();
                for argument in atom.from.iter_mut().chain(&mut atom.arguments) {
                    let Argument::Name(name) = argument else { continue };
                    let repeats = names.iter().filter(|it| *it == name).count() > 1;
                    let used = repeats
                        || mentions[at + 1..].iter().any(|later| later.contains(&text(name)));
                    if bound.contains(name) {
                    } else if is_known(name) {
                        *argument = Argument::Value(vec![name.clone().into()]);
                    } else if !check_new(
                        name,
                        negated,
                        used || is_broken || !outer,
                        vocabulary.filter(|_| matches!(binding, Binding::AllBut(_))),
                        errors,
                    ) {
                        *argument = Argument::Any;
                    }
                }
                let (arguments, from) = (atom.arguments.len(), atom.from.is_some());
                if vocabulary.is_some_and(|it| !it.can_be_read(&atom.name, arguments, from, errors))
                {
                    *literal = Literal::broken(
                        literal.binds().into_iter().filter(|name| !bound.contains(name)),
                    );
                }
            }
            Literal::Select { names, .. } => {
                for name in names.iter() {
                    if bound.contains(name) || (outer && is_known(name)) {
                        let problem =
                            format!("`{name}` has a value already, which this would hide");
                        let help = format!("write `${name}` in the query, or choose another name");
                        errors.at(name.span(), problem, help);
                    } else if outer && vocabulary.is_some_and(|it| it.fields.contains(&text(name)))
                    {
                        refuse_field_name(name, errors);
                    }
                }
            }
            Literal::Test(tokens) if outer => {
                let is_belief = |name: &Ident| {
                    let is_variable = bound.contains(name) || is_known(name);
                    !is_variable
                        && vocabulary.is_some_and(|it| it.beliefs.contains_key(&text(name)))
                };
                if let Some(names) = misused_belief(tokens, is_belief, errors) {
                    *literal = Literal::broken(
                        names.into_iter().filter(|it| !bound.contains(it) && !is_known(it)),
                    );
                }
            }
            _ => {}
        }
        bound.extend(literal.binds());
    }
}

/// Refuses a Rust condition that starts with a belief, and gives the names that it seems to bind.
fn misused_belief(
    tokens: &Tokens,
    is_belief: impl Fn(&Ident) -> bool,
    errors: &mut Errors,
) -> Option<Vec<Ident>> {
    let negated = tokens.is_punct(0, "!");
    let at = usize::from(negated);
    let name = tokens.ident(at).filter(|name| is_belief(name))?;
    if tokens.is_punct(at + 1, "::")
        || (tokens.is_punct(at + 1, "!") && !tokens.is_punct(at + 1, "!="))
    {
        return None;
    }
    let after = at + 1 + usize::from(tokens.group(at + 1, Delimiter::Parenthesis).is_some());
    let (place, problem, help) = if negated {
        (0, "a belief is negated with `not`".to_owned(), format!("write `not {name}..`"))
    } else if tokens.is_punct(after, "&") {
        (after, "the parts of a query have commas between them".to_owned(), "write `,`".to_owned())
    } else if tokens.is_punct(after, "|") {
        let help = "write a plan or a rule for each alternative, or `holds!(..) || holds!(..)`";
        (after, "a query has no \"or\"".to_owned(), help.to_owned())
    } else {
        let help = format!("bind its value first, as in `{name}(value), value > 0`");
        (at, format!("`{name}` is a belief, not a Rust value"), help)
    };
    errors.at(tokens.span(place), problem, help);
    let arguments = (1..tokens.len())
        .filter(|at| tokens.ident(at - 1).is_some_and(&is_belief))
        .filter_map(|at| tokens.group(at, Delimiter::Parenthesis));
    Some(arguments.flat_map(|group| bindings(&inside(group))).collect())
}

/// Whether a new name is worth binding.
fn check_new(
    name: &Ident,
    negated: bool,
    used: bool,
    vocabulary: Option<&Vocabulary>,
    errors: &mut Errors,
) -> bool {
    if text(name).starts_with('_') {
        return used && !negated;
    }
    if vocabulary.is_some_and(|it| it.fields.contains(&text(name))) {
        refuse_field_name(name, errors);
    } else if negated {
        let problem = format!("`{name}` has no value yet, and `not` cannot give it one");
        errors.at(name.span(), problem, "write `_` for any value, or bind it earlier in the query");
    } else if !used {
        let problem =
            format!("`{name}` is a new variable that is never used, so it matches anything");
        errors.at(name.span(), problem, "write `_` if that is meant, or else check the spelling");
    }
    !negated
}

pub(crate) fn refuse_field_name(name: &Ident, errors: &mut Errors) {
    let problem = format!("`{name}` here is a new variable, not the field `{name}`");
    errors.at(
        name.span(),
        problem,
        format!("write `self.{name}` to compare with the field, or choose another name"),
    );
}

//! The grammar of queries. It knows no declarations.

use proc_macro2::{Delimiter, Span, TokenTree};

use super::{Argument, Atom, Literal};
use crate::diagnostics::Errors;
use crate::tokens::{
    At, Tokens, bindings, inside, is_variable, own_brackets, parse_pattern, regroup,
    split_expressions,
};

/// `place` is the token before the query.
pub(crate) fn query(tokens: &Tokens, place: Span, errors: &mut Errors) -> Vec<Literal> {
    let parts = split_expressions(tokens);
    if parts.is_empty() || parts.iter().any(|part| part.is_empty()) {
        errors.at(
            place,
            "a part of this query is missing",
            "write beliefs and conditions, with commas between",
        );
    }
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .map(|part| literal(part, errors).unwrap_or_else(|| Literal::broken(bindings(part))))
        .collect()
}

fn literal(tokens: &Tokens, errors: &mut Errors) -> Option<Literal> {
    let negated = tokens.is_word(0, "not") && tokens.len() > 1;
    let rest = &tokens[usize::from(negated)..];
    if rest.is_word(0, "enabled") && rest.ident(1).is_some_and(|word| word != "from") {
        return enabled(&rest[1..], negated, errors);
    }
    if let Some(literal) = sparql(rest, &tokens[..usize::from(negated)]) {
        return Some(literal);
    }
    if let Some(atom) = atom(rest) {
        return Some(if negated { Literal::Not(atom) } else { Literal::Atom(atom) });
    }
    if negated {
        errors.at(
            tokens.span(0),
            "`not` goes before one belief",
            "negate Rust with `!`, and several beliefs with `!holds!(..)`",
        );
        return None;
    }
    if !tokens.is_word(0, "let") {
        return Some(Literal::Test(own_brackets(tokens)));
    }
    let is_equals = |at: &usize| tokens.is_punct(*at, "=") && !tokens.is_punct(at - 1, ".=");
    let Some(equals) = (1..tokens.len() - 1).find(is_equals) else {
        errors.at(tokens.span(0), "this `let` has no value", "write `let pattern = value`");
        return None;
    };
    parse_pattern(&tokens[1..equals], tokens.span(0), errors)?;
    Some(Literal::Let { pattern: tokens[1..equals].to_vec(), value: tokens[equals + 1..].to_vec() })
}

/// The `not` goes inside, so that a query which fails does not hold either way.
fn sparql(tokens: &Tokens, not: &Tokens) -> Option<Literal> {
    let [name, bang, TokenTree::Group(group)] = tokens else { return None };
    if !tokens.is_word(0, "sparql") || !tokens.is_punct(1, "!") {
        return None;
    }
    let arguments = inside(group);
    let call =
        vec![name.clone(), bang.clone(), regroup(group, [not, &arguments].concat().stream())];
    let names = crate::sparql::columns(&arguments);
    Some(match names.is_empty() || !not.is_empty() {
        true => Literal::Test(call),
        false => Literal::Select { names, call },
    })
}

fn atom(tokens: &Tokens) -> Option<Atom> {
    let name = tokens.ident(0).filter(|name| is_variable(name))?.clone();
    let parentheses = tokens.group(1, Delimiter::Parenthesis).map(inside);
    let rest = &tokens[1 + usize::from(parentheses.is_some())..];
    let from = match rest {
        [] => None,
        [_, source @ ..] if rest.is_word(0, "from") && !source.is_empty() => Some(argument(source)),
        _ => return None,
    };
    let arguments = parentheses.iter().flat_map(|it| split_expressions(it)).map(argument).collect();
    Some(Atom { name, arguments, from, bare: tokens.len() == 1 })
}

pub(crate) fn argument(tokens: &Tokens) -> Argument {
    match tokens.ident(0).filter(|_| tokens.len() == 1) {
        Some(name) if name == "_" => Argument::Any,
        Some(name) if is_variable(name) => Argument::Name(name.clone()),
        _ => Argument::Value(tokens.to_vec()),
    }
}

fn enabled(tokens: &Tokens, negated: bool, errors: &mut Errors) -> Option<Literal> {
    let last = tokens.len() - 1;
    let Some(parentheses) = tokens.group(last, Delimiter::Parenthesis) else {
        return Some(Literal::Enabled { message: tokens.to_vec(), form: None, negated });
    };
    let form = match argument(&inside(parentheses)) {
        Argument::Any => None,
        Argument::Name(form) if !negated => Some(form),
        _ => {
            let help = "write `enabled path::Message(form)`, or `not enabled path::Message(_)`";
            errors.at(parentheses.span(), "expected a name for the form, or `_`", help);
            return None;
        }
    };
    Some(Literal::Enabled { message: tokens[..last].to_vec(), form, negated })
}

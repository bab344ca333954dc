//! Finds where expressions and types end.

use proc_macro2::TokenTree;

use super::{At, Tokens};

/// Whether an operand, not an operator, would come at `at`.
pub(crate) fn expects_operand(tokens: &Tokens, at: usize) -> bool {
    const BEFORE_OPERAND: &[&str] =
        &["async", "break", "do", "else", "if", "in", "match", "move", "mut", "return", "while"];
    match at.checked_sub(1).map(|before| &tokens[before]) {
        None => true,
        Some(TokenTree::Punct(punct)) => punct.as_char() != '?',
        Some(TokenTree::Ident(word)) => BEFORE_OPERAND.iter().any(|it| word == it),
        Some(_) => false,
    }
}

/// If a closure's parameters start at `at`, the position after them.
pub(crate) fn closure_parameters(tokens: &Tokens, at: usize) -> Option<usize> {
    let second_bar = at > 0 && tokens.is_punct(at - 1, "||");
    let after_generics =
        at > 0 && tokens.is_punct(at - 1, ">") && !(at > 1 && tokens.is_punct(at - 2, "=>"));
    if !tokens.is_punct(at, "|") || second_bar || after_generics || !expects_operand(tokens, at) {
        return None;
    }
    (at + 1..tokens.len()).find(|end| tokens.is_punct(*end, "|")).map(|end| end + 1)
}

/// The position after the `>` that closes the `<` at `at`.
pub(crate) fn after_angles(tokens: &Tokens, at: usize) -> usize {
    let mut depth = 0;
    for at in at..tokens.len() {
        if tokens.is_punct(at, "<") {
            depth += 1;
        } else if tokens.is_punct(at, ">") && !tokens.is_punct(at - 1, "->") {
            depth -= 1;
            if depth == 0 {
                return at + 1;
            }
        }
    }
    tokens.len()
}

/// The first position in an expression that `stop` accepts, outside `<..>` and `|..|`.
pub(crate) fn find_in_expression(
    tokens: &Tokens,
    from: usize,
    stop: impl Fn(usize) -> bool,
) -> usize {
    let mut at = from;
    while at < tokens.len() && !stop(at) {
        let (rest, here) = (&tokens[from..], at - from);
        at = if opens_generics(rest, here) {
            after_angles(tokens, at)
        } else {
            closure_parameters(rest, here).map_or(at + 1, |end| from + end)
        };
    }
    at
}

/// Whether there is a `<` at `at` in an expression, and it is no operator.
fn opens_generics(tokens: &Tokens, at: usize) -> bool {
    if !tokens.is_punct(at, "<") || tokens.is_punct(at, "<=") {
        return false;
    }
    let in_path = |at: &usize| {
        tokens.is_punct(*at, ":") || (tokens.ident(*at).is_some() && !tokens.is_word(*at, "as"))
    };
    let before_path = (0..at).rev().find(|at| !in_path(at));
    let in_type = before_path.is_some_and(|before| {
        tokens.is_word(before, "as") || (before > 0 && tokens.is_punct(before - 1, "->"))
    });
    let is_shift = at > 0 && tokens.is_punct(at - 1, "<<");
    in_type || (expects_operand(tokens, at) && !is_shift)
}

/// The first position in a type that `stop` accepts, outside `<..>`.
pub(crate) fn find_in_type(tokens: &Tokens, mut at: usize, stop: impl Fn(usize) -> bool) -> usize {
    while at < tokens.len() && !stop(at) {
        at = if tokens.is_punct(at, "<") { after_angles(tokens, at) } else { at + 1 };
    }
    at
}

/// Where the expression that starts at `from` ends, at the latest.
pub(crate) fn expression_end(tokens: &Tokens, from: usize) -> usize {
    find_in_expression(tokens, from, |at| tokens.is_punct(at, ",") || tokens.is_punct(at, ";"))
}

/// Splits at commas, given how to find the end of the part that starts at a position.
pub(crate) fn split(tokens: &Tokens, end_of: impl Fn(usize) -> usize) -> Vec<&Tokens> {
    let mut parts = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let end = end_of(at);
        parts.push(&tokens[at..end]);
        at = end + 1;
    }
    parts
}

pub(crate) fn split_expressions(tokens: &Tokens) -> Vec<&Tokens> {
    split(tokens, |from| find_in_expression(tokens, from, |at| tokens.is_punct(at, ",")))
}

pub(crate) fn split_types(tokens: &Tokens) -> Vec<&Tokens> {
    split(tokens, |from| find_in_type(tokens, from, |at| tokens.is_punct(at, ",")))
}

/// The position of a `:` that is not part of `::`.
pub(crate) fn find_colon(tokens: &Tokens) -> Option<usize> {
    (0..tokens.len()).find(|at| {
        tokens.is_punct(*at, ":")
            && !tokens.is_punct(*at, "::")
            && !(*at > 0 && tokens.is_punct(at - 1, "::"))
    })
}

pub(crate) fn find_word(tokens: &Tokens, word: &str) -> Option<usize> {
    (0..tokens.len()).find(|at| tokens.is_word(*at, word))
}

//! Finds where Rust's statements and `match` arms begin and end, without parsing them.

use proc_macro2::{Delimiter, TokenTree};

use crate::tokens::{At, Tokens, expression_end};

pub(crate) struct Statement<'a> {
    pub tokens: &'a Tokens,
    pub semicolon: Option<&'a TokenTree>,
}

pub(crate) fn statements(mut rest: &Tokens) -> Vec<Statement<'_>> {
    let mut statements = Vec::new();
    while !rest.is_empty() {
        let semicolon = || (0..rest.len()).find(|at| rest.is_punct(*at, ";")).unwrap_or(rest.len());
        let end = block_like_end(rest).unwrap_or_else(semicolon);
        let semicolon = rest.get(end).filter(|_| rest.is_punct(end, ";"));
        statements.push(Statement { tokens: &rest[..end], semicolon });
        rest = &rest[end + usize::from(semicolon.is_some())..];
    }
    statements
}

/// Where the expression after a `=>` ends.
pub(crate) fn arm_body_end(tokens: &Tokens) -> usize {
    block_like_end(tokens).unwrap_or_else(|| expression_end(tokens, 0))
}

/// The position after any attributes and any label.
pub(crate) fn after_prefix(tokens: &Tokens) -> usize {
    let mut at = 0;
    while tokens.is_punct(at, "#") && tokens.group(at + 1, Delimiter::Bracket).is_some() {
        at += 2;
    }
    if tokens.is_punct(at, "'") && tokens.is_punct(at + 2, ":") { at + 3 } else { at }
}

/// The position of the `{ .. }` that belongs to the keyword at `keyword`.
pub(crate) fn block_of(tokens: &Tokens, keyword: usize) -> Option<usize> {
    let mut at = keyword + 1;
    while at < tokens.len() && !tokens.is_punct(at, ";") {
        let in_pattern = (tokens.is_punct(at + 1, "=") && !tokens.is_punct(at + 1, "=>"))
            || tokens.is_word(at + 1, "in");
        if tokens.is_word(at, "match") || tokens.is_word(at, "async") {
            at = block_of(tokens, at)?;
        } else if tokens.group(at, Delimiter::Brace).is_some() && !in_pattern {
            return Some(at);
        }
        at += 1;
    }
    None
}

/// If the tokens start with a statement that needs no `;`, where it ends.
pub(crate) fn block_like_end(tokens: &Tokens) -> Option<usize> {
    const KEYWORDS: &[&str] =
        &["enum", "fn", "for", "if", "impl", "loop", "match", "struct", "while"];
    let start = after_prefix(tokens);
    let is_defer =
        tokens.is_word(start, "defer") && tokens.group(start + 1, Delimiter::Brace).is_some();
    let is_macro =
        tokens.is_punct(start + 1, "!") && tokens.group(start + 2, Delimiter::Brace).is_some();
    let mut block = match tokens.group(start, Delimiter::Brace) {
        Some(_) => start,
        None if is_defer || is_macro || KEYWORDS.iter().any(|it| tokens.is_word(start, it)) => {
            block_of(tokens, start)?
        }
        None => return None,
    };
    while tokens.is_word(block + 1, "else") {
        block = block_of(tokens, block + 1)?;
    }
    (!tokens.is_punct(block + 1, ".") || tokens.is_punct(block + 1, ".."))
        .then_some(block + 1)
        .filter(|end| !tokens.is_punct(*end, "?"))
}

//! Finds where Rust's statements and `match` arms begin and end, without parsing them.

use proc_macro2::{Delimiter, TokenTree};

use crate::declaration::item::take_visibility;
use crate::tokens::{At, Tokens, expects_operand, expression_end, find_in_type};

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

pub(crate) fn starts_function(tokens: &Tokens) -> bool {
    let is_qualifier = |at: &usize| is_any(tokens, *at, &["async", "const", "extern", "unsafe"]);
    let is_abi = |at: &usize| *at > 0 && matches!(tokens[*at], TokenTree::Literal(_));
    let qualifiers = (0..tokens.len()).take_while(|at| is_qualifier(at) || is_abi(at)).count();
    tokens.is_word(qualifiers, "fn")
}

/// Whether the tokens start with an item, whose `self`, `return` and `.await` are its own.
pub(crate) fn starts_item(mut tokens: &Tokens) -> bool {
    take_visibility(&mut tokens);
    starts_function(tokens) || is_any(tokens, 0, &["enum", "impl", "mod", "struct", "trait"])
}

fn is_any(tokens: &Tokens, at: usize, words: &[&str]) -> bool {
    tokens.ident(at).is_some_and(|ident| words.iter().any(|word| ident == word))
}

/// The first position from `at` that `stop` accepts, within the statement.
fn find(tokens: &Tokens, at: usize, stop: impl Fn(usize) -> bool) -> Option<usize> {
    (at..tokens.len()).take_while(|at| !tokens.is_punct(*at, ";")).find(|at| stop(*at))
}

/// The position of the `=` that ends the pattern of the `let` at `keyword`.
pub(crate) fn equals_of(tokens: &Tokens, keyword: usize) -> Option<usize> {
    let is_equals =
        |at| tokens.is_punct(at, "=") && !(at > keyword + 1 && tokens.is_punct(at - 2, "..="));
    Some(find_in_type(tokens, keyword, is_equals)).filter(|at| *at < tokens.len())
}

/// The position of the `{ .. }` that belongs to the keyword at `keyword`.
pub(crate) fn block_of(tokens: &Tokens, keyword: usize) -> Option<usize> {
    let is_block = |at| tokens.group(at, Delimiter::Brace).is_some();
    let mut at = if tokens.is_word(keyword, "for") {
        find(tokens, keyword, |at| tokens.is_word(at, "in"))?
    } else if is_any(tokens, keyword, &["if", "match", "while"]) {
        keyword
    } else {
        return find(tokens, keyword, is_block);
    };
    // The expression ahead may have braces of its own.
    loop {
        at = find(tokens, at + 1, |_| true)?;
        if tokens.is_word(at, "let") {
            at = equals_of(tokens, at)?;
        } else if is_any(tokens, at, &["async", "const", "if", "loop", "match", "unsafe"]) {
            at = last_block_of(tokens, at)?;
        } else if is_block(at) {
            let may_end = tokens.is_punct(at - 1, ".") || tokens.is_punct(at - 1, ">");
            if may_end || !expects_operand(tokens, at) {
                return Some(at);
            }
        }
    }
}

/// Like [`block_of`], going on through any `else`.
fn last_block_of(tokens: &Tokens, keyword: usize) -> Option<usize> {
    let mut block = block_of(tokens, keyword)?;
    while tokens.is_word(block + 1, "else") {
        block = block_of(tokens, block + 1 + usize::from(tokens.is_word(block + 2, "if")))?;
    }
    Some(block)
}

/// If the tokens start with a statement that needs no `;`, where it ends.
pub(crate) fn block_like_end(tokens: &Tokens) -> Option<usize> {
    let start = after_prefix(tokens);
    let rest = tokens.get(start..)?;
    let is_block = |at| rest.group(at, Delimiter::Brace).is_some();
    let is_path = |at: &usize| rest.ident(*at).is_some() || rest.is_punct(*at, ":");
    let path = (0..rest.len()).take_while(is_path).count();
    let is_macro = path > 0
        && !expects_operand(rest, path)
        && rest.is_punct(path, "!")
        && (is_block(path + 1) || rest.is_word(0, "macro_rules"));
    let is_block_like = is_block(0)
        || is_macro
        || (is_any(rest, 0, &["const", "defer", "unsafe"]) && is_block(1))
        || is_any(rest, 0, &["for", "if", "loop", "match", "while"])
        || starts_item(rest);
    let end = is_block_like.then(|| last_block_of(rest, 0))?? + 1;
    let goes_on = rest.is_punct(end, "?") || (rest.is_punct(end, ".") && !rest.is_punct(end, ".."));
    (!goes_on).then_some(start + end)
}

//! Reading Rust as flat lists of tokens, which works on half-typed code too.

mod names;
mod scan;
mod syntax;

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;

pub(crate) use self::names::*;
pub(crate) use self::scan::*;
pub(crate) use self::syntax::*;

pub(crate) type Tokens = [TokenTree];

/// Questions about the token at a position, which may be past the end.
pub(crate) trait At {
    fn ident(&self, at: usize) -> Option<&Ident>;
    fn group(&self, at: usize, delimiter: Delimiter) -> Option<&Group>;
    fn is_word(&self, at: usize, word: &str) -> bool;
    /// Whether these punctuation marks start here, joined together.
    fn is_punct(&self, at: usize, marks: &str) -> bool;
    /// The span to blame for what is, or should be, here.
    fn span(&self, at: usize) -> Span;
    fn stream(&self) -> TokenStream;
}

impl At for Tokens {
    fn ident(&self, at: usize) -> Option<&Ident> {
        if let TokenTree::Ident(ident) = self.get(at)? { Some(ident) } else { None }
    }

    fn group(&self, at: usize, delimiter: Delimiter) -> Option<&Group> {
        match self.get(at)? {
            TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
            _ => None,
        }
    }

    fn is_word(&self, at: usize, word: &str) -> bool {
        self.ident(at).is_some_and(|ident| ident == word)
    }

    fn is_punct(&self, at: usize, marks: &str) -> bool {
        marks.chars().enumerate().all(|(n, mark)| {
            matches!(self.get(at + n), Some(TokenTree::Punct(punct))
                if punct.as_char() == mark && (n + 1 == marks.len() || punct.spacing() == Spacing::Joint))
        })
    }

    fn span(&self, at: usize) -> Span {
        self.get(at).or(self.last()).map_or_else(Span::call_site, TokenTree::span)
    }

    fn stream(&self) -> TokenStream {
        self.iter().cloned().collect()
    }
}

pub(crate) fn list(tokens: impl ToTokens) -> Vec<TokenTree> {
    tokens.into_token_stream().into_iter().collect()
}

pub(crate) fn inside(group: &Group) -> Vec<TokenTree> {
    list(group.stream())
}

/// A group like `original`, around other tokens.
pub(crate) fn regroup(original: &Group, tokens: TokenStream) -> TokenTree {
    let mut group = Group::new(original.delimiter(), tokens);
    group.set_span(original.span());
    group.into()
}

/// Makes any brackets around all of `tokens` the macro's own. They mark Rust that would otherwise be
/// a belief or a goal, so rustc must not advise removing them.
pub(crate) fn own_brackets(tokens: &Tokens) -> Vec<TokenTree> {
    let mut tokens = tokens.to_vec();
    if let [TokenTree::Group(group)] = &mut tokens[..]
        && group.delimiter() == Delimiter::Parenthesis
    {
        group.set_span(Span::call_site().located_at(group.span()));
    }
    tokens
}

/// The tokens on one line, with a space wherever the source has a gap.
pub(crate) fn as_typed(tokens: &Tokens) -> String {
    let mut text = String::new();
    for (at, token) in tokens.iter().enumerate() {
        let touches = |before: &TokenTree| {
            let is_joint = matches!(before, TokenTree::Punct(it) if it.spacing() == Spacing::Joint);
            let is_word = |it: &TokenTree| matches!(it, TokenTree::Ident(_));
            let is_adjacent = before.span().end() == token.span().start();
            is_joint
                || tokens.is_word(at - 1, "$crate")
                || (is_adjacent && !(is_word(before) && is_word(token)))
        };
        text.extend(tokens[..at].last().is_some_and(|before| !touches(before)).then_some(' '));
        text += &match token {
            TokenTree::Group(group) => match (group.delimiter(), as_typed(&inside(group))) {
                (Delimiter::Parenthesis, inner) => format!("({inner})"),
                (Delimiter::Bracket, inner) => format!("[{inner}]"),
                (Delimiter::Brace, inner) if inner.is_empty() => "{}".to_owned(),
                (Delimiter::Brace, inner) => format!("{{ {inner} }}"),
                (Delimiter::None, inner) => inner,
            },
            TokenTree::Ident(word) if word == "$crate" => "crate".to_owned(),
            other => other.to_string(),
        };
    }
    text
}

/// A call that `#[track_caller]` places on the user's line. The function's path is our own.
pub(crate) fn call_at(
    place: proc_macro2::Span,
    function: TokenStream,
    arguments: TokenStream,
) -> TokenStream {
    let mut brackets = Group::new(Delimiter::Parenthesis, arguments);
    brackets.set_span(place);
    let mut function = Group::new(Delimiter::Parenthesis, function);
    function.set_span(place);
    [TokenTree::from(function), brackets.into()].into_iter().collect()
}

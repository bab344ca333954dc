//! Input that has come through a user's `macro_rules!`.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::Expr;

use crate::tokens::regroup;

/// Removes the invisible brackets around each fragment, such as a `$body:block`, so that it reads
/// as if it had been typed. An operator's expression gets real ones, since rustc ignores the others
/// in a macro's output.
pub(super) fn unwrap(tokens: TokenStream) -> TokenStream {
    let unwrap_token = |token| {
        let TokenTree::Group(group) = token else { return TokenStream::from(token) };
        let inner = unwrap(group.stream());
        if group.delimiter() != Delimiter::None {
            return regroup(&group, inner).into();
        }
        let Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Range(_)) = syn::parse2(inner.clone())
        else {
            return inner;
        };
        let mut brackets = Group::new(Delimiter::Parenthesis, inner);
        brackets.set_span(Span::call_site().located_at(group.span()));
        TokenTree::from(brackets).into()
    };
    tokens.into_iter().map(unwrap_token).collect()
}

/// The span of the first `word` in the input, or else of its last token.
pub(crate) fn home_of(word: &str, input: &TokenStream) -> Span {
    fn find(word: &str, tokens: TokenStream) -> Option<Span> {
        tokens.into_iter().find_map(|token| match token {
            TokenTree::Group(group) => find(word, group.stream()),
            TokenTree::Ident(name) if name == word => Some(name.span()),
            _ => None,
        })
    }
    let last = || input.clone().into_iter().last().map(|token| token.span());
    find(word, input.clone()).or_else(last).unwrap_or_else(Span::call_site)
}

/// Makes each of `words` one variable, whichever macro's tokens name it, with the hygiene of `home`.
pub(crate) fn unify(tokens: TokenStream, words: &[&str], home: Span) -> TokenStream {
    let unify_token = |token| match token {
        TokenTree::Group(group) => regroup(&group, unify(group.stream(), words, home)),
        TokenTree::Ident(mut name) if words.contains(&&*name.to_string()) => {
            let (span, nowhere) = (name.span(), Span::call_site());
            let is_placed = span.start() != nowhere.start() || span.file() != nowhere.file();
            name.set_span(if is_placed { span.resolved_at(home) } else { home });
            name.into()
        }
        other => other,
    };
    tokens.into_iter().map(unify_token).collect()
}

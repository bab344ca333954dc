//! Collects a macro's errors so that the user sees all of them at once.

use std::fmt::Display;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;

use crate::tokens::regroup;

/// The mistakes found so far. Every stage adds to it and carries on with its best result.
#[derive(Default)]
pub(crate) struct Errors(Vec<syn::Error>);

impl Errors {
    /// Says what is wrong at `span`, and how to fix it.
    pub(crate) fn at(&mut self, span: Span, problem: impl Display, help: impl Display) {
        self.push(syn::Error::new(span, with_help(problem, help)));
    }

    /// Like [`Errors::at`], underlining all of `tokens`.
    pub(crate) fn on(&mut self, tokens: impl ToTokens, problem: impl Display, help: impl Display) {
        self.push(syn::Error::new_spanned(tokens, with_help(problem, help)));
    }

    pub(crate) fn push(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    /// One `compile_error!` for each mistake, in source order.
    pub(crate) fn into_tokens(mut self) -> TokenStream {
        self.0.sort_by_key(|error| error.span().start());
        self.0.iter().map(syn::Error::to_compile_error).collect()
    }

    /// Puts the errors in front of a macro's output, and one of them in each [`placeholder`].
    pub(crate) fn attach_to(self, output: TokenStream) -> TokenStream {
        let Some(any) = self.0.first().and_then(|it| it.into_iter().next()) else { return output };
        let output = fill_placeholders(output, &any.into_compile_error());
        [self.into_tokens(), output].into_iter().collect()
    }

    #[cfg(test)]
    pub(crate) fn into_vec(self) -> Vec<syn::Error> {
        self.0
    }

    #[cfg(test)]
    pub(crate) fn messages(&self) -> Vec<String> {
        self.0.iter().map(ToString::to_string).collect()
    }
}

const PLACEHOLDER: &str = "__mistake";

/// Stands in for an expression that has had its error, without causing another.
pub(crate) fn placeholder() -> TokenStream {
    Ident::new(PLACEHOLDER, Span::call_site()).into_token_stream()
}

pub(crate) fn is_placeholder(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Ident(name)] if name == PLACEHOLDER)
}

/// rustc shows a repeated error once, and says nothing more about an expression that is one.
fn fill_placeholders(tokens: TokenStream, error: &TokenStream) -> TokenStream {
    let fill = |token| match token {
        TokenTree::Group(group) => regroup(&group, fill_placeholders(group.stream(), error)),
        TokenTree::Ident(name) if name == PLACEHOLDER => {
            Group::new(Delimiter::Parenthesis, error.clone()).into()
        }
        other => other,
    };
    tokens.into_iter().map(fill).collect()
}

/// Stable Rust gives macros no way to attach a help line, so it goes in the message.
pub(crate) fn with_help(problem: impl Display, help: impl Display) -> String {
    format!("{problem}\nhelp: {help}")
}

/// The help for an unknown name: the nearest known one, or else `otherwise`.
pub(crate) fn did_you_mean<S: AsRef<str>>(
    name: &str,
    known: impl IntoIterator<Item = S>,
    otherwise: impl Display,
) -> String {
    let name = name.to_lowercase();
    known
        .into_iter()
        .map(|known| (strsim::osa_distance(&name, &known.as_ref().to_lowercase()), known))
        .filter(|(distance, _)| *distance <= name.len().div_ceil(3))
        .min_by_key(|(distance, _)| *distance)
        .map_or_else(
            || otherwise.to_string(),
            |(_, near)| format!("did you mean `{}`?", near.as_ref()),
        )
}

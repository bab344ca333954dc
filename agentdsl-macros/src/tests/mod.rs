//! `agent!` and `behaviour!`, run in-process.

mod agent;
mod behaviour;
mod damage;
mod sparql;

use proc_macro2::{Ident, Span, TokenStream};

use crate::Expand;
use crate::diagnostics::Errors;

/// The output, and each error in the order found.
fn expand(expand: Expand, input: TokenStream) -> (TokenStream, Vec<syn::Error>) {
    let mut errors = Errors::default();
    let output = expand(&Ident::new("agentdsl", Span::call_site()).into(), input, &mut errors);
    (output, errors.into_vec())
}

/// Each case has `«` before the token that its one error is on, and then part of that error.
#[track_caller]
fn check(macro_: Expand, preamble: &str, cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (case, expected) in cases {
        let (before, after) = case.split_once('«').expect("a case marks where its error is");
        let source = format!("{preamble}\n{before}{after}");
        let (_, errors) = expand(macro_, source.parse().expect("a case has balanced brackets"));
        let line = 2 + preamble.matches('\n').count() + before.matches('\n').count();
        let column = before.rsplit('\n').next().map_or(0, str::len);
        let found: Vec<_> = errors
            .iter()
            .map(|error| {
                (error.span().start().line, error.span().start().column, error.to_string())
            })
            .collect();
        if !matches!(&found[..], [(l, c, text)] if (*l, *c) == (line, column) && text.contains(expected))
        {
            wrong.push(format!(
                "{case}\n    wanted ({line}, {column}, {expected:?})\n    found {found:?}"
            ));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

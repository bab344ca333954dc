//! Checks types and patterns with syn.

use proc_macro2::Span;
use syn::parse::Parser;

use super::{At, Tokens};
use crate::diagnostics::Errors;

/// Checks a piece of Rust with syn. If `tokens` is empty, `place` is where it should have been.
pub(crate) fn parse_with<P: Parser>(
    parser: P,
    tokens: &Tokens,
    (what, place): (&str, Span),
    errors: &mut Errors,
) -> Option<P::Output> {
    if tokens.is_empty() {
        errors.push(syn::Error::new(place, format!("expected {what} after this")));
        return None;
    }
    let parsed = parser.parse2(tokens.stream());
    // An error at the end of the input has no token of its own, and would blame the whole macro.
    let place = |error: syn::Error| match error.to_string().starts_with("unexpected end") {
        true => syn::Error::new(
            tokens.span(tokens.len()),
            format!("expected more of {what} after this"),
        ),
        false => error,
    };
    parsed.map_err(|error| errors.push(place(error))).ok()
}

pub(crate) fn parse_type(tokens: &Tokens, place: Span, errors: &mut Errors) -> Option<syn::Type> {
    parse_with(<syn::Type as syn::parse::Parse>::parse, tokens, ("a type", place), errors)
}

pub(crate) fn parse_pattern(tokens: &Tokens, place: Span, errors: &mut Errors) -> Option<syn::Pat> {
    parse_with(syn::Pat::parse_multi_with_leading_vert, tokens, ("a pattern", place), errors)
}

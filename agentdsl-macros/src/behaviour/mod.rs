//! `behaviour!`: a kind, hooks, and a `run`, states or a tree in; a struct that any agent can run out.

mod ast;
mod check;
mod emit;
mod parse;
mod tree;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

use crate::declaration::{cfg, fragments, item};
use crate::diagnostics::Errors;

pub(crate) fn expand(krate: &TokenTree, input: TokenStream, errors: &mut Errors) -> TokenStream {
    let home = input.clone().into_iter().last().map_or_else(Span::call_site, |it| it.span());
    let input = fragments::unify(input, "agent", home);
    let items = item::split(input, &parse::GRAMMAR, errors);
    if let Some(branches) = cfg::branch(&items, parse::has_fields, &quote!(#krate::behaviour)) {
        return branches;
    }
    let Some(mut behaviour) = parse::behaviour(items, errors) else { return TokenStream::new() };
    check::check(&mut behaviour, errors);
    emit::emit(krate, &behaviour, Ident::new("agent", home), errors)
}

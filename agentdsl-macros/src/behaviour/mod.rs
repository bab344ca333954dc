//! `behaviour!`: a kind, hooks, and a `run`, states or a tree in; a struct that any agent can run out.

mod ast;
mod check;
mod emit;
mod parse;
mod tree;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

pub(crate) use self::parse::GRAMMAR;
use crate::code;
use crate::declaration::{cfg, fragments, item};
use crate::diagnostics::Errors;

pub(crate) fn expand(krate: &TokenTree, input: TokenStream, errors: &mut Errors) -> TokenStream {
    let (home, agent) = (fragments::home_of("self", &input), fragments::home_of("agent", &input));
    let input = fragments::unify(input, &["agent"], agent);
    let items = item::split(input, &GRAMMAR, errors);
    if let Some(branches) = cfg::branch(&items, parse::has_fields, &quote!(#krate::behaviour)) {
        return branches;
    }
    let Some(mut behaviour) = parse::behaviour(items, errors) else { return TokenStream::new() };
    check::check(&mut behaviour, errors);
    let (types, items) = emit::emit(krate, &behaviour, Ident::new("agent", agent), errors);
    let items = code::enclose(krate, items, home, errors);
    quote!(#types #items)
}

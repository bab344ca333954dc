//! `agent!`: beliefs, rules, goals and plans in, a struct that the runtime can run out.

mod ast;
mod check;
mod emit;
mod graph;
mod library;
mod lower;
mod parse;

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

pub(crate) use self::parse::GRAMMAR;
use crate::code;
use crate::declaration::{cfg, fragments, item};
use crate::diagnostics::Errors;

pub(crate) fn expand(krate: &TokenTree, input: TokenStream, errors: &mut Errors) -> TokenStream {
    let home = fragments::home_of("self", &input);
    let items = library::without_repeats(item::split(input, &GRAMMAR, errors));
    let again = quote!(#krate::agent);
    if let Some(branches) = cfg::branch(&items, parse::has_fields, &again) {
        return branches;
    }
    if items.first().is_some_and(|first| first.is("module")) {
        return library::declare(&items, errors);
    }
    if let Some(call) = library::include(&items, &again, errors) {
        return call;
    }
    let Some(mut agent) = parse::agent(items, errors) else { return TokenStream::new() };
    let checked = check::check(&mut agent, errors);
    let lowered = lower::lower(&agent, &checked, errors);
    let (types, items) = emit::emit(krate, &agent, &checked, &lowered);
    let items = code::enclose(krate, items, home, errors);
    quote!(#types #items)
}

//! Stands in for `sparql` without the feature `rdf`, and says how to get it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use crate::code::Rewriter;
use crate::declaration::item::Item;
use crate::diagnostics::{Errors, placeholder};
use crate::tokens::{At, Tokens, bindings, find_word};

fn refuse(word: impl ToTokens, errors: &mut Errors) {
    let problem = format!("`{}` needs the feature `rdf`", word.to_token_stream());
    errors.on(word, problem, "add `features = [\"rdf\"]` to `agentdsl` in Cargo.toml");
}

pub(crate) fn rewrite(rewriter: &mut Rewriter<'_>, name: &Ident, _: &Tokens) -> TokenStream {
    refuse(name, rewriter.errors);
    placeholder()
}

pub(crate) fn columns(tokens: &Tokens) -> Vec<Ident> {
    let listed = &tokens[..find_word(tokens, "from").unwrap_or(0)];
    let typed = (0..listed.len()).filter(|at| *at == 0 || listed.is_punct(at - 1, ","));
    typed.flat_map(|at| bindings(&listed[at..=at])).collect()
}

#[derive(Default)]
pub(crate) struct Knowledge;

impl Knowledge {
    pub(crate) fn read(items: &[Item], errors: &mut Errors) -> Self {
        items.iter().take(1).for_each(|item| refuse(&item.head[0], errors));
        Self
    }

    pub(crate) fn mind(&self) -> TokenStream {
        quote!(__rt::Default::default())
    }

    pub(crate) fn table(&self) -> TokenStream {
        TokenStream::new()
    }
}

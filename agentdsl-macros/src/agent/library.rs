//! Plan libraries: `module` and `include`.
//!
//! A library becomes a `macro_rules!` that holds its items. An agent that includes it calls that
//! macro with its own items, and is expanded again with the two spliced together.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::parse::Parse;

use super::parse;
use crate::declaration::item::Item;
use crate::diagnostics::Errors;
use crate::tokens::{At, Tokens, inside, list, parse_with, regroup, text};

/// The items that stand around a library's own, once it is spliced in.
pub(super) enum Marker {
    Start {
        id: Ident,
        fields: Group,
    },
    End,
    /// Some of its items had errors and are left out. These are the names that they declared.
    Broken(Vec<String>),
}

pub(super) fn marker(item: &Item) -> Option<Marker> {
    let head = Some(&item.head[..]).filter(|head| head.is_punct(0, "@"))?;
    match head.group(2, Delimiter::Brace) {
        Some(fields) => Some(Marker::Start { id: head.ident(1)?.clone(), fields: fields.clone() }),
        None if head.is_word(1, "broken") => Some(Marker::Broken(
            (2..head.len()).filter_map(|at| head.ident(at)).map(text).collect(),
        )),
        None => head.is_word(1, "end").then_some(Marker::End),
    }
}

/// Keeps the first copy of a library that is included twice, as through two others.
pub(super) fn without_repeats(mut items: Vec<Item>) -> Vec<Item> {
    let (mut seen, mut skipping) = (Vec::new(), 0);
    items.retain(|item| {
        let was_skipping = skipping > 0;
        match marker(item) {
            Some(Marker::Start { id, .. }) if was_skipping || seen.contains(&id) => skipping += 1,
            Some(Marker::Start { id, .. }) => seen.push(id),
            Some(Marker::End) if was_skipping => skipping -= 1,
            _ => {}
        }
        !was_skipping && skipping == 0
    });
    items
}

/// If there is an `include` left, the call that splices in the first.
pub(super) fn include(
    items: &[Item],
    again: &TokenStream,
    errors: &mut Errors,
) -> Option<TokenStream> {
    let at = items.iter().position(|item| item.is("include"))?;
    let (before, item, after) = (&items[..at], &items[at], &items[at + 1..]);
    item.docs("`include`", &[], errors);
    item.refuse_visibility("`include`", errors);
    let what = ("the path of a plan library", item.head.span(0));
    Some(match parse_with(syn::Path::parse, &item.head[1..], what, errors) {
        Some(path) => quote!(#path! { [#again] [#(#before)*] [#(#after)*] }),
        None => quote!(#again! { #(#before)* #(#after)* }),
    })
}

/// Names are checked where the library is included, since it may use the includer's beliefs.
pub(super) fn declare(items: &[Item], errors: &mut Errors) -> TokenStream {
    let Some((header, items)) = items.split_first() else { return TokenStream::new() };
    let docs = header.docs("a plan library", &[], errors);
    let Some(mut library) = parse::header(header.clone(), errors) else {
        return TokenStream::new();
    };
    if !library.generics.params.is_empty() {
        errors.on(
            &library.generics,
            "a plan library cannot be generic",
            "it may use its includer's generics by name",
        );
    }
    let is_sound = |item: &&Item| {
        let before = errors.count();
        parse::member((*item).clone(), 0, &mut library, errors);
        errors.count() == before
    };
    let (items, lost): (Vec<_>, Vec<_>) = items.iter().partition(is_sound);
    let names = lost.iter().filter_map(|item| item.head.ident(1));
    let broken = (!lost.is_empty()).then(|| quote!(@broken #(#names)*;));
    let fields = header.head.group(header.head.len() - 1, Delimiter::Brace).map(Group::stream);

    let (name, visibility) = (&library.name, &library.visibility);
    // Exported macros share the crate's root, so two libraries of one name need different ones.
    let mut hasher = DefaultHasher::new();
    (quote!(#fields #(#items)*).to_string(), name.span().start(), name.span().file())
        .hash(&mut hasher);
    let carrier = format_ident!("__{name}_{:016x}", hasher.finish());
    let carried = from_own_crate(&list(quote!(@#carrier { #fields }; #(#items)* #broken @end;)));
    let exported = (visibility.to_string() == "pub").then(|| quote!(#[macro_export]));
    quote! {
        #[doc(hidden)]
        #exported
        macro_rules! #carrier {
            ([$($agent:tt)*] [$($before:tt)*] [$($after:tt)*]) => {
                $($agent)*! { $($before)* #carried $($after)* }
            };
        }

        #docs
        #[doc(inline)]
        #visibility use #carrier as #name;
    }
}

/// Makes `crate::` go on meaning the library's crate.
fn from_own_crate(tokens: &Tokens) -> TokenStream {
    let carry = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => vec![regroup(group, from_own_crate(&inside(group)))],
        _ if tokens.is_word(at, "crate") && tokens.is_punct(at + 1, "::") => {
            vec![Punct::new('$', Spacing::Alone).into(), token.clone()]
        }
        _ => vec![token.clone()],
    };
    tokens.iter().enumerate().flat_map(carry).collect()
}

//! `#[cfg]` on items and fields.
//!
//! A macro cannot evaluate a condition, so it calls itself twice, once for each answer, and lets
//! the compiler pick. Every check then sees exactly the program that is being built.

use proc_macro2::{Delimiter, TokenStream};
use quote::quote;

use super::fields;
use super::item::{Attribute, Item, take_attributes};
use crate::tokens::{At, inside, regroup};

/// If anything is conditional, the two calls of `again` that settle the first condition.
pub(crate) fn branch(
    items: &[Item],
    has_fields: fn(&Item) -> bool,
    again: &TokenStream,
) -> Option<TokenStream> {
    let mut first = None;
    let _ = settle(items, has_fields, &mut |attribute| {
        first = first.take().or_else(|| condition(attribute));
        None
    });
    let first = first?;
    let name = first.to_string();
    let [yes, no] = [true, false].map(|answer| {
        settle(items, has_fields, &mut |it| (condition(it)?.to_string() == name).then_some(answer))
    });
    Some(quote! {
        #[cfg(#first)] #again! { #(#yes)* }
        #[cfg(not(#first))] #again! { #(#no)* }
    })
}

fn condition(attribute: &Attribute) -> Option<TokenStream> {
    let words =
        inside(attribute.tokens.group(1, Delimiter::Bracket).filter(|_| attribute.is("cfg"))?);
    Some(words.group(1, Delimiter::Parenthesis)?.stream())
}

type Answers<'a> = dyn FnMut(&Attribute) -> Option<bool> + 'a;

/// Removes the attributes that are answered, and says whether their owner stays.
fn keep(attributes: &mut Vec<Attribute>, answer: &mut Answers<'_>) -> bool {
    let mut stays = true;
    attributes.retain(|attribute| answer(attribute).inspect(|holds| stays &= holds).is_none());
    stays
}

fn settle(items: &[Item], has_fields: fn(&Item) -> bool, answer: &mut Answers<'_>) -> Vec<Item> {
    let mut settled = Vec::new();
    for mut item in items.iter().cloned() {
        if !keep(&mut item.attributes, answer) {
            if has_fields(&item) {
                return Vec::new();
            }
            continue;
        }
        let last = item.head.len().saturating_sub(1);
        if let Some(braces) = item.head.group(last, Delimiter::Brace).filter(|_| has_fields(&item))
        {
            let tokens = inside(braces);
            let fields = fields::split(&tokens).into_iter().filter_map(|mut field| {
                let mut attributes = take_attributes(&mut field);
                keep(&mut attributes, answer).then(|| quote!(#(#attributes)* #(#field)*,))
            });
            item.head[last] = regroup(braces, fields.collect());
        }
        settled.push(item);
    }
    settled
}

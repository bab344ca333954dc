//! Turns BSPL names into Rust identifiers, and keeps names in one namespace apart.
//!
//! A keyword becomes raw (`r#type`), or gains an underscore where Rust has no raw form (`self_`,
//! `Self_`). A leading digit gains an underscore before it (`_2fa`). Characters that Rust does not
//! allow are dropped, and a name with nothing left is `unnamed`.

use std::collections::{BTreeMap, BTreeSet};

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span};

use crate::protocol::syntax::tree::Name;

pub(super) fn snake(name: &str) -> String {
    legal(&name.to_snake_case(), "unnamed")
}

pub(super) fn camel(name: &str) -> String {
    legal(&name.to_upper_camel_case(), "Unnamed")
}

fn legal(name: &str, if_empty: &str) -> String {
    // Not every letter or digit may be in an identifier, and only the lexer knows which.
    let allowed = |character: char, prefix: &str| {
        character.is_ascii() || parses_as_ident(&format!("{prefix}{character}"))
    };
    let name: String = name.chars().filter(|&character| allowed(character, "x")).collect();
    match name.chars().next() {
        None => if_empty.to_owned(),
        Some(first) if first.is_ascii_digit() || !allowed(first, "") => format!("_{name}"),
        Some(_) => name,
    }
}

fn parses_as_ident(text: &str) -> bool {
    syn::parse_str::<Ident>(text).is_ok()
}

/// `text` must come from [`snake`] or [`camel`], perhaps with a suffix.
pub(super) fn ident(text: &str, span: Span) -> Ident {
    match text {
        "self" | "Self" | "crate" | "super" | "_" => Ident::new(&format!("{text}_"), span),
        // syn serves every edition, so it does not count `gen` as a keyword.
        _ if text == "gen" || !parses_as_ident(text) => Ident::new_raw(text, span),
        _ => Ident::new(text, span),
    }
}

/// The module of each protocol.
pub(super) fn modules<'a>(titles: impl Iterator<Item = &'a Name> + Clone) -> Vec<Ident> {
    let names = number_repeats(titles.clone().map(|title| snake(&title.text)).collect(), "_");
    names.iter().zip(titles).map(|(name, title)| ident(name, title.place.span)).collect()
}

/// Leaves the first use of each name alone, and numbers later ones from 2, passing over any number
/// that would give another of the names.
pub(super) fn number_repeats(names: Vec<String>, separator: &str) -> Vec<String> {
    let mut taken: BTreeSet<String> = names.iter().cloned().collect();
    let mut last_number = BTreeMap::new();
    let number = |name: String| {
        let Some(last) = last_number.get_mut(&name) else {
            last_number.insert(name.clone(), 1);
            return name;
        };
        loop {
            *last += 1;
            let numbered = format!("{name}{separator}{last}");
            if taken.insert(numbered.clone()) {
                return numbered;
            }
        }
    };
    names.into_iter().map(number).collect()
}

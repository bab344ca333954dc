//! Half-typed input gives errors, a usable model and a module, and never a panic.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};

use super::model::{FILE, INLINE};
use super::{read_text, read_tokens};
use crate::diagnostics::Errors;
use crate::protocol::{Read, print};

/// Reads the input, and checks that whatever came of it can be printed.
fn expand_tokens(input: TokenStream, file: &str) -> (Read, Errors) {
    let (read, mut errors) = read_tokens(input, file);
    let krate = Ident::new("agentdsl", Span::call_site()).into();
    let output = print(&krate, &read, &mut errors);
    assert_eq!(output.is_empty(), read.protocols.is_empty() && read.files.is_empty());
    (read, errors)
}

fn expand_text(input: &str, file: &str) -> (Read, Errors) {
    expand_tokens(input.parse().unwrap(), file)
}

/// The tokens whose position in reading order `keep` accepts. A group counts as one, before its
/// contents.
fn filter(input: TokenStream, position: &mut usize, keep: &dyn Fn(usize) -> bool) -> TokenStream {
    let mut output = Vec::new();
    for mut tree in input {
        let kept = keep(*position);
        *position += 1;
        if let TokenTree::Group(group) = &tree {
            tree = Group::new(group.delimiter(), filter(group.stream(), position, keep)).into();
        }
        output.extend(kept.then_some(tree));
    }
    output.into_iter().collect()
}

#[test]
fn input_cut_at_or_missing_any_token() {
    let input: TokenStream = INLINE.parse().unwrap();
    let mut length = 0;
    filter(input.clone(), &mut length, &|_| true);
    let mut was_read = false;
    for cut in 0..=length {
        let (read, errors) = expand_tokens(filter(input.clone(), &mut 0, &|it| it < cut), FILE);
        let is_read = read.protocols.first().is_some_and(|protocol| protocol.title == "Lot Sale");
        assert!(is_read || (!was_read && errors.count() > 0), "cut at {cut}");
        was_read = is_read;
        expand_tokens(filter(input.clone(), &mut 0, &|it| it != cut), FILE);
    }
    assert!(was_read);
}

#[test]
fn a_file_cut_at_or_missing_any_character() {
    let closing_brace = FILE.rfind('}').unwrap();
    for (cut, character) in FILE.char_indices() {
        let (read, errors) = expand_text(INLINE, &FILE[..cut]);
        assert_eq!(read.protocols[0].title, "Lot Sale");
        assert_eq!(errors.count() > 0, cut <= closing_brace, "cut at {cut}");
        expand_text(INLINE, &[&FILE[..cut], &FILE[cut + character.len_utf8()..]].concat());
    }
}

#[test]
fn a_file_with_a_stray_character_anywhere() {
    for (at, _) in FILE.char_indices() {
        for stray in ["{", "}", "[", "(", "<", ":", ",", "→", "\0"] {
            let (read, _) = read_text(INLINE, &[&FILE[..at], stray, &FILE[at..]].concat());
            assert_eq!(read.protocols[0].title, "Lot Sale");
        }
    }
}

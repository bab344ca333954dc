//! Half-typed and garbled input never panics a macro, and a broken item spares the others.

use std::panic::catch_unwind;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;

use super::expand;
use crate::declaration::item::{self, Grammar};
use crate::diagnostics::Errors;
use crate::tokens::{At, inside, list, regroup};
use crate::{Expand, agent, behaviour};

const FIXTURE: [&str; 3] = [
    include_str!("../../../tests/fixture/src/agents.rs"),
    include_str!("../../../tests/fixture/src/behaviours.rs"),
    include_str!("../../../tests/fixture/src/libraries.rs"),
];

struct Sample {
    expand: Expand,
    header: TokenStream,
    items: Vec<Vec<TokenTree>>,
}

/// Each call of a macro in the fixture, without the `#[cfg]`s and `include`s that put off its work.
fn samples() -> Vec<Sample> {
    let macros: [(_, Expand, Grammar); 2] = [
        ("agent", agent::expand, agent::GRAMMAR),
        ("behaviour", behaviour::expand, behaviour::GRAMMAR),
    ];
    let mut samples = Vec::new();
    for source in FIXTURE {
        let source = source.replace("#[cfg(", "#[doc(");
        let tokens = list(source.parse::<TokenStream>().expect("the fixture is Rust"));
        for (at, (name, expand, grammar)) in
            (0..tokens.len()).flat_map(|at| macros.iter().map(move |it| (at, it)))
        {
            let input = tokens.group(at + 2, Delimiter::Brace).filter(|_| tokens.is_word(at, name));
            let Some(input) = input else { continue };
            let items = item::split(input.stream(), grammar, &mut Errors::default());
            let members = items[1..].iter().filter(|item| !item.is("include"));
            let (header, items) = (items[0].to_token_stream(), members.map(list).collect());
            samples.push(Sample { expand: *expand, header, items });
        }
    }
    assert!(samples.len() > 10, "the fixture has moved");
    samples
}

/// Every way to stop typing partway, with the brackets still closed.
fn cuts(tokens: &[TokenTree]) -> Vec<TokenStream> {
    let mut all = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        all.push(tokens[..at].stream());
        if let TokenTree::Group(group) = token {
            let finish = |cut| tokens[..at].iter().cloned().chain([regroup(group, cut)]).collect();
            all.extend(cuts(&inside(group)).into_iter().map(finish));
        }
    }
    all
}

/// Deletes, repeats or swaps a token, at any depth.
fn garble(mut tokens: Vec<TokenTree>, rng: &mut fastrand::Rng) -> Vec<TokenTree> {
    let (Some(at), Some(other)) = (rng.choice(0..tokens.len()), rng.choice(0..tokens.len())) else {
        return tokens;
    };
    match (&tokens[at], rng.u8(..12)) {
        (TokenTree::Group(group), 3..) => {
            tokens[at] = regroup(group, garble(inside(group), rng).stream());
        }
        (_, choice) if choice % 3 == 0 => drop(tokens.remove(at)),
        (token, choice) if choice % 3 == 1 => tokens.insert(other, token.clone()),
        _ => tokens.swap(at, other),
    }
    tokens
}

fn output(macro_: Expand, input: &TokenStream) -> String {
    let run = std::panic::AssertUnwindSafe(|| expand(macro_, input.clone()).0.to_string());
    catch_unwind(run).unwrap_or_else(|_| panic!("the macro panicked on: {input}"))
}

impl Sample {
    /// Expands a damaged item between the header and a sound one, which must come through.
    fn assert_spares_others(&self, damaged: &TokenStream) {
        let header = &self.header;
        let input = quote::quote!(#header #damaged; fn survivor() {});
        assert!(output(self.expand, &input).contains("fn survivor"), "lost the rest of: {input}");
    }
}

#[test]
fn an_item_cut_at_any_token_spares_the_others() {
    for sample in samples() {
        for cut in cuts(&list(&sample.header)) {
            output(sample.expand, &cut);
        }
        for cut in sample.items.iter().flat_map(|item| cuts(item)) {
            sample.assert_spares_others(&cut);
        }
    }
}

#[test]
fn a_garbled_item_spares_the_others() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for sample in samples() {
        for item in sample.items.iter().cycle().take(sample.items.len() * 15) {
            let once = garble(item.clone(), rng);
            sample.assert_spares_others(&garble(once.clone(), rng).stream());
            sample.assert_spares_others(&once.stream());
        }
    }
}

/// With all its declarations in place, a damaged item gets as far as being printed.
#[test]
fn a_garbled_whole_never_panics() {
    let rng = &mut fastrand::Rng::with_seed(2);
    for Sample { expand, header, items } in samples() {
        for _ in 0..60 {
            let parts = [list(&header)].into_iter().chain(items.clone());
            let parts =
                parts.flat_map(|part| if rng.u8(..5) == 0 { garble(part, rng) } else { part });
            output(expand, &parts.collect());
        }
    }
}

//! The names that code uses and binds, and the names that the macros make.

use std::collections::BTreeSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;

use super::{At, Tokens, closure_parameters, inside, regroup};

/// Where a variable is first named, at any depth.
pub(crate) fn find_variable(tokens: &Tokens, word: &str) -> Option<Span> {
    tokens.iter().enumerate().find_map(|(at, token)| match token {
        TokenTree::Group(group) => find_variable(&inside(group), word),
        _ => (tokens.is_word(at, word) && !is_member(tokens, at)).then(|| token.span()),
    })
}

/// Whether the name at `at` follows a `.` or a `::`, and so is no variable.
pub(crate) fn is_member(tokens: &Tokens, at: usize) -> bool {
    let after = |marks: &str| at >= marks.len() && tokens.is_punct(at - marks.len(), marks);
    (after(".") && !after("..")) || after("::")
}

/// Every name that could be a use of a variable, including those inside format strings and SPARQL.
pub(crate) fn mentions(tokens: &Tokens) -> BTreeSet<String> {
    fn collect(tokens: &Tokens, in_sparql: bool, names: &mut BTreeSet<String>) {
        let is_gap = |c: char| c != '_' && !c.is_alphanumeric();
        for (at, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Ident(name) if !is_member(tokens, at) => _ = names.insert(text(name)),
                TokenTree::Group(group) => {
                    collect(&inside(group), at > 1 && tokens.is_word(at - 2, "sparql"), names);
                }
                TokenTree::Literal(literal) if in_sparql => {
                    let literal = literal.to_string();
                    let values =
                        literal.split('$').skip(1).filter_map(|it| it.split(is_gap).next());
                    names.extend(values.map(str::to_owned));
                }
                TokenTree::Literal(literal) => {
                    let literal = literal.to_string();
                    let holes =
                        literal.split('{').skip(1).filter_map(|it| Some(it.split_once('}')?.0));
                    names.extend(holes.flat_map(|it| it.split(is_gap)).map(str::to_owned));
                }
                _ => {}
            }
        }
    }
    let mut names = BTreeSet::new();
    collect(tokens, false, &mut names);
    names
}

/// The names that Rust code may bind for itself, and perhaps others.
pub(crate) fn rebound(tokens: &Tokens) -> BTreeSet<String> {
    let until = |from: usize, stop: &dyn Fn(usize) -> bool| {
        &tokens[from..(from..tokens.len()).find(|at| stop(*at)).unwrap_or(tokens.len())]
    };
    let mut names = BTreeSet::new();
    for (at, token) in tokens.iter().enumerate() {
        let pattern = match token {
            TokenTree::Group(group) => {
                names.extend(rebound(&inside(group)));
                continue;
            }
            _ if tokens.is_word(at, "let") => until(at, &|at| tokens.is_punct(at, "=")),
            _ if tokens.is_word(at, "for") => until(at, &|at| tokens.is_word(at, "in")),
            _ if tokens.is_word(at, "matches") => until(at, &|end| end == at + 3),
            _ if tokens.is_punct(at, "=>") => &tokens[..at],
            _ => &tokens[at..closure_parameters(tokens, at).unwrap_or(at)],
        };
        names.extend(mentions(pattern));
    }
    names
}

/// Whether a name is spelt as a variable is, and not as a constant, a variant or a keyword.
pub(crate) fn is_variable(name: &Ident) -> bool {
    let word = name.to_string();
    let lower = text(name).trim_start_matches('_').starts_with(|c: char| !c.is_uppercase());
    lower
        && !matches!(&*word, "box" | "crate" | "false" | "mut" | "ref" | "self" | "super" | "true")
}

/// Whether a word can name something, as no keyword can.
pub(crate) fn is_identifier(word: &Ident) -> bool {
    syn::parse2::<Ident>(word.to_token_stream()).is_ok()
}

/// The variables that a Rust pattern binds.
pub(crate) fn bindings(pattern: &Tokens) -> Vec<Ident> {
    let bound = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => bindings(&inside(group)),
        TokenTree::Ident(name)
            if is_variable(name) && !is_member(pattern, at) && !pattern.is_punct(at + 1, ":") =>
        {
            vec![name.clone()]
        }
        _ => Vec::new(),
    };
    pattern.iter().enumerate().flat_map(bound).collect()
}

/// A name as its user says it, without any `r#`.
pub(crate) fn text(name: &Ident) -> String {
    name.unraw().to_string()
}

pub(crate) fn camel_case(name: &Ident) -> Ident {
    identifier(&text(name).to_upper_camel_case(), name.span())
}

pub(crate) fn snake_case(name: &Ident) -> Ident {
    identifier(&text(name).to_snake_case(), name.span())
}

/// Makes a usable name even of a keyword.
fn identifier(word: &str, span: Span) -> Ident {
    let candidates =
        [word.to_owned(), format!("r#{word}"), format!("{word}_"), format!("_{word}_")];
    let usable =
        candidates.iter().filter(|it| *it != "gen").find_map(|it| syn::parse_str::<Ident>(it).ok());
    usable.map_or_else(
        || Ident::new("unnamed", span),
        |mut name| {
            name.set_span(span);
            name
        },
    )
}

/// `prefix_name`, at the name's place.
pub(crate) fn prefixed(prefix: &str, name: &Ident) -> Ident {
    format_ident!("{prefix}_{}", name.unraw(), span = name.span())
}

/// A variable that the user's code cannot see, and that errors show at `place`.
pub(crate) fn local(name: &str, place: Span) -> Ident {
    Ident::new(name, Span::call_site().located_at(place))
}

/// The same name, as one that the user's code cannot see.
pub(crate) fn hidden(name: &Ident) -> Ident {
    let mut hidden = name.clone();
    hidden.set_span(Span::call_site());
    hidden
}

/// Makes paths that start with `self::` or `super::` mean the same from `depth` modules further in.
pub(crate) fn from_inner_module(tokens: &Tokens, depth: usize) -> TokenStream {
    let mut moved = TokenStream::new();
    for (at, token) in tokens.iter().enumerate() {
        let starts_path = tokens.is_punct(at + 1, "::") && !is_member(tokens, at);
        let supers = std::iter::repeat_n(quote!(super), depth);
        match token {
            TokenTree::Group(group) => {
                moved.extend([regroup(group, from_inner_module(&inside(group), depth))])
            }
            TokenTree::Ident(word) if starts_path && word == "self" => {
                moved.extend(quote!(#(#supers)::*))
            }
            TokenTree::Ident(word) if starts_path && word == "super" => {
                moved.extend(quote!(#(#supers::)* #word));
            }
            _ => moved.extend([token.clone()]),
        }
    }
    moved
}

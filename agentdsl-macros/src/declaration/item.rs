//! Cuts a macro's input into items, so that a mistake in one leaves the others whole.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use crate::code::statement::{arm_body_end, starts_function};
use crate::diagnostics::{Errors, did_you_mean};
use crate::tokens::{At, Tokens, inside, list};

/// One declaration, plan or function.
#[derive(Clone)]
pub(crate) struct Item {
    pub attributes: Vec<Attribute>,
    pub visibility: Vec<TokenTree>,
    /// Up to the `;`, the `=>`, or the end of a final `{ .. }`.
    pub head: Vec<TokenTree>,
    /// What follows `=>`.
    pub body: Option<Vec<TokenTree>>,
}

#[derive(Clone)]
pub(crate) struct Attribute {
    pub name: Option<Ident>,
    /// The `#` and the brackets.
    pub tokens: Vec<TokenTree>,
}

/// What a macro's items look like.
pub(crate) struct Grammar {
    /// The words that start an item which ends at its first `{ .. }`.
    pub braced: &'static [&'static str],
    /// The words that start any other item.
    pub others: &'static [&'static str],
}

const FUNCTION: &[&str] = &["fn", "async", "const"];

pub(crate) fn split(input: TokenStream, grammar: &Grammar, errors: &mut Errors) -> Vec<Item> {
    let tokens = list(super::fragments::unwrap(input));
    let (mut items, mut rest) = (Vec::new(), &tokens[..]);
    while !rest.is_empty() {
        if rest.is_punct(0, ";") || rest.is_punct(0, ",") {
            rest = &rest[1..];
            continue;
        }
        let attributes = take_attributes(&mut rest);
        let visibility = take_visibility(&mut rest);
        let (head, body) = take_rest(&mut rest, grammar, errors);
        if head.is_empty() && body.is_none() {
            errors.at(
                tokens.span(tokens.len() - rest.len()),
                "expected an item",
                "finish it, or remove this",
            );
        } else {
            items.push(Item { attributes, visibility, head, body });
        }
    }
    items
}

fn take(rest: &mut &Tokens, count: usize) -> Vec<TokenTree> {
    let (taken, left) = rest.split_at(count.min(rest.len()));
    *rest = left;
    taken.to_vec()
}

pub(crate) fn take_attributes(rest: &mut &Tokens) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    while let Some(brackets) = rest.group(1, Delimiter::Bracket).filter(|_| rest.is_punct(0, "#")) {
        let name = inside(brackets).ident(0).cloned();
        attributes.push(Attribute { name, tokens: take(rest, 2) });
    }
    attributes
}

pub(crate) fn take_visibility(rest: &mut &Tokens) -> Vec<TokenTree> {
    let restricted = rest.group(1, Delimiter::Parenthesis).is_some();
    take(rest, if rest.is_word(0, "pub") { 1 + usize::from(restricted) } else { 0 })
}

fn take_rest(
    rest: &mut &Tokens,
    grammar: &Grammar,
    errors: &mut Errors,
) -> (Vec<TokenTree>, Option<Vec<TokenTree>>) {
    let tokens = *rest;
    let braced =
        grammar.braced.iter().any(|word| tokens.is_word(0, word)) || starts_function(tokens);
    for at in 0..tokens.len() {
        if tokens.is_punct(at, ";") {
            return (take(rest, at), None);
        }
        if braced && tokens.group(at, Delimiter::Brace).is_some() {
            return (take(rest, at + 1), None);
        }
        if tokens.is_punct(at, "=>") {
            let head = take(rest, at);
            take(rest, 2);
            let end = arm_body_end(rest);
            let next = (1..end).find(|at| starts_item(rest, *at, tokens, grammar));
            if let Some(next) = next {
                errors.at(
                    rest.span(next - 1),
                    "expected `,` after this",
                    "end a plan's expression with `,`",
                );
            }
            return (head, Some(take(rest, next.unwrap_or(end))));
        }
        if at > 0 && starts_item(tokens, at, tokens, grammar) {
            let is_declaration = tokens.group(at - 1, Delimiter::Brace).is_none();
            if is_declaration {
                errors.at(
                    tokens.span(at - 1),
                    "expected `;` after this",
                    "end a declaration with `;`",
                );
            }
            return (take(rest, at), None);
        }
    }
    (take(rest, tokens.len()), None)
}

/// Whether the token at `at` looks like an item's first, on a new line and indented no more than
/// `item`. Only used to recover from a missing `;` or `,`.
fn starts_item(tokens: &Tokens, at: usize, item: &Tokens, grammar: &Grammar) -> bool {
    let mut words = grammar.braced.iter().chain(grammar.others).chain(FUNCTION).chain(&["pub"]);
    let looks_right = words.any(|word| tokens.is_word(at, word))
        || ["+", "-", "#"]
            .iter()
            .any(|mark| tokens.is_punct(at, mark) && !tokens.is_punct(at, "->"));
    looks_right && !tokens.is_punct(at - 1, ",") && {
        let (here, first) = (tokens[at].span(), item[0].span());
        here.start().line > tokens[at - 1].span().end().line
            && here.start().column <= first.start().column
            && here.file() == first.file()
    }
}

impl Item {
    pub(crate) fn is(&self, word: &str) -> bool {
        self.head.is_word(0, word)
    }

    pub(crate) fn is_function(&self) -> bool {
        FUNCTION.iter().any(|word| self.is(word))
    }

    pub(crate) fn is_public(&self) -> bool {
        !self.visibility.is_empty()
    }

    /// Takes out `#[name]`, if it is there.
    pub(crate) fn take_flag(&mut self, name: &str) -> Option<Ident> {
        let at = self.attributes.iter().position(|attribute| attribute.is(name))?;
        self.attributes.remove(at).name
    }

    /// The doc comments. Any other attribute that is left is an error.
    pub(crate) fn docs(&self, what: &str, known: &[&str], errors: &mut Errors) -> TokenStream {
        self.forwarded(&["doc"], what, known, errors)
    }

    /// The attributes that set lint levels, for something that becomes a `match` arm.
    pub(crate) fn lints(&self, what: &str, known: &[&str], errors: &mut Errors) -> TokenStream {
        let mut item = self.clone();
        item.attributes.retain(|attribute| !attribute.is("doc"));
        item.forwarded(&["allow", "expect", "warn", "deny", "forbid"], what, known, errors)
    }

    fn forwarded(
        &self,
        names: &[&str],
        what: &str,
        known: &[&str],
        errors: &mut Errors,
    ) -> TokenStream {
        let (kept, refused): (Vec<_>, Vec<_>) = self
            .attributes
            .iter()
            .partition(|attribute| names.iter().any(|name| attribute.is(name)));
        for attribute in refused {
            let name = attribute.name.as_ref().map(ToString::to_string).unwrap_or_default();
            let takes: String = known.iter().map(|it| format!("`#[{it}]`, ")).collect();
            let help =
                did_you_mean(&name, known, format!("it takes {takes}`#[cfg]` and doc comments"));
            errors.on(attribute, format!("`#[{name}]` does not apply to {what}"), help);
        }
        quote!(#(#kept)*)
    }

    pub(crate) fn refuse_visibility(&self, what: &str, errors: &mut Errors) {
        if self.is_public() {
            errors.on(self.visibility.stream(), format!("{what} cannot be `pub`"), "remove this");
        }
    }
}

impl Attribute {
    pub(crate) fn is(&self, name: &str) -> bool {
        self.name.as_ref().is_some_and(|it| it == name)
    }
}

impl ToTokens for Attribute {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.tokens.iter().cloned());
    }
}

/// Prints the item so that splitting gives it again.
impl ToTokens for Item {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attributes, visibility, head, body } = self;
        let body = body.iter().map(|body| quote!(=> #(#body)*));
        tokens.extend(quote!(#(#attributes)* #(#visibility)* #(#head)* #(#body)* ;));
    }
}

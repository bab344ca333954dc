//! Reading Rust as flat lists of tokens, which works on half-typed code too.

use std::collections::BTreeSet;

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::parse::Parser;

use crate::diagnostics::Errors;

pub(crate) type Tokens = [TokenTree];

/// Questions about the token at a position, which may be past the end.
pub(crate) trait At {
    fn ident(&self, at: usize) -> Option<&Ident>;
    fn group(&self, at: usize, delimiter: Delimiter) -> Option<&Group>;
    fn is_word(&self, at: usize, word: &str) -> bool;
    /// Whether these punctuation marks start here, joined together.
    fn is_punct(&self, at: usize, marks: &str) -> bool;
    /// The span to blame for what is, or should be, here.
    fn span(&self, at: usize) -> Span;
    fn stream(&self) -> TokenStream;
}

impl At for Tokens {
    fn ident(&self, at: usize) -> Option<&Ident> {
        if let TokenTree::Ident(ident) = self.get(at)? { Some(ident) } else { None }
    }

    fn group(&self, at: usize, delimiter: Delimiter) -> Option<&Group> {
        match self.get(at)? {
            TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
            _ => None,
        }
    }

    fn is_word(&self, at: usize, word: &str) -> bool {
        self.ident(at).is_some_and(|ident| ident == word)
    }

    fn is_punct(&self, at: usize, marks: &str) -> bool {
        marks.chars().enumerate().all(|(n, mark)| {
            matches!(self.get(at + n), Some(TokenTree::Punct(punct))
                if punct.as_char() == mark && (n + 1 == marks.len() || punct.spacing() == Spacing::Joint))
        })
    }

    fn span(&self, at: usize) -> Span {
        self.get(at).or(self.last()).map_or_else(Span::call_site, TokenTree::span)
    }

    fn stream(&self) -> TokenStream {
        self.iter().cloned().collect()
    }
}

pub(crate) fn list(tokens: impl ToTokens) -> Vec<TokenTree> {
    tokens.into_token_stream().into_iter().collect()
}

pub(crate) fn inside(group: &Group) -> Vec<TokenTree> {
    list(group.stream())
}

/// A group like `original`, around other tokens.
pub(crate) fn regroup(original: &Group, tokens: TokenStream) -> TokenTree {
    let mut group = Group::new(original.delimiter(), tokens);
    group.set_span(original.span());
    group.into()
}

/// Makes any brackets around all of `tokens` the macro's own. They mark Rust that would otherwise be
/// a belief or a goal, so rustc must not advise removing them.
pub(crate) fn own_brackets(tokens: &Tokens) -> Vec<TokenTree> {
    let mut tokens = tokens.to_vec();
    if let [TokenTree::Group(group)] = &mut tokens[..]
        && group.delimiter() == Delimiter::Parenthesis
    {
        group.set_span(Span::call_site().located_at(group.span()));
    }
    tokens
}

/// Whether an operand, not an operator, would come at `at`.
pub(crate) fn expects_operand(tokens: &Tokens, at: usize) -> bool {
    const BEFORE_OPERAND: &[&str] =
        &["async", "break", "do", "else", "if", "in", "match", "move", "mut", "return", "while"];
    match at.checked_sub(1).map(|before| &tokens[before]) {
        None => true,
        Some(TokenTree::Punct(punct)) => punct.as_char() != '?',
        Some(TokenTree::Ident(word)) => BEFORE_OPERAND.iter().any(|it| word == it),
        Some(_) => false,
    }
}

/// If a closure's parameters start at `at`, the position after them.
pub(crate) fn closure_parameters(tokens: &Tokens, at: usize) -> Option<usize> {
    let second_bar = at > 0 && tokens.is_punct(at - 1, "||");
    let after_generics =
        at > 0 && tokens.is_punct(at - 1, ">") && !(at > 1 && tokens.is_punct(at - 2, "=>"));
    if !tokens.is_punct(at, "|") || second_bar || after_generics || !expects_operand(tokens, at) {
        return None;
    }
    (at + 1..tokens.len()).find(|end| tokens.is_punct(*end, "|")).map(|end| end + 1)
}

/// The position after the `>` that closes the `<` at `at`.
pub(crate) fn after_angles(tokens: &Tokens, at: usize) -> usize {
    let mut depth = 0;
    for at in at..tokens.len() {
        if tokens.is_punct(at, "<") {
            depth += 1;
        } else if tokens.is_punct(at, ">") && !tokens.is_punct(at - 1, "->") {
            depth -= 1;
            if depth == 0 {
                return at + 1;
            }
        }
    }
    tokens.len()
}

/// The first position in an expression that `stop` accepts, outside `<..>` and `|..|`.
pub(crate) fn find_in_expression(
    tokens: &Tokens,
    from: usize,
    stop: impl Fn(usize) -> bool,
) -> usize {
    let mut at = from;
    while at < tokens.len() && !stop(at) {
        let (rest, here) = (&tokens[from..], at - from);
        at = if opens_generics(rest, here) {
            after_angles(tokens, at)
        } else {
            closure_parameters(rest, here).map_or(at + 1, |end| from + end)
        };
    }
    at
}

/// Whether there is a `<` at `at` in an expression, and it is no operator.
fn opens_generics(tokens: &Tokens, at: usize) -> bool {
    if !tokens.is_punct(at, "<") || tokens.is_punct(at, "<=") {
        return false;
    }
    let in_path = |at: &usize| {
        tokens.is_punct(*at, ":") || (tokens.ident(*at).is_some() && !tokens.is_word(*at, "as"))
    };
    let before_path = (0..at).rev().find(|at| !in_path(at));
    let in_type = before_path.is_some_and(|before| {
        tokens.is_word(before, "as") || (before > 0 && tokens.is_punct(before - 1, "->"))
    });
    let is_shift = at > 0 && tokens.is_punct(at - 1, "<<");
    in_type || (expects_operand(tokens, at) && !is_shift)
}

/// The first position in a type that `stop` accepts, outside `<..>`.
pub(crate) fn find_in_type(tokens: &Tokens, mut at: usize, stop: impl Fn(usize) -> bool) -> usize {
    while at < tokens.len() && !stop(at) {
        at = if tokens.is_punct(at, "<") { after_angles(tokens, at) } else { at + 1 };
    }
    at
}

/// Where the expression that starts at `from` ends, at the latest.
pub(crate) fn expression_end(tokens: &Tokens, from: usize) -> usize {
    find_in_expression(tokens, from, |at| tokens.is_punct(at, ",") || tokens.is_punct(at, ";"))
}

/// Splits at commas, given how to find the end of the part that starts at a position.
pub(crate) fn split(tokens: &Tokens, end_of: impl Fn(usize) -> usize) -> Vec<&Tokens> {
    let mut parts = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let end = end_of(at);
        parts.push(&tokens[at..end]);
        at = end + 1;
    }
    parts
}

pub(crate) fn split_expressions(tokens: &Tokens) -> Vec<&Tokens> {
    split(tokens, |from| find_in_expression(tokens, from, |at| tokens.is_punct(at, ",")))
}

pub(crate) fn split_types(tokens: &Tokens) -> Vec<&Tokens> {
    split(tokens, |from| find_in_type(tokens, from, |at| tokens.is_punct(at, ",")))
}

/// The position of a `:` that is not part of `::`.
pub(crate) fn find_colon(tokens: &Tokens) -> Option<usize> {
    (0..tokens.len()).find(|at| {
        tokens.is_punct(*at, ":")
            && !tokens.is_punct(*at, "::")
            && !(*at > 0 && tokens.is_punct(at - 1, "::"))
    })
}

pub(crate) fn find_word(tokens: &Tokens, word: &str) -> Option<usize> {
    (0..tokens.len()).find(|at| tokens.is_word(*at, word))
}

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

/// Every name that could be a use of a variable, including those inside format strings.
pub(crate) fn mentions(tokens: &Tokens) -> BTreeSet<String> {
    fn collect(tokens: &Tokens, names: &mut BTreeSet<String>) {
        for (at, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Ident(name) if !is_member(tokens, at) => _ = names.insert(text(name)),
                TokenTree::Group(group) => collect(&inside(group), names),
                TokenTree::Literal(literal) => {
                    let literal = literal.to_string();
                    let holes =
                        literal.split('{').skip(1).filter_map(|it| Some(it.split_once('}')?.0));
                    let words =
                        holes.flat_map(|it| it.split(|c: char| c != '_' && !c.is_alphanumeric()));
                    names.extend(words.map(str::to_owned));
                }
                _ => {}
            }
        }
    }
    let mut names = BTreeSet::new();
    collect(tokens, &mut names);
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

/// The tokens on one line, with a space wherever the source has a gap.
pub(crate) fn as_typed(tokens: &Tokens) -> String {
    let mut text = String::new();
    for (at, token) in tokens.iter().enumerate() {
        let touches = |before: &TokenTree| {
            let is_joint = matches!(before, TokenTree::Punct(it) if it.spacing() == Spacing::Joint);
            let is_word = |it: &TokenTree| matches!(it, TokenTree::Ident(_));
            let is_adjacent = before.span().end() == token.span().start();
            is_joint || (is_adjacent && !(is_word(before) && is_word(token)))
        };
        text.extend(tokens[..at].last().is_some_and(|before| !touches(before)).then_some(' '));
        text += &match token {
            TokenTree::Group(group) => match (group.delimiter(), as_typed(&inside(group))) {
                (Delimiter::Parenthesis, inner) => format!("({inner})"),
                (Delimiter::Bracket, inner) => format!("[{inner}]"),
                (Delimiter::Brace, inner) if inner.is_empty() => "{}".to_owned(),
                (Delimiter::Brace, inner) => format!("{{ {inner} }}"),
                (Delimiter::None, inner) => inner,
            },
            other => other.to_string(),
        };
    }
    text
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

/// Checks a piece of Rust with syn. If `tokens` is empty, `place` is where it should have been.
pub(crate) fn parse_with<P: Parser>(
    parser: P,
    tokens: &Tokens,
    (what, place): (&str, Span),
    errors: &mut Errors,
) -> Option<P::Output> {
    if tokens.is_empty() {
        errors.push(syn::Error::new(place, format!("expected {what} after this")));
        return None;
    }
    let parsed = parser.parse2(tokens.stream());
    // An error at the end of the input has no token of its own, and would blame the whole macro.
    let place = |error: syn::Error| match error.to_string().starts_with("unexpected end") {
        true => syn::Error::new(
            tokens.span(tokens.len()),
            format!("expected more of {what} after this"),
        ),
        false => error,
    };
    parsed.map_err(|error| errors.push(place(error))).ok()
}

pub(crate) fn parse_type(tokens: &Tokens, place: Span, errors: &mut Errors) -> Option<syn::Type> {
    parse_with(<syn::Type as syn::parse::Parse>::parse, tokens, ("a type", place), errors)
}

pub(crate) fn parse_pattern(tokens: &Tokens, place: Span, errors: &mut Errors) -> Option<syn::Pat> {
    parse_with(syn::Pat::parse_multi_with_leading_vert, tokens, ("a pattern", place), errors)
}

/// Makes paths that start with `self::` or `super::` mean the same from `depth` modules further in.
pub(crate) fn from_inner_module(tokens: &Tokens, depth: usize) -> TokenStream {
    let mut moved = TokenStream::new();
    for (at, token) in tokens.iter().enumerate() {
        let starts_path = tokens.is_punct(at + 1, "::") && !is_member(tokens, at);
        let supers = std::iter::repeat_n(quote::quote!(super), depth);
        match token {
            TokenTree::Group(group) => {
                moved.extend([regroup(group, from_inner_module(&inside(group), depth))])
            }
            TokenTree::Ident(word) if starts_path && word == "self" => {
                moved.extend(quote::quote!(#(#supers)::*))
            }
            TokenTree::Ident(word) if starts_path && word == "super" => {
                moved.extend(quote::quote!(#(#supers::)* #word));
            }
            _ => moved.extend([token.clone()]),
        }
    }
    moved
}

/// The same name, as one that the user's code cannot see.
pub(crate) fn hidden(name: &Ident) -> Ident {
    let mut hidden = name.clone();
    hidden.set_span(Span::call_site());
    hidden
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

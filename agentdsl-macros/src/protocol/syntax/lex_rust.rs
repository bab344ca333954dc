//! Flattens the macro's Rust tokens into the parser's.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;

use super::token::{Kind, Token};
use crate::protocol::place::Place;

/// How deep brackets may nest. It keeps this lexer, and syn after it, from overflowing the stack.
const MAX_DEPTH: usize = 16;

pub(super) fn lex(input: TokenStream) -> syn::Result<Vec<Token>> {
    let mut tokens = Vec::new();
    flatten(input, 0, &mut tokens)?;
    let end = tokens.last().map_or_else(|| Span::call_site().into(), |last| last.place.clone());
    tokens.push(Token::new(Kind::End, end));
    Ok(tokens)
}

fn flatten(input: TokenStream, depth: usize, tokens: &mut Vec<Token>) -> syn::Result<()> {
    for tree in input {
        let kind = match &tree {
            TokenTree::Group(group) => {
                flatten_group(group, depth + 1, tokens)?;
                continue;
            }
            TokenTree::Ident(ident) => Kind::Word(ident.unraw().to_string()),
            TokenTree::Punct(punct) => Kind::Punct(punct.as_char()),
            TokenTree::Literal(literal) => match literal.to_string() {
                text if text.chars().all(|it| it.is_alphanumeric() || it == '_') => {
                    Kind::Word(text)
                }
                text => Kind::Literal(text),
            },
        };
        let place = tree.span().into();
        push(Token { kind, place, trees: vec![tree], encloses: 0 }, tokens);
    }
    Ok(())
}

fn flatten_group(group: &Group, depth: usize, tokens: &mut Vec<Token>) -> syn::Result<()> {
    if depth > MAX_DEPTH {
        return Err(Place::from(group.span_open()).error(
            format!("brackets are nested more than {MAX_DEPTH} deep"),
            "give the type a name with `type`, outside the macro",
        ));
    }
    let (open, close) = match group.delimiter() {
        Delimiter::Parenthesis => ('(', ')'),
        Delimiter::Bracket => ('[', ']'),
        Delimiter::Brace => ('{', '}'),
        // What `macro_rules!` wraps around a fragment.
        Delimiter::None => return flatten(group.stream(), depth, tokens),
    };
    let start = tokens.len();
    tokens.push(Token::new(Kind::Punct(open), group.span_open().into()));
    flatten(group.stream(), depth, tokens)?;
    tokens.push(Token::new(Kind::Punct(close), group.span_close().into()));
    tokens[start].trees.push(group.clone().into());
    tokens[start].encloses = tokens.len() - start - 1;
    Ok(())
}

/// Adds a token, and rejoins the arrows and hyphenated names that Rust splits at the `-`.
fn push(mut token: Token, tokens: &mut Vec<Token>) {
    match (tokens.as_mut_slice(), &token.kind) {
        ([.., dash], Kind::Punct('>')) if dash.is('-') => {
            dash.kind = Kind::Arrow;
            dash.trees.append(&mut token.trees);
        }
        ([.., Token { kind: Kind::Word(head), trees, .. }, dash], Kind::Word(tail))
            if dash.is('-') =>
        {
            head.extend(["-", tail]);
            trees.append(&mut dash.trees);
            trees.append(&mut token.trees);
            tokens.pop();
        }
        _ => tokens.push(token),
    }
}

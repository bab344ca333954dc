//! The grammar of `sparql!(name: Type, .. from "text" in graph, value = expression, ..)`.

use proc_macro2::{Ident, Span, TokenTree};
use syn::{LitStr, Type};

use crate::diagnostics::Errors;
use crate::tokens::{
    At, Tokens, find_colon, is_identifier, parse_type, split_expressions, split_types,
};

const SHAPE: &str =
    "write `sparql!(\"ASK { .. }\")`, or `sparql!(name: Type, .. from \"SELECT ..\")`";

pub(super) struct Call<'a> {
    /// A query's `not`, which its parser has moved in here.
    pub negated: bool,
    pub columns: Vec<(Ident, Type)>,
    pub text: LitStr,
    pub graph: Option<&'a Tokens>,
    pub values: Vec<(Ident, &'a Tokens)>,
}

/// The position of the text, and the parts that are listed before it.
fn head(tokens: &Tokens) -> (usize, Vec<&Tokens>) {
    let text = tokens.iter().position(|it| matches!(it, TokenTree::Literal(_)));
    let text = text.unwrap_or(tokens.len());
    let has_list = text > 0 && tokens.is_word(text - 1, "from");
    (text, split_types(&tokens[..text - usize::from(has_list)]))
}

/// The names that a call binds, even if it has mistakes.
pub(crate) fn columns(tokens: &Tokens) -> Vec<Ident> {
    let names = head(tokens).1.into_iter().filter_map(|part| part.ident(0));
    names.filter(|name| is_identifier(name) && *name != "not").cloned().collect()
}

pub(super) fn parse<'a>(tokens: &'a Tokens, place: Span, errors: &mut Errors) -> Option<Call<'a>> {
    let negated = tokens.is_word(0, "not");
    let tokens = &tokens[usize::from(negated)..];
    let (at, listed) = head(tokens);
    let text = tokens.get(at).and_then(|it| syn::parse2::<LitStr>(it.clone().into()).ok());
    let Some(text) = text.filter(|_| at == 0 || tokens.is_word(at - 1, "from")) else {
        let place = tokens.first().map_or(place, TokenTree::span);
        errors.at(place, "expected the query, as a string literal", SHAPE);
        return None;
    };
    let columns = listed.into_iter().map(|part| column(part, place, errors));
    let columns = columns.collect::<Option<_>>()?;

    let rest = &tokens[at + 1..];
    let mut parts = split_expressions(rest).into_iter();
    let graph = match parts.next() {
        None | Some([]) => None,
        Some(part) if part.is_word(0, "in") && part.len() > 1 => Some(&part[1..]),
        Some(part) => {
            let help = "write `in graph`, or `, name = value`";
            errors.at(part.span(0), "unexpected tokens after the query", help);
            return None;
        }
    };
    let value = |part: &'a Tokens| {
        let name = part.ident(0).filter(|_| part.is_punct(1, "=") && part.len() > 2);
        if name.is_none() {
            let place = part.first().map_or(text.span(), TokenTree::span);
            errors.at(
                place,
                "a value has a name",
                "write `name = value`, and `$name` in the query",
            );
        }
        Some((name?.clone(), &part[2..]))
    };
    let values = parts.map(value).collect::<Option<_>>()?;
    Some(Call { negated, columns, text, graph, values })
}

fn column(part: &Tokens, place: Span, errors: &mut Errors) -> Option<(Ident, Type)> {
    let Some(name) = part.ident(0).filter(|it| is_identifier(it) && find_colon(part) == Some(1))
    else {
        let place = part.first().map_or(place, TokenTree::span);
        errors.at(place, "a selected variable has a name and a type", "write `name: Type`");
        return None;
    };
    Some((name.clone(), parse_type(&part[2..], part.span(1), errors)?))
}

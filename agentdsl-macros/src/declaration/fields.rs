//! Fields with optional defaults, and the constructor that takes the others.

use proc_macro2::{Group, Ident, TokenStream};
use quote::quote;

use super::item::{Attribute, take_attributes, take_visibility};
use crate::diagnostics::{Errors, placeholder};
use crate::tokens::{self, At, Tokens, find_in_expression, find_in_type, inside, parse_type};

pub(crate) struct Field {
    attributes: Vec<Attribute>,
    visibility: TokenStream,
    pub name: Ident,
    ty: syn::Type,
    default: Option<TokenStream>,
}

/// Where a type ends: at its `=` or its comma.
fn type_end(tokens: &Tokens, from: usize) -> usize {
    find_in_type(tokens, from, |at| tokens.is_punct(at, ",") || tokens.is_punct(at, "="))
}

pub(super) fn split(tokens: &Tokens) -> Vec<&Tokens> {
    tokens::split(tokens, |from| {
        find_in_expression(tokens, type_end(tokens, from), |at| tokens.is_punct(at, ","))
    })
}

/// Adds the fields in `braces` to `fields`.
pub(crate) fn parse(braces: &Group, fields: &mut Vec<Field>, errors: &mut Errors) {
    let tokens = inside(braces);
    for mut rest in split(&tokens) {
        let place = rest.first().map_or_else(|| braces.span(), proc_macro2::TokenTree::span);
        let attributes = take_attributes(&mut rest);
        let visibility = take_visibility(&mut rest).stream();
        let Some(name) = rest.ident(0).filter(|_| rest.is_punct(1, ":")).cloned() else {
            errors.at(place, "expected a field", "write `name: Type`, or `name: Type = default`");
            continue;
        };
        let end = type_end(rest, 2);
        let mistake = placeholder();
        let ty = parse_type(&rest[2..end], rest.span(1), errors)
            .unwrap_or_else(|| syn::Type::Verbatim(quote!([(); #mistake])));
        let mut default = rest.get(end + 1..).map(At::stream);
        if default.as_ref().is_some_and(TokenStream::is_empty) {
            let help = "write a value, or remove the `=`";
            errors.at(rest.span(end), "expected the field's default after this", help);
            default = Some(mistake);
        }
        if fields.iter().any(|field| field.name == name) {
            errors.at(
                name.span(),
                format!("the field `{name}` is declared twice"),
                "rename one of them",
            );
        } else {
            fields.push(Field { attributes, visibility, name, ty, default });
        }
    }
}

/// The fields as a struct declares them, each with its comma.
pub(crate) fn declare(fields: &[Field]) -> TokenStream {
    let declare = |Field { attributes, visibility, name, ty, .. }: &Field| quote!(#(#attributes)* #visibility #name: #ty,);
    fields.iter().map(declare).collect()
}

/// `fn new`. `before` runs once the fields are variables, and `hidden` fills the other fields.
pub(crate) fn constructor(
    owner: &Ident,
    visibility: &TokenStream,
    fields: &[Field],
    (before, hidden): (TokenStream, TokenStream),
) -> TokenStream {
    let doc = format!("Makes a `{owner}` from the fields that have no default.");
    let parameters = fields.iter().filter(|field| field.default.is_none());
    let parameters = parameters.map(|Field { name, ty, .. }| quote!(#name: #ty));
    let defaults = fields.iter().filter_map(|Field { name, ty, default, .. }| {
        default.as_ref().map(|default| quote!(let #name: #ty = #default;))
    });
    let names = fields.iter().map(|field| &field.name);
    quote! {
        #[doc = #doc]
        #[must_use]
        #[allow(clippy::new_without_default, clippy::too_many_arguments)]
        #visibility fn new(#(#parameters),*) -> Self {
            #(#defaults)*
            #before
            Self { #(#names,)* #hidden }
        }
    }
}

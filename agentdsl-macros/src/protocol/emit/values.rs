//! The one place where a parameter's type has to meet its bounds.
//!
//! All other code reaches a value through these traits' provided methods, which need no bounds at
//! the call. So a missing trait is reported on the user's type, and not at each of its uses.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::{Part, Printer};
use crate::protocol::model::ParameterId;

/// The same tokens, reported as running from `first` to `last`.
fn located(tokens: TokenStream, (first, last): (Span, Span)) -> TokenStream {
    let place = |(at, mut token): (usize, TokenTree)| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), located(group.stream(), (last, last))).into();
        }
        token.set_span(token.span().located_at(if at == 0 { first } else { last }));
        token
    };
    tokens.into_iter().enumerate().map(place).collect()
}

impl Printer<'_> {
    pub(super) fn values(&self) -> Part {
        let parameters = &self.parameters;
        let each = (0..self.protocol.parameters.len()).map(|at| {
            let (kind, name, ty) = (self.kind_of(at), self.name_of(at), self.type_of(at, 0));
            let ty = self.blaming(at, ty);
            quote!(impl<#parameters> #kind for #name { type Type = #ty; })
        });
        let methods = quote! {
            fn view(value: &__rt::Value) -> &Self::Type {
                value.get()
            }
            fn field(instance: &__rt::Instance, position: usize) -> Self::Type {
                instance.field(position)
            }
            fn variable(variables: &__rt::Variables<'_>, parameter: usize) -> __rt::Option<Self::Type> {
                variables.get(parameter)
            }
            fn copy(value: &Self::Type) -> Self::Type {
                __rt::Clone::clone(value)
            }
            fn same(a: &Self::Type, b: &Self::Type) -> bool {
                a == b
            }
        };
        let impls = quote! {
            trait __Parameter {
                type Type: __rt::Datum;

                fn store(value: Self::Type) -> __rt::Value {
                    __rt::Value::plain(value)
                }
                #methods
            }

            trait __Key {
                type Type: __rt::Datum + ::core::cmp::Eq + ::core::hash::Hash;

                fn store(value: Self::Type) -> __rt::Value {
                    __rt::Value::key(value)
                }
                #methods
            }

            #(#each)*
        };
        Part { items: TokenStream::new(), impls }
    }

    /// Has errors about `tokens` point at the type that the user gave a parameter.
    pub(super) fn blaming(&self, parameter: ParameterId, tokens: TokenStream) -> TokenStream {
        let ty = self.protocol.parameters[parameter].ty.to_token_stream();
        let spans: Vec<_> = ty.into_iter().map(|token| token.span()).collect();
        match spans.first().zip(spans.last()) {
            Some((first, last)) => located(tokens, (*first, *last)),
            None => tokens,
        }
    }

    fn name_of(&self, parameter: ParameterId) -> TokenStream {
        let (ident, arguments) = (&self.protocol.parameters[parameter].ident, &self.arguments);
        quote!(self::bound::#ident<#arguments>)
    }

    fn kind_of(&self, parameter: ParameterId) -> TokenStream {
        if self.layout.is_key[parameter] { quote!(__Key) } else { quote!(__Parameter) }
    }

    /// What has the functions that handle a parameter's values.
    pub(super) fn typed(&self, parameter: ParameterId) -> TokenStream {
        let (name, kind) = (self.name_of(parameter), self.kind_of(parameter));
        quote!(<#name as #kind>)
    }

    /// A parameter's value, as the store keeps it.
    pub(super) fn stored(&self, parameter: ParameterId, value: &TokenStream) -> TokenStream {
        let typed = self.typed(parameter);
        quote!(#typed::store(#value))
    }
}

//! What there is one of for each parameter: a name for `on bound`, a variable, and a search hint.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Part, Printer, docs_or};
use crate::protocol::model::{Adornment, Parameter};
use crate::tokens::prefixed;

impl Printer<'_> {
    pub(super) fn parameters(&self) -> Part {
        let Part { items, impls } =
            self.protocol.parameters.iter().enumerate().map(|(at, it)| self.name(at, it)).collect();
        let items =
            quote!(#[doc = "Each parameter, as `on bound` names it."] pub mod bound { #items });
        [Part { items, impls }, self.variables(), self.search()].into_iter().collect()
    }

    fn name(&self, at: usize, Parameter { docs, name, ident, .. }: &Parameter) -> Part {
        let Self { arguments, parameters, .. } = self;
        let path = quote!(self::bound::#ident);
        let Part { items, impls } =
            self.marker(&docs_or(docs, &format!("The parameter `{name}`.")), ident, &path, 2);
        let binds = |role: &usize| {
            let mut slots = self
                .protocol
                .messages
                .iter()
                .filter(|it| it.sender == *role)
                .flat_map(|it| &it.slots);
            slots.any(|slot| slot.parameter == at && slot.adornment == Adornment::Out)
        };
        let (binders, ty) = (
            (0..self.protocol.roles.len()).filter(binds).map(|role| self.role_type(role)),
            self.type_of(at, 0),
        );
        let impls = quote! {
            #impls

            impl<#parameters> __rt::Parameter<#ty> for #path<#arguments> {
                type Protocol = self::Protocol<#arguments>;
                const INDEX: usize = #at;
            }

            #(#[diagnostic::do_not_recommend] impl<#parameters> __rt::Binds<#path<#arguments>> for #binders {})*
        };
        Part { items, impls }
    }

    fn variables(&self) -> Part {
        let Self { arguments, parameters, .. } = self;
        let visibility = self.visibility(2);
        let items = quote! {
            /// The variable style.
            pub mod variables {
                /// One enactment's variables, as a role sees them.
                #[derive(Debug)]
                #visibility struct Variables<'a, __Role, #arguments>(
                    pub(super) super::__rt::Variables<'a>,
                    pub(super) ::core::marker::PhantomData<fn() -> (__Role, #arguments)>,
                );
            }
        };
        let methods =
            self.protocol.parameters.iter().enumerate().map(|(at, it)| self.variable(at, it));
        let ty = quote!(self::variables::Variables<'a, __Role, #arguments>);
        let impls = quote! {
            impl<'a, __Role, #arguments> ::core::convert::From<__rt::Variables<'a>> for #ty {
                fn from(variables: __rt::Variables<'a>) -> Self {
                    Self(variables, __rt::PhantomData)
                }
            }

            impl<'a, __Role, #parameters> #ty {
                /// Narrows them to the casts that have this player.
                #[must_use]
                pub fn with(mut self, player: impl ::core::convert::Into<__rt::Peer>) -> Self {
                    self.0.with(player.into());
                    self
                }

                /// Sends the messages that bind nothing but these keys.
                ///
                /// # Errors
                /// As a setter does.
                pub fn open(mut self) -> ::core::result::Result<Self, __rt::Failure> {
                    self.0.set(__rt::None).map(|()| self)
                }

                #(#methods)*
            }
        };
        Part { items, impls }
    }

    fn variable(&self, at: usize, Parameter { name, field, ident, .. }: &Parameter) -> TokenStream {
        let ((argument, stored), ty, arguments) =
            (self.setter_argument(at), self.type_of(at, 0), &self.arguments);
        let [with, get, set] = ["with", "get", "set"].map(|prefix| prefixed(prefix, field));
        if self.layout.is_key[at] {
            let doc = format!("Narrows them to the child enactment with this `{name}`.");
            return quote! {
                #[doc = #doc]
                #[must_use]
                pub fn #with(mut self, value: #argument) -> Self {
                    self.0.narrow(#at, #stored);
                    self
                }
            };
        }
        let typed = self.typed(at);
        let get_doc = format!("`{name}`, if the role knows it or has set it.");
        let set_doc = format!("Sets `{name}`, and sends the messages that this completes.");
        quote! {
            #[doc = #get_doc]
            #[must_use]
            pub fn #get(&self) -> __rt::Option<#ty> {
                #typed::variable(&self.0, #at)
            }

            #[doc = #set_doc]
            ///
            /// # Errors
            /// If it is bound already, if several casts could be meant, or if a message cannot be sent.
            pub fn #set(mut self, value: #argument) -> ::core::result::Result<Self, __rt::Failure>
            where
                __Role: __rt::Binds<self::bound::#ident<#arguments>>,
            {
                self.0.set(__rt::Some((#at, #stored))).map(|()| self)
            }
        }
    }

    /// `agent!` cannot tell a key from any other field, so every parameter has a method here.
    fn search(&self) -> Part {
        let Self { arguments, parameters, .. } = self;
        let visibility = self.visibility(2);
        let items = quote! {
            #[doc(hidden)]
            pub mod search {
                #[derive(Debug)]
                #visibility struct Search<__Message, #arguments>(
                    pub(super) super::__rt::Search,
                    pub(super) ::core::marker::PhantomData<fn() -> (__Message, #arguments)>,
                );
            }
        };
        let methods = self.protocol.parameters.iter().enumerate().map(|(at, parameter)| {
            let (method, ty) = (prefixed("with", &parameter.field), self.type_of(at, 0));
            match self.layout.is_key[at] {
                true => quote! {
                    pub fn #method(self, value: impl __rt::Term<#ty, Wanted: ::core::hash::Hash>) -> Self {
                        Self(self.0.with(#at, value), self.1)
                    }
                },
                false => quote!(pub fn #method(self, _: impl ::core::marker::Sized) -> Self { self }),
            }
        });
        let ty = quote!(self::search::Search<__Message, #arguments>);
        let impls = quote! {
            impl<__Message: __rt::Sendable, #arguments> __rt::Searches for #ty {
                type Message = __Message;

                fn all() -> Self {
                    Self(__rt::Default::default(), __rt::PhantomData)
                }

                fn into_search(self) -> __rt::Search {
                    self.0
                }
            }

            #[doc(hidden)]
            impl<__Message, #parameters> #ty { #(#methods)* }
        };
        Part { items, impls }
    }
}

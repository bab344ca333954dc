//! Prints a protocol as a module: its table, and a thin type for each role, message and parameter.

mod diagram;
mod forms;
mod messages;
mod parameters;
mod schema;
mod values;
mod wire;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::{Attribute, Visibility};

use super::lower::Layout;
use super::model::{ParameterId, Protocol, Role};
use crate::tokens::{from_inner_module, list, mentions, text};

struct Printer<'a> {
    protocol: &'a Protocol,
    layout: &'a Layout,
    /// `A, B,`
    arguments: TokenStream,
    /// The same, with their bounds.
    parameters: TokenStream,
    /// The type of a field that uses them all.
    phantom: TokenStream,
}

/// Declarations, and the `impl`s that go with them.
#[derive(Default)]
struct Part {
    items: TokenStream,
    impls: TokenStream,
}

impl FromIterator<Self> for Part {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        let (items, impls) = parts.into_iter().map(|part| (part.items, part.impls)).unzip();
        Self { items, impls }
    }
}

pub(super) fn emit(krate: &TokenTree, protocol: &Protocol, layout: &Layout) -> TokenStream {
    let printer = Printer::new(protocol, layout);
    let Protocol { vis, module, title, .. } = protocol;
    let docs = docs_or(&protocol.docs, &format!("The protocol `{title}`."));
    let (overview, diagram) = printer.diagram();
    let parts = [
        diagram,
        printer.schema(),
        printer.roles(),
        printer.messages(),
        printer.forms(),
        printer.parameters(),
        printer.values(),
        printer.wire(),
    ];
    let Part { items, impls } = parts.into_iter().collect();
    let aliases = printer.aliases();
    quote! {
        #docs
        #overview
        #[allow(dead_code, private_interfaces, private_bounds, unreachable_pub, unused_imports, non_upper_case_globals)]
        #[allow(clippy::type_complexity, clippy::unit_arg)]
        #vis mod #module {
            use #krate::__private as __rt;

            mod types {
                use super::super::*;
                #aliases
            }

            #items

            const _: () = {
                use __rt::methods::*;
                #impls
            };
        }
    }
}

fn docs_or(docs: &[Attribute], otherwise: &str) -> TokenStream {
    if docs.is_empty() { quote!(#[doc = #otherwise]) } else { quote!(#(#docs)*) }
}

impl<'a> Printer<'a> {
    fn new(protocol: &'a Protocol, layout: &'a Layout) -> Self {
        let generics = &protocol.generics;
        let mut printer = Self {
            protocol,
            layout,
            arguments: quote!(#(#generics,)*),
            parameters: TokenStream::new(),
            phantom: quote!(::core::marker::PhantomData<fn() -> (#(#generics,)*)>),
        };
        let bounded = |generic: &Ident| {
            let in_key = (0..protocol.parameters.len())
                .any(|at| layout.is_key[at] && printer.generics_of(at).contains(&generic));
            let hashed = in_key.then(|| quote!(+ ::core::cmp::Eq + ::core::hash::Hash));
            quote!(#generic: __rt::Datum #hashed,)
        };
        printer.parameters = generics.iter().map(bounded).collect();
        printer
    }

    /// What makes an item `depth` modules down as visible as the protocol is.
    fn visibility(&self, depth: usize) -> TokenStream {
        let supers = std::iter::repeat_n(quote!(super), depth);
        match &self.protocol.vis {
            Visibility::Public(_) => quote!(pub),
            Visibility::Inherited => quote!(pub(in #(#supers)::*)),
            Visibility::Restricted(to) => {
                match to.path.segments.first().map(|it| it.ident.to_string()).as_deref() {
                    Some("self") => quote!(pub(in #(#supers)::*)),
                    Some("super") => {
                        let path = &to.path;
                        quote!(pub(in #(#supers::)* #path))
                    }
                    _ => quote!(#to),
                }
            }
        }
    }

    fn generics_of(&self, parameter: ParameterId) -> Vec<&'a Ident> {
        let names = mentions(&list(&self.protocol.parameters[parameter].ty));
        self.protocol.generics.iter().filter(|generic| names.contains(&text(generic))).collect()
    }

    /// Users' types are named through aliases, where none of the protocol's own names is in scope.
    fn aliases(&self) -> TokenStream {
        let alias = |(at, parameter): (usize, &super::model::Parameter)| {
            let ty = parameter
                .ty
                .as_ref()
                .map_or(quote!(::std::string::String), |ty| from_inner_module(&list(ty), 2));
            let (alias, generics) = (format_ident!("__Type{at}"), self.generics_of(at));
            quote!(pub(super) type #alias<#(#generics),*> = #ty;)
        };
        self.protocol.parameters.iter().enumerate().map(alias).collect()
    }

    /// A parameter's type, from `depth` modules below the protocol's.
    fn type_of(&self, parameter: ParameterId, depth: usize) -> TokenStream {
        let (alias, generics) = (format_ident!("__Type{parameter}"), self.generics_of(parameter));
        let supers = std::iter::repeat_n(quote!(super), depth);
        quote!(self::#(#supers::)* types::#alias<#(#generics),*>)
    }

    /// What a setter takes for a parameter, and how `value` then becomes the store's own.
    fn setter_argument(&self, parameter: ParameterId) -> (TokenStream, TokenStream) {
        let ty = self.type_of(parameter, 0);
        match self.protocol.parameters[parameter]
            .ty
            .as_ref()
            .is_none_or(|ty| quote!(#ty).to_string() == "String")
        {
            true => (
                quote!(impl ::core::convert::Into<#ty>),
                self.stored(parameter, &quote!(value.into())),
            ),
            false => (ty, self.stored(parameter, &quote!(value))),
        }
    }

    /// A parameter that carries no data is bound by sending, with nothing to set.
    fn is_signal(&self, parameter: ParameterId) -> bool {
        matches!(&self.protocol.parameters[parameter].ty, Some(syn::Type::Tuple(it)) if it.elems.is_empty())
    }

    /// A struct that only stands for something, and its `Debug`.
    fn marker(&self, docs: &TokenStream, name: &Ident, path: &TokenStream, depth: usize) -> Part {
        let Self { arguments, phantom, .. } = self;
        let visibility = self.visibility(depth);
        Part {
            items: quote!(#docs #visibility struct #name<#arguments> { generics: #phantom }),
            impls: self.debug(path, &text(name), &[]),
        }
    }

    fn debug(&self, path: &TokenStream, label: &str, fields: &[&Ident]) -> TokenStream {
        let (arguments, names) = (&self.arguments, fields.iter().map(|field| text(field)));
        quote! {
            impl<#arguments> __rt::fmt::Debug for #path<#arguments> {
                fn fmt(&self, f: &mut __rt::fmt::Formatter<'_>) -> __rt::fmt::Result {
                    f.debug_struct(#label) #(.field(#names, &(&__rt::Show(&self.#fields)).debug()))* .finish()
                }
            }
        }
    }

    fn role_type(&self, role: usize) -> TokenStream {
        let (name, arguments) = (&self.protocol.roles[role].ident, &self.arguments);
        quote!(self::#name<#arguments>)
    }

    /// A role is a type, for `plays`, and a constant of the same name, for a space.
    fn roles(&self) -> Part {
        let Self { arguments, parameters, .. } = self;
        let visibility = self.visibility(1);
        let role = |(at, Role { docs, name, ident, .. }): (usize, &Role)| {
            let docs = docs_or(docs, &format!("The role `{name}`."));
            let Part { items, impls } = self.marker(&docs, ident, &quote!(self::#ident), 1);
            let ty = self.role_type(at);
            let ambiguity = self.layout.ambiguities[at]
                .as_ref()
                .map_or(quote!(__rt::None), |why| quote!(__rt::Some(#why)));
            Part {
                items: quote!(#items #docs #visibility const #ident: name::Role<#at> = name::Role;),
                impls: quote! {
                    #impls

                    impl<#parameters> __rt::Role for #ty {
                        type Protocol = self::Protocol<#arguments>;
                        type Variables<'a> = self::variables::Variables<'a, Self, #arguments>;
                        const INDEX: usize = #at;
                    }

                    impl<#parameters> __rt::RoleName<self::Protocol<#arguments>> for self::name::Role<#at> {
                        type Role = #ty;
                    }

                    impl __rt::RoleFacts for self::name::Role<#at> {
                        const AMBIGUITY: __rt::Option<&'static str> = #ambiguity;
                    }
                },
            }
        };
        let (Part { items, impls }, inner) =
            (self.protocol.roles.iter().enumerate().map(role).collect(), self.visibility(2));
        let names = quote! {
            #[doc(hidden)]
            pub mod name {
                #[derive(Clone, Copy, Debug)]
                #inner struct Role<const NUMBER: usize>;
            }
        };
        Part { items: quote!(#items #names), impls }
    }
}

//! The agent's module, with a struct for each goal and each belief.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::Type;

use super::Printer;
use crate::tokens::{camel_case, from_inner_module, list, mentions, snake_case, text};

/// The types of the structs' fields.
///
/// They are resolved outside the structs' own module, where `Place` may mean `belief place`.
struct Columns<'a> {
    types: Vec<&'a Type>,
    /// Through a trait that is implemented beside the agent, and not through aliases. Only that
    /// finds a type declared in a function, and only aliases can be used from further away.
    projected: bool,
}

impl<'a> Columns<'a> {
    fn name(&mut self, ty: &'a Type) -> TokenStream {
        let name = format_ident!("__Type{}", self.types.len());
        self.types.push(ty);
        if self.projected {
            quote!(<() as super::__Types>::#name)
        } else {
            quote!(super::types::#name)
        }
    }

    /// What goes inside the agent's module, and what goes beside it.
    fn define(&self, module: &Ident) -> (TokenStream, TokenStream) {
        let types = &self.types;
        let names: Vec<_> = (0..types.len()).map(|at| format_ident!("__Type{at}")).collect();
        if self.projected {
            return (
                quote!(pub(super) trait __Types { #(type #names;)* }),
                quote!(impl #module::__Types for () { #(type #names = #types;)* }),
            );
        }
        let types = types.iter().map(|ty| from_inner_module(&list(ty), 2));
        let aliases = quote!(use super::super::*; #(pub(super) type #names = #types;)*);
        (quote!(mod types { #aliases }), TokenStream::new())
    }
}

/// A goal's or a belief's struct.
struct Declaration<'a> {
    kind: &'static str,
    name: &'a Ident,
    docs: &'a TokenStream,
    fields: Vec<(Option<&'a Ident>, &'a Type)>,
    /// Kept to the module that declares the agent.
    is_private: bool,
}

impl Printer<'_> {
    /// The agent's generics cannot be named in the module, so such a type becomes a parameter.
    fn is_generic(&self, ty: &Type) -> bool {
        let names = mentions(&list(ty));
        let types = self.generics.type_params().map(|it| &it.ident);
        names.contains("Self")
            || types
                .chain(self.generics.const_params().map(|it| &it.ident))
                .any(|it| names.contains(&text(it)))
    }

    /// The path of a goal's or a belief's struct, as a type.
    pub(super) fn struct_type<'t>(
        &self,
        kind: &str,
        name: &Ident,
        columns: impl IntoIterator<Item = &'t Type>,
    ) -> TokenStream {
        let path = self.struct_path(kind, name);
        let arguments = columns.into_iter().filter(|ty| self.is_generic(ty));
        quote!(#path<#(#arguments),*>)
    }

    pub(super) fn struct_path(&self, kind: &str, name: &Ident) -> TokenStream {
        let (module, kind, name) =
            (snake_case(&self.agent.name), format_ident!("{kind}"), camel_case(name));
        quote!(#module::#kind::#name)
    }

    pub(super) fn module(&self, krate: &TokenTree) -> TokenStream {
        let agent = self.agent;
        let mut columns = Columns { types: Vec::new(), projected: agent.visibility.is_empty() };
        let goals = agent.goals.iter().map(|goal| Declaration {
            kind: "goal",
            name: &goal.name,
            docs: &goal.docs,
            fields: goal.parameters.iter().map(|(name, ty)| (Some(name), ty)).collect(),
            // Rust lets a result be a private type only if its goal is as private.
            is_private: !goal.public && goal.result.is_some(),
        });
        let goals: Vec<_> = goals.map(|it| self.declare(it, &mut columns)).collect();
        let facts = self.relations().map(|relation| Declaration {
            kind: if relation.rule.is_some() { "rule" } else { "belief" },
            name: relation.name,
            docs: relation.docs,
            fields: relation.columns.into_iter().map(|ty| (None, ty)).collect(),
            is_private: false,
        });
        let facts: Vec<_> = facts.map(|it| self.declare(it, &mut columns)).collect();

        let part = |name: &str, structs: &[TokenStream]| {
            let (doc, name) =
                (format!("The {name}s of `{}`, as values.", agent.name), format_ident!("{name}"));
            let imports = quote!(use #krate::__private::{self as __rt, methods::*};);
            (!structs.is_empty())
                .then(|| quote!(#[doc = #doc] pub mod #name { #imports #(#structs)* }))
        };
        let (goals, facts) = (part("goal", &goals), part("belief", &facts));
        if goals.is_none() && facts.is_none() {
            return TokenStream::new();
        }
        let (visibility, module) = (&agent.visibility, snake_case(&agent.name));
        let doc = format!("The goals and beliefs of `{}`.", agent.name);
        let (inside, beside) = columns.define(&module);
        quote! {
            #[doc = #doc]
            #[allow(dead_code, private_interfaces, unreachable_pub, unused_imports)]
            #visibility mod #module { #inside #goals #facts }
            #beside
        }
    }

    fn declare<'t>(&self, declaration: Declaration<'t>, columns: &mut Columns<'t>) -> TokenStream {
        let Declaration { kind, name, docs, fields, is_private } = declaration;
        let mut parameters = Vec::new();
        let (mut declared, mut members) = (Vec::new(), Vec::new());
        for (at, (field, ty)) in fields.iter().enumerate() {
            let ty = if self.is_generic(ty) {
                let parameter = format_ident!("T{}", parameters.len());
                parameters.push(parameter.clone());
                quote!(#parameter)
            } else {
                columns.name(ty)
            };
            let doc = field.map_or(format!("Argument {}.", at + 1), |field| {
                format!("The parameter `{field}`.")
            });
            let label = field.map(|field| quote!(#field:));
            declared.push(quote!(#[doc = #doc] pub #label #ty));
            members.push(field.map_or(syn::Member::from(at), |field| field.clone().into()));
        }
        let shape = match (fields.is_empty(), kind) {
            (true, _) => quote!(;),
            (false, "goal") => quote!({ #(#declared),* }),
            (false, _) => quote!((#(#declared),*);),
        };
        let (label, ty, summary) = (text(name), camel_case(name), format!("The {kind} `{name}`."));
        let docs = if docs.is_empty() { quote!(#[doc = #summary]) } else { docs.clone() };
        let compared = (kind != "goal").then(|| quote!(::core::cmp::PartialEq));
        let visibility = if is_private { quote!(pub(in super::super)) } else { quote!(pub) };
        quote! {
            #docs
            #[derive(::core::clone::Clone, #compared)]
            #visibility struct #ty<#(#parameters),*> #shape

            impl<#(#parameters),*> __rt::fmt::Debug for #ty<#(#parameters),*> {
                fn fmt(&self, f: &mut __rt::fmt::Formatter<'_>) -> __rt::fmt::Result {
                    f.debug_tuple(#label) #(.field(&(&__rt::Show(&self.#members)).debug()))* .finish()
                }
            }
        }
    }
}

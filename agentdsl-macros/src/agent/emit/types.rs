//! The agent's module, with a struct for each goal and each belief.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::Type;

use super::Printer;
use crate::tokens::{camel_case, from_inner_module, list, mentions, snake_case, text};

/// The aliases through which the structs name their fields' types.
///
/// They are resolved outside the structs' own module, where `Place` may mean `belief place`.
struct Aliases(Vec<TokenStream>);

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
        let mut aliases = Aliases(Vec::new());
        let goals = agent.goals.iter().map(|goal| {
            let fields = goal.parameters.iter().map(|(name, ty)| (Some(name), ty)).collect();
            self.declare(("goal", &goal.name, &goal.docs), fields, &mut aliases)
        });
        let goals: Vec<_> = goals.collect();
        let beliefs = agent.beliefs.iter().map(|it| (("belief", &it.name, &it.docs), it.columns()));
        let rules = self.checked.rules.iter().filter_map(|rule| {
            let first = agent.clauses.iter().find(|clause| clause.name == rule.name)?;
            Some((("rule", &rule.name, &first.docs), rule.columns.iter().collect()))
        });
        let facts = beliefs.chain(rules).map(|(about, columns): (_, Vec<_>)| {
            self.declare(about, columns.into_iter().map(|ty| (None, ty)).collect(), &mut aliases)
        });
        let facts: Vec<_> = facts.collect();

        let part = |name: &str, structs: &[TokenStream]| {
            let (doc, name) =
                (format!("The {name}s of `{}`, as values.", agent.name), format_ident!("{name}"));
            let imports = quote!(use #krate::__private::{self as __rt, methods::*};);
            (!structs.is_empty())
                .then(|| quote!(#[doc = #doc] pub mod #name { #imports #(#structs)* }))
        };
        let (goals, facts, aliases) = (part("goal", &goals), part("belief", &facts), aliases.0);
        if goals.is_none() && facts.is_none() {
            return TokenStream::new();
        }
        let (visibility, module) = (&agent.visibility, snake_case(&agent.name));
        let doc = format!("The goals and beliefs of `{}`.", agent.name);
        quote! {
            #[doc = #doc]
            #[allow(dead_code, private_interfaces, unreachable_pub, unused_imports)]
            #visibility mod #module {
                mod types {
                    use super::super::*;
                    #(#aliases)*
                }
                #goals
                #facts
            }
        }
    }

    fn declare(
        &self,
        (kind, name, docs): (&str, &Ident, &TokenStream),
        fields: Vec<(Option<&Ident>, &Type)>,
        aliases: &mut Aliases,
    ) -> TokenStream {
        let mut parameters = Vec::new();
        let (mut declared, mut members) = (Vec::new(), Vec::new());
        for (at, (field, ty)) in fields.iter().enumerate() {
            let ty = if self.is_generic(ty) {
                let parameter = format_ident!("T{}", parameters.len());
                parameters.push(parameter.clone());
                quote!(#parameter)
            } else {
                let (alias, ty) =
                    (format_ident!("Type{}", aliases.0.len()), from_inner_module(&list(ty), 2));
                aliases.0.push(quote!(pub(super) type #alias = #ty;));
                quote!(super::types::#alias)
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
        quote! {
            #docs
            #[derive(::core::clone::Clone, #compared)]
            pub struct #ty<#(#parameters),*> #shape

            impl<#(#parameters),*> __rt::fmt::Debug for #ty<#(#parameters),*> {
                fn fmt(&self, f: &mut __rt::fmt::Formatter<'_>) -> __rt::fmt::Result {
                    f.debug_tuple(#label) #(.field(&(&__rt::Show(&self.#members)).debug()))* .finish()
                }
            }
        }
    }
}

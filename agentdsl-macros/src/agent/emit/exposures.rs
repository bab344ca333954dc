//! Shows a visitor what the agent opens to the network. Any need for serde is the visitor's.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Member, Type};

use super::Printer;
use crate::agent::ast::{Door, Exposure, Subject};

/// The visitor's bound, and the call that it allows.
type Visit = (TokenStream, TokenStream);

impl Printer<'_> {
    pub(super) fn exposures(&self) -> TokenStream {
        let mut generics = self.generics.clone();
        generics.params.push(syn::parse_quote!(__V));
        let (parameters, ..) = generics.split_for_impl();
        let (_, arguments, own_bounds) = self.generics.split_for_impl();
        let own_bounds: Vec<_> = own_bounds.iter().flat_map(|it| &it.predicates).collect();
        let agent = &self.agent.name;
        let implement = |door, interface: TokenStream| {
            let marked = self.agent.exposures.iter().filter(|it| it.door == door);
            let (bounds, calls): (Vec<_>, Vec<_>) = marked.filter_map(|it| self.visit(it)).unzip();
            quote! {
                impl #parameters __rt::#interface<__V> for #agent #arguments where #(#own_bounds,)* #(__V: #bounds,)* {
                    fn visit(_visitor: &mut __V) { #(<__V as #bounds>::#calls;)* }
                }
            }
        };
        let (remote, endpoints) = (
            implement(Door::Remote, quote!(VisitRemote)),
            implement(Door::Endpoint, quote!(VisitEndpoints)),
        );
        quote!(#remote #endpoints)
    }

    /// `None` if the declaration was dropped for a mistake.
    fn visit(&self, Exposure { name: wire_name, subject, .. }: &Exposure) -> Option<Visit> {
        let (visitor, kind, name, fields): (_, _, _, Vec<(Member, &Type)>) = match subject {
            Subject::Message(ty) => {
                return Some((
                    quote!(__rt::MessageVisitor<Self, #ty>),
                    quote!(message(_visitor, #wire_name)),
                ));
            }
            Subject::Goal(name) => {
                let goal = self.agent.goals.iter().find(|goal| goal.name == *name)?;
                let fields = goal.parameters.iter().map(|(name, ty)| (name.clone().into(), ty));
                ("Goal", "goal", name, fields.collect())
            }
            Subject::Relation(name) => {
                let relation = self.relations().find(|relation| relation.name == name)?;
                let fields = relation.columns.iter().enumerate().map(|(at, ty)| (at.into(), *ty));
                (
                    if relation.rule.is_some() { "Rule" } else { "Belief" },
                    "belief",
                    name,
                    fields.collect(),
                )
            }
        };
        let (members, types): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        let values: Vec<_> = (0..types.len()).map(|at| format_ident!("value{at}")).collect();
        let (ty, path) =
            (self.struct_type(kind, name, types.iter().copied()), self.struct_path(kind, name));
        // With no arguments the row is still an array on the wire, which `()` would not be.
        let row = |parts: TokenStream| if parts.is_empty() { quote!([]) } else { quote!((#parts)) };
        let row_type = if types.is_empty() { quote!([(); 0]) } else { quote!((#(#types,)*)) };
        let (pattern, copy) =
            (row(quote!(#(#values,)*)), row(quote!(#(__rt::Clone::clone(&_it.#members),)*)));
        let visitor = format_ident!("{visitor}Visitor");
        let layout = quote!(__rt::Layout { make: |#pattern| #path { #(#members: #values),* }, split: |_it| #copy });
        Some((
            quote!(__rt::#visitor<Self, #ty, #row_type>),
            quote!(visit(_visitor, #wire_name, #layout)),
        ))
    }
}

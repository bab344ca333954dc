//! A behaviour's mailbox and templates.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use super::Printer;
use crate::behaviour::ast::{Behaviour, Template};
use crate::behaviour::check::template_fields;
use crate::code::{Rewriter, Role};
use crate::query::emit::{Scope, first};
use crate::tokens::{At, camel_case, list};

impl Printer<'_> {
    /// What `recv` gives: the one type received, or else an enum of them, and its declaration.
    pub(super) fn mail(&self) -> (Option<TokenStream>, Option<TokenStream>) {
        let Behaviour { name, visibility, templates, .. } = self.behaviour;
        if let [] | [_] = &templates[..] {
            return (None, templates.first().map(|Template { ty, .. }| quote!(#ty)));
        }
        let (mail, doc) =
            (format_ident!("{}Mail", name), format!("A message that `{name}` receives."));
        let variants = templates.iter().map(|Template { docs, name, ty, .. }| {
            let (variant, doc) = (camel_case(name), format!("One that matched `receives {name}`."));
            let docs = if docs.is_empty() { quote!(#[doc = #doc]) } else { docs.clone() };
            quote!(#docs #variant(#ty))
        });
        let lints = quote!(#[allow(dead_code, missing_debug_implementations, private_interfaces)]);
        (
            Some(quote!(#[doc = #doc] #lints #visibility enum #mail { #(#variants),* })),
            Some(quote!(#mail)),
        )
    }

    /// A template keeps its own copies of the fields that it reads, under the name `self`.
    pub(super) fn subscription(
        &mut self,
        Template { name, ty, condition, .. }: &Template,
    ) -> TokenStream {
        let (this, agent) = (self.this.clone(), self.setting.agent.clone());
        let fields = template_fields(condition);
        let parameters: Vec<_> = (0..fields.len()).map(|at| format_ident!("Field{at}")).collect();
        let solution = first(
            &mut Rewriter::new(&self.setting, Role::Condition, self.errors),
            condition,
            Scope::default(),
            &[],
        );
        let place = list(ty).span(0);
        let mut copy = quote_spanned!(place=> __rt::copy_for_behaviour::<#ty>(#name));
        if self.behaviour.templates.len() > 1 {
            let (mail, variant) = (format_ident!("{}Mail", self.behaviour.name), camel_case(name));
            copy = quote!(#mail::#variant(#copy));
        }
        let subscribe = quote_spanned!(place=> subscribe::<_, #ty>);
        quote!({
            struct __Fields<#(#parameters),*> { #(#fields: #parameters),* }
            #[allow(clippy::no_effect_underscore_binding)]
            let #this = __Fields { #(#fields: __rt::Clone::clone(&self.#fields)),* };
            self.__mailbox.#subscribe(state, move |state, #name| {
                #[allow(unused_variables)]
                let #agent = state;
                let solution = #solution;
                solution.map(|()| #copy)
            });
        })
    }
}

/// The methods that take a `mail` from the mailbox.
pub(super) fn receiving(mail: &TokenStream) -> TokenStream {
    quote! {
        /// Waits for the oldest message in the behaviour's mailbox.
        #[track_caller]
        #[allow(dead_code)]
        fn recv(&self) -> impl __rt::Future<Output = #mail> + __rt::Send + use<> {
            self.__mailbox.recv()
        }

        /// The oldest message in the behaviour's mailbox, if there is one.
        #[allow(dead_code)]
        fn try_recv(&self) -> __rt::Option<#mail> {
            self.__mailbox.try_recv()
        }
    }
}

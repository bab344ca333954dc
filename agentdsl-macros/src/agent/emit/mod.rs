//! Prints an agent. It cannot fail: every mistake has been reported by now.

mod beliefs;
mod clauses;
mod diagram;
mod exposures;
mod goals;
mod messages;
mod plans;
mod roles;
mod rules;
mod types;

use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote};

use super::ast::{Agent, Trigger};
use super::check::Checked;
use super::lower::Lowered;
use crate::code::{BindSelf, Setting, frame};
use crate::declaration::fields;
use crate::diagnostics::Errors;

/// A checked agent, with what every part of the output needs.
struct Printer<'a> {
    agent: &'a Agent,
    checked: &'a Checked,
    lowered: &'a Lowered,
    setting: Setting<'a>,
    /// The agent's generics, with the bounds that every agent needs.
    generics: syn::Generics,
}

/// The agent's struct and module, and the items that need the runtime.
pub(super) fn emit(
    krate: &TokenTree,
    agent: &Agent,
    checked: &Checked,
    lowered: &Lowered,
) -> (TokenStream, TokenStream) {
    let linkage = |caller, callee| lowered.link(caller, callee);
    let setting = Setting { linkage: Some(&linkage), ..Setting::in_agent(&checked.vocabulary) };
    let mut generics = agent.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.extend::<[syn::TypeParamBound; 2]>([
            syn::parse_quote!(::core::marker::Send),
            syn::parse_quote!('static),
        ]);
    }
    let printer = Printer { agent, checked, lowered, setting, generics };

    let Agent { attributes, visibility, name, .. } = agent;
    let (generics, bounds) = (&printer.generics, &printer.generics.where_clause);
    let (own_fields, stores) = (fields::declare(&agent.fields), printer.store_fields(krate));
    let parts = [
        printer.with_diagram(&printer.inherent()),
        printer.program(),
        printer.beliefs(),
        printer.rules(),
        printer.goals(),
        printer.messages(),
        printer.roles(),
        printer.exposures(),
    ];
    let module = printer.module(krate);
    // With no brackets of ours, rustc offers to make a misspelt type a parameter, in a second error.
    let generics = if generics.params.is_empty() { quote!(<>) } else { quote!(#generics) };
    let types = quote! {
        #attributes
        #visibility struct #name #generics #bounds {
            #own_fields
            #stores
            __mind: #krate::__private::Mind<Self>,
        }

        #module
    };
    (types, parts.into_iter().collect())
}

impl Printer<'_> {
    /// `impl Trait for Agent { .. }`, or an inherent `impl` for no trait.
    fn implement(&self, interface: TokenStream, items: TokenStream) -> TokenStream {
        let (parameters, arguments, bounds) = self.generics.split_for_impl();
        let name = &self.agent.name;
        let interface = (!interface.is_empty()).then(|| quote!(#interface for));
        quote!(impl #parameters #interface #name #arguments #bounds { #items })
    }

    /// An enum with the agent's generics, whether or not its variants use them.
    fn hidden_enum(&self, name: &str, variants: TokenStream) -> (TokenStream, TokenStream) {
        let (parameters, arguments, bounds) = self.generics.split_for_impl();
        let (name, agent) = (format_ident!("{name}"), &self.agent.name);
        let unused = (!self.generics.params.is_empty())
            .then(|| quote!(Unused(::core::convert::Infallible, __rt::PhantomData<fn() -> #agent #arguments>),));
        let declaration = quote! {
            #[doc(hidden)]
            #[allow(missing_debug_implementations, private_interfaces, unreachable_pub, clippy::large_enum_variant)]
            pub enum #name #parameters #bounds { #variants #unused }
        };
        (declaration, quote!(#name #arguments))
    }

    fn inherent(&self) -> TokenStream {
        let Agent { name, visibility, fields, functions, .. } = self.agent;
        let (before, stores) = self.initial_stores();
        let knowledge = &self.checked.vocabulary.knowledge;
        let (mind, prefixes) = (knowledge.mind(), knowledge.table());
        let new =
            fields::constructor(name, visibility, fields, (before, quote!(#stores __mind: #mind)));
        let functions = functions
            .iter()
            .map(|item| frame::function(item, &self.setting, &mut Errors::default()));
        self.implement(quote!(), quote!(#prefixes #new #(#functions)*))
    }

    fn program(&self) -> TokenStream {
        let (name, preemptive) = (crate::tokens::text(&self.agent.name), self.agent.preemptive);
        let (starts, start_arms) =
            self.life_plans(|it| matches!(it, Trigger::Start), &quote!(Start));
        let (stops, stop_arms) = self.life_plans(|it| matches!(it, Trigger::Stop), &quote!(Stop));
        let (change, change_type, change_arms) = self.changes();
        let (inbox, inbox_items) = self.inbox();
        let (settle, maintain, listen) = (self.first_commit(), self.maintained(), self.listen());
        let show_beliefs = self.show_beliefs();
        let program = self.implement(
            quote!(__rt::Program),
            quote! {
                const NAME: &'static str = #name;
                const PREEMPTIVE: bool = #preemptive;
                const STARTS: u8 = #starts;
                const STOPS: u8 = #stops;
                type Change = #change_type;
                #inbox_items
                #listen
                #show_beliefs

                #[inline]
                fn mind(&self) -> &__rt::Mind<Self> {
                    &self.__mind
                }

                #[inline]
                fn mind_mut(&mut self) -> &mut __rt::Mind<Self> {
                    &mut self.__mind
                }

                fn wake_up(&mut self) {
                    #settle
                    #maintain
                }

                fn react(&mut self, event: __rt::Event<Self::Change>) -> __rt::Chosen<(), ()> {
                    #BindSelf
                    match event {
                        #start_arms
                        #stop_arms
                        #change_arms
                        _ => __rt::Chosen::Nothing(()),
                    }
                }
            },
        );
        let agent = self.implement(quote!(__rt::Agent), quote!());
        quote!(#change #inbox #program #agent)
    }
}

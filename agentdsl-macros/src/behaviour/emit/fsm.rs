//! A state machine's states, and its `enter` and `exit` hooks.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::Printer;
use crate::behaviour::ast::{Kind, State};
use crate::code::{Ending, Rewriter, Role};
use crate::diagnostics::placeholder;
use crate::tokens::{At, call_at, text};

impl Printer<'_> {
    pub(super) fn state_type(&self) -> Ident {
        format_ident!("__{}State", self.behaviour.name, span = Span::call_site())
    }

    pub(super) fn state_enum(&self) -> Option<(TokenStream, TokenStream)> {
        let (ty, variants) =
            (self.state_type(), self.behaviour.states.iter().map(|it| variant(&it.name, it)));
        let name = text(&self.behaviour.name);
        matches!(self.behaviour.kind, Kind::Fsm).then(|| {
            let declaration = quote! {
                #[allow(dead_code)]
                enum #ty { #(#variants),* }

                impl ::core::fmt::Debug for #ty {
                    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                        f.write_str(#name)
                    }
                }
            };
            (declaration, quote!(__state: ::core::option::Option<#ty>,))
        })
    }

    fn state_hook(&mut self, word: &str, state: &State) -> Option<TokenStream> {
        let (_, _, code) =
            self.behaviour.hooks.iter().find(|(it, name, _)| it == word && *name == state.name)?;
        Some(self.hook(code, if word == "enter" { "an `enter` hook" } else { "an `exit` hook" }))
    }

    pub(super) fn exit(&mut self) -> Option<TokenStream> {
        let states = self.behaviour.states.iter().enumerate();
        let arms: Vec<_> = states
            .filter_map(|(at, state)| {
                self.state_hook("exit", state).map(|hook| quote!(#at => #hook))
            })
            .collect();
        let (agent, prologue) = (&self.setting.agent_type, self.prologue());
        (!arms.is_empty()).then(|| {
            quote! {
                fn exit(&mut self, state: &mut #agent, left: usize) -> __rt::Outcome<()> {
                    #prologue
                    match left { #(#arms,)* _ => __rt::Ok(()) }
                }
            }
        })
    }

    pub(super) fn states(&mut self) -> TokenStream {
        let arms: Vec<_> = self
            .behaviour
            .states
            .iter()
            .enumerate()
            .map(|(at, state)| self.state(at, state))
            .collect();
        let this = &self.this;
        let current = Ident::new("current", Span::mixed_site());
        quote! {
            let mut #current = #this.__state.take().expect("a state machine that has ended is not run again");
            #[allow(unreachable_code, clippy::never_loop)]
            loop {
                #current = match #current { #(#arms)* };
                if !__rt::may_go_on() {
                    #this.__state = __rt::Some(#current);
                    return __rt::Ok(__rt::ControlFlow::Continue(()));
                }
            }
        }
    }

    /// A state's value has a type of its own, with only the moves that it declares.
    fn state(&mut self, at: usize, state: &State) -> TokenStream {
        let State { name, data, moves, code, is_final, .. } = state;
        let (ty, next) =
            (self.state_type(), format_ident!("NextStateAfter{}", name, span = Span::call_site()));
        let value = if *is_final { self.output.clone() } else { quote!(#next) };
        let enter =
            self.state_hook("enter", state).map(|hook| quote!(let entered = #hook; entered?;));
        let body = Rewriter::new(&self.setting, Role::Plan(None), self.errors).body(
            &code.body,
            Ending::Value,
            code.atomic,
        );
        let (lints, borrow, outcome, this) =
            (&code.lints, body.borrow(), body.outcome(&value, &value), &self.this);
        let find = |name: &Ident| self.behaviour.states.iter().find(|state| state.name == *name);
        let (known, unknown): (Vec<_>, Vec<_>) = moves.iter().partition(|it| find(it).is_some());
        let targets = || known.iter().filter_map(|name| Some((*name, find(name)?)));
        let variants = targets().map(|(name, target)| variant(name, target));
        let arms = targets().map(|(name, target)| {
            let values: Vec<_> =
                (0..target.data.len()).map(|at| format_ident!("value{at}")).collect();
            let values = (!values.is_empty()).then(|| quote!((#(#values),*)));
            quote!(#next::#name #values => #ty::#name #values)
        });
        let mistake = placeholder();
        let has_exit =
            self.behaviour.hooks.iter().any(|(word, it, _)| word == "exit" && it == name);
        let baton = &self.baton;
        let exit =
            has_exit.then(|| quote!(__rt::leave_state(&mut *#this, #baton.state(), status)?;));
        let run = match is_final {
            true => quote!(let outcome = #outcome; return outcome.map(__rt::ControlFlow::Break)),
            false => quote! {
                enum #next { #(#variants),* }
                #(#[allow(non_snake_case)] let #unknown = #mistake;)*
                let outcome = { use #next::*; #outcome };
                let next = match outcome? { #(#arms),* };
                #exit
                next
            },
        };
        let patterns = data.iter().map(|(pattern, _)| pattern.stream());
        let patterns = (!data.is_empty()).then(|| quote!((#(#patterns),*)));
        let note = call_at(name.span(), quote!(__rt::Status::enter), quote!(status, #at));
        quote!(#lints #ty::#name #patterns => { #note; #borrow #enter #run })
    }
}

fn variant(name: &Ident, state: &State) -> TokenStream {
    let types = state.data.iter().map(|(_, ty)| ty);
    if state.data.is_empty() { quote!(#name) } else { quote!(#name(#(#types),*)) }
}

//! Prints a behaviour. Its code is rewritten here, once, so mistakes in code are reported here too.

mod diagram;
mod fsm;
mod mail;
mod tree;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;

use super::ast::{Behaviour, Code, Kind};
use crate::code::{BindSelf, Ending, Rewriter, Role, Setting, baton, frame, this};
use crate::declaration::fields;
use crate::diagnostics::{Errors, placeholder};
use crate::tokens::text;

struct Printer<'a> {
    behaviour: &'a Behaviour,
    setting: Setting<'a>,
    errors: &'a mut Errors,
    output: TokenStream,
    this: Ident,
    baton: Ident,
}

/// The behaviour's types, and the items that need the runtime.
pub(super) fn emit(
    krate: &TokenTree,
    behaviour: &Behaviour,
    agent: Ident,
    errors: &mut Errors,
) -> (TokenStream, TokenStream) {
    let Behaviour { attributes, visibility, name, .. } = behaviour;
    let agent_type = behaviour.agent.as_ref().map_or(quote!(AnyAgent), |agent| quote!(#agent));
    let is_for_one_agent = behaviour.agent.is_some();
    let setting = Setting { is_for_one_agent, ..Setting::in_behaviour(agent, agent_type) };
    let output = behaviour.output.as_ref().map_or(quote!(()), |output| quote!(#output));
    let (this, baton) = (this(Span::call_site()), baton(Span::call_site()));
    let mut printer = Printer { behaviour, setting, errors, output, this, baton };

    let own_fields = fields::declare(&behaviour.fields);
    let (mail_enum, mail) = printer.mail();
    let mailbox = mail.as_ref().map(|mail| quote!(__mailbox: #krate::__private::Mailbox<#mail>,));
    let (state_enum, state_field) = printer.state_enum().unzip();
    let (inherent, common) = (printer.inherent(mail.as_ref()), printer.common());
    let inherent = printer.with_diagram(inherent);
    let particular =
        if matches!(behaviour.kind, Kind::Tree) { printer.tree() } else { printer.passes() };
    let types = quote! {
        #attributes
        #visibility struct #name<> { #own_fields #mailbox #state_field }
        #mail_enum
        #state_enum
    };
    (types, quote!(#inherent #common #particular))
}

impl Printer<'_> {
    fn implement(&self, interface: &TokenStream, items: &TokenStream) -> TokenStream {
        let (name, agent) = (&self.behaviour.name, &self.setting.agent_type);
        let types = self.behaviour.templates.iter().map(|template| &template.ty);
        let generics = self
            .behaviour
            .agent
            .is_none()
            .then(|| quote!(<#agent: __rt::Agent #(+ __rt::Accepts<#types>)*>));
        quote!(impl #generics __rt::#interface<#agent> for #name { #items })
    }

    fn inherent(&mut self, mail: Option<&TokenStream>) -> TokenStream {
        let Behaviour { name, visibility, fields, functions, states, kind, .. } = self.behaviour;
        let (label, ty) = (text(name), self.state_type());
        let mailbox = mail.map(|_| quote!(__mailbox: __rt::Mailbox::new(#label),));
        let initial =
            states.iter().find(|it| it.initial.is_some() && it.data.is_empty()).map(|it| &it.name);
        let initial = initial.map_or(quote!(__rt::None), |state| quote!(__rt::Some(#ty::#state)));
        let state = matches!(kind, Kind::Fsm).then(|| quote!(__state: #initial,));
        let new =
            fields::constructor(name, visibility, fields, (quote!(), quote!(#mailbox #state)));
        let receiving = mail.map(mail::receiving);
        let functions: Vec<_> = functions
            .iter()
            .map(|item| frame::function(item, &self.setting, self.errors))
            .collect();
        quote!(impl #name { #new #receiving #(#functions)* })
    }

    /// The start of a method that has `self` and `agent`.
    fn prologue(&self) -> TokenStream {
        let agent = &self.setting.agent;
        quote!(#BindSelf #[allow(unused_variables)] let #agent = state;)
    }

    /// The outcome of a hook that cannot wait.
    fn hook(&mut self, code: &Code, what: &'static str) -> TokenStream {
        let body = Rewriter::new(&self.setting, Role::Hook(what), self.errors).body(
            &code.body,
            Ending::Value,
            false,
        );
        let (lints, outcome) = (&code.lints, body.outcome(&quote!(()), &quote!(())));
        quote!({ #lints let outcome = #outcome; outcome })
    }

    /// The body of an `async fn` that has `self` and the baton.
    fn waiting(
        &mut self,
        code: &Code,
        ending: Ending,
        (value, output): (&TokenStream, &TokenStream),
    ) -> TokenStream {
        let body = Rewriter::new(&self.setting, Role::Plan(None), self.errors).body(
            &code.body,
            ending,
            code.atomic,
        );
        let (lints, borrow, statements) =
            (&code.lints, body.borrow(), body.returning(value, output));
        quote!(#lints { #borrow #statements })
    }

    fn condition(&mut self, tokens: &[TokenTree]) -> TokenStream {
        Rewriter::new(&self.setting, Role::Condition, self.errors).rust(tokens)
    }

    fn common(&mut self) -> TokenStream {
        let Behaviour { name, states, nodes, templates, stop, kind, .. } = self.behaviour;
        let place = |name: &proc_macro2::Ident| states.iter().position(|it| it.name == *name);
        let moves = states.iter().enumerate().flat_map(|(from, state)| {
            let entry = state.initial.as_ref().map(|_| quote!((__rt::None, #from)));
            let onward = state.moves.iter().filter_map(place);
            entry.into_iter().chain(onward.map(move |to| quote!((__rt::Some(#from), #to))))
        });
        let (name, states) = (text(name), states.iter().map(|state| text(&state.name)));
        let nodes = nodes.iter().map(|super::tree::Node { kind, label, end, place, .. }| {
            let place = crate::tokens::call_at(*place, quote!(__rt::Location::caller), quote!());
            quote!(__rt::Node { kind: __rt::Kind::#kind, end: #end, label: #label, place: #place })
        });
        let subscriptions: Vec<_> =
            templates.iter().map(|template| self.subscription(template)).collect();
        let (output, agent, prologue) =
            (self.output.clone(), self.setting.agent_type.clone(), self.prologue());
        let stop = stop.as_ref().map(|stop| self.hook(stop, "a behaviour's `stop`"));
        let stop = stop.map(|stop| quote!(fn stop(&mut self, state: &mut #agent) -> __rt::Outcome<()> { #prologue #stop }));
        let run = if matches!(kind, Kind::Tree) { quote!(run_tree) } else { quote!(run_passes) };
        self.implement(&quote!(Behaviour), &quote! {
            type Output = #output;
            const OUTLINE: &'static __rt::Outline = &__rt::Outline { name: #name, states: &[#(#states),*], moves: &[#(#moves),*], nodes: &[#(#nodes),*] };
            #stop

            fn subscribe(&self, state: &mut #agent) {
                #(#subscriptions)*
            }

            fn run(self, status: __rt::Arc<__rt::Status>) -> impl __rt::Future<Output = __rt::Outcome<#output>> + __rt::Send {
                __rt::#run::<#agent, Self>(self, status)
            }
        })
    }

    fn start(&mut self) -> Option<TokenStream> {
        let body =
            self.waiting(self.behaviour.start.as_ref()?, Ending::Value, (&quote!(()), &quote!(())));
        let (baton, agent) = (&self.baton, &self.setting.agent_type);
        Some(
            quote!(async fn start(&mut self, #baton: &mut __rt::Baton<#agent>) -> __rt::Outcome<()> { #BindSelf #body }),
        )
    }

    fn passes(&mut self) -> TokenStream {
        let Behaviour { kind, run, .. } = self.behaviour;
        let (output, agent, prologue) =
            (self.output.clone(), self.setting.agent_type.clone(), self.prologue());
        let flow = quote!(__rt::ControlFlow<#output>);
        let pass = match (kind, run) {
            (Kind::Fsm, _) => self.states(),
            (Kind::Oneshot | Kind::After(_), Some(run)) => {
                self.waiting(run, Ending::Exit, (&output, &flow))
            }
            (_, Some(run)) => self.waiting(run, Ending::Pass, (&quote!(()), &flow)),
            (_, None) => placeholder(),
        };
        let schedule = match kind {
            Kind::Periodic(period) => Some((quote!(Every), self.condition(period))),
            Kind::After(delay) => Some((quote!(After), self.condition(delay))),
            _ => None,
        };
        let schedule = schedule.map(|(kind, time)| quote!(fn schedule(&self, state: &#agent) -> __rt::Schedule { #prologue __rt::Schedule::#kind(#time) }));
        let (start, exit) = (self.start(), self.exit());
        let baton = &self.baton;
        self.implement(&quote!(Passes), &quote! {
            #start
            #schedule
            #exit

            async fn pass(&mut self, #baton: &mut __rt::Baton<#agent>, status: &__rt::Status) -> __rt::Outcome<#flow> {
                #BindSelf
                #pass
            }
        })
    }
}

//! Prints a behaviour. Its code is rewritten here, once, so mistakes in code are reported here too.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use super::ast::{Behaviour, Code, Kind, State, Template};
use super::check::template_fields;
use super::tree::Part;
use crate::code::{Ending, Rewriter, Role, Setting, baton, frame, this, tree_fields};
use crate::declaration::{fields, fragments};
use crate::diagnostics::{Errors, placeholder};
use crate::query::emit::{Scope, first};
use crate::tokens::{At, camel_case, list, text};

struct Printer<'a> {
    behaviour: &'a Behaviour,
    setting: Setting<'a>,
    errors: &'a mut Errors,
    output: TokenStream,
    this: Ident,
    baton: Ident,
}

pub(super) fn emit(
    krate: &TokenTree,
    behaviour: &Behaviour,
    agent: Ident,
    errors: &mut Errors,
) -> TokenStream {
    let Behaviour { attributes, visibility, name, .. } = behaviour;
    let agent_type = behaviour.agent.as_ref().map_or(quote!(AnyAgent), |agent| quote!(#agent));
    let setting = Setting::in_behaviour(agent, agent_type);
    let output = behaviour.output.as_ref().map_or(quote!(()), |output| quote!(#output));
    let (this, baton) = (this(Span::call_site()), baton(Span::call_site()));
    let mut printer = Printer { behaviour, setting, errors, output, this, baton };

    let own_fields = fields::declare(&behaviour.fields);
    let (mail_enum, mail) = printer.mail();
    let mailbox = mail.as_ref().map(|mail| quote!(__mailbox: #krate::__private::Mailbox<#mail>,));
    let (state_enum, state_field) = printer.state_enum().unzip();
    let (inherent, common) = (printer.inherent(mail.as_ref()), printer.common());
    let particular =
        if matches!(behaviour.kind, Kind::Tree) { printer.tree() } else { printer.passes() };
    quote! {
        #attributes
        #visibility struct #name { #own_fields #mailbox #state_field }
        #mail_enum
        #state_enum

        const _: () = {
            use #krate::__private as __rt;
            #[allow(unused_imports)]
            use __rt::methods::*;
            #inherent
            #common
            #particular
        };
    }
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

    /// What `recv` gives: the one type received, or else an enum of them, and its declaration.
    fn mail(&self) -> (Option<TokenStream>, Option<TokenStream>) {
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

    fn state_type(&self) -> Ident {
        format_ident!("__{}State", self.behaviour.name, span = Span::call_site())
    }

    fn state_enum(&self) -> Option<(TokenStream, TokenStream)> {
        let (ty, variants) = (self.state_type(), self.behaviour.states.iter().map(variant));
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
        let receiving = mail.map(|mail| {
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
        });
        let functions: Vec<_> = functions
            .iter()
            .map(|item| frame::function(item, &self.setting, self.errors))
            .collect();
        quote!(impl #name { #new #receiving #(#functions)* })
    }

    /// The start of a method that has `self` and `agent`.
    fn prologue(&self) -> TokenStream {
        let (this, agent) = (&self.this, &self.setting.agent);
        quote!(let #this = self; #[allow(unused_variables)] let #agent = state;)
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
        let (name, states) = (text(name), states.iter().map(|state| text(&state.name)));
        let nodes = nodes.iter().map(|super::tree::Node { kind, label, end, .. }| quote!(__rt::Node { kind: __rt::Kind::#kind, end: #end, label: #label }));
        let subscriptions: Vec<_> =
            templates.iter().map(|template| self.subscription(template)).collect();
        let (output, agent, prologue) =
            (self.output.clone(), self.setting.agent_type.clone(), self.prologue());
        let stop = stop.as_ref().map(|stop| self.hook(stop, "a behaviour's `stop`"));
        let stop = stop.map(|stop| quote!(fn stop(&mut self, state: &mut #agent) -> __rt::Outcome<()> { #prologue #stop }));
        let run = if matches!(kind, Kind::Tree) { quote!(run_tree) } else { quote!(run_passes) };
        self.implement(&quote!(Behaviour), &quote! {
            type Output = #output;
            const OUTLINE: &'static __rt::Outline = &__rt::Outline { name: #name, states: &[#(#states),*], nodes: &[#(#nodes),*] };
            #stop

            fn subscribe(&self, state: &mut #agent) {
                #(#subscriptions)*
            }

            fn run(self, status: __rt::Arc<__rt::Status>) -> impl __rt::Future<Output = __rt::Outcome<#output>> + __rt::Send {
                __rt::#run::<#agent, Self>(self, status)
            }
        })
    }

    /// A template keeps its own copies of the fields that it reads, under the name `self`.
    fn subscription(&mut self, Template { name, ty, condition, .. }: &Template) -> TokenStream {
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
            let #this = __Fields { #(#fields: __rt::Clone::clone(&self.#fields)),* };
            self.__mailbox.#subscribe(state, move |state, #name| {
                #[allow(unused_variables)]
                let #agent = state;
                let solution = #solution;
                solution.map(|()| #copy)
            });
        })
    }

    fn start(&mut self) -> Option<TokenStream> {
        let body =
            self.waiting(self.behaviour.start.as_ref()?, Ending::Value, (&quote!(()), &quote!(())));
        let (this, baton, agent) = (&self.this, &self.baton, &self.setting.agent_type);
        Some(
            quote!(async fn start(&mut self, #baton: &mut __rt::Baton<#agent>) -> __rt::Outcome<()> { let #this = self; #body }),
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
        let (this, baton) = (&self.this, &self.baton);
        self.implement(&quote!(Passes), &quote! {
            #start
            #schedule
            #exit

            async fn pass(&mut self, #baton: &mut __rt::Baton<#agent>, status: &__rt::Status) -> __rt::Outcome<#flow> {
                let #this = self;
                #pass
            }
        })
    }

    fn state_hook(&mut self, word: &str, state: &State) -> Option<TokenStream> {
        let (_, _, code) =
            self.behaviour.hooks.iter().find(|(it, name, _)| it == word && *name == state.name)?;
        Some(self.hook(code, if word == "enter" { "an `enter` hook" } else { "an `exit` hook" }))
    }

    fn exit(&mut self) -> Option<TokenStream> {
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

    fn states(&mut self) -> TokenStream {
        let arms: Vec<_> = self
            .behaviour
            .states
            .iter()
            .enumerate()
            .map(|(at, state)| self.state(at, state))
            .collect();
        let this = &self.this;
        quote!(match #this.__state.take() {
            #(#arms)*
            __rt::None => ::core::unreachable!("a state machine that has ended is not run again"),
        })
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
        let variants =
            moves.iter().map(|name| find(name).map_or(quote!(#name), |it| variant_named(name, it)));
        let arms = moves.iter().map(|name| {
            let Some(target) = find(name) else {
                let mistake = placeholder();
                return quote!(#next::#name { .. } => #mistake);
            };
            let values: Vec<_> =
                (0..target.data.len()).map(|at| format_ident!("value{at}")).collect();
            let values = (!values.is_empty()).then(|| quote!((#(#values),*)));
            quote!(#next::#name #values => #ty::#name #values)
        });
        let run = match is_final {
            true => quote!(let outcome = #outcome; outcome.map(__rt::ControlFlow::Break)),
            false => quote! {
                enum #next { #(#variants),* }
                let outcome = { use #next::*; #outcome };
                #this.__state = __rt::Some(match outcome? { #(#arms),* });
                __rt::Ok(__rt::ControlFlow::Continue(()))
            },
        };
        let patterns = data.iter().map(|(pattern, _)| pattern.stream());
        let patterns = (!data.is_empty()).then(|| quote!((#(#patterns),*)));
        quote!(#lints __rt::Some(#ty::#name #patterns) => { status.enter(#at); #borrow #enter #run })
    }

    fn tree(&mut self) -> TokenStream {
        let [checks, counts, durations] =
            [Part::Condition, Part::Count, Part::Duration].map(|part| {
                let nodes =
                    self.behaviour.nodes.iter().enumerate().filter(|(_, node)| node.role == part);
                let arm = |(at, node): (usize, &super::tree::Node)| {
                    let value = self.condition(&node.code);
                    let value = if part == Part::Count {
                        quote_spanned!(node.code.span(0)=> __rt::count(#value))
                    } else {
                        value
                    };
                    quote!(#at => #value,)
                };
                nodes.map(arm).collect::<TokenStream>()
            });
        let nodes =
            self.behaviour.nodes.iter().enumerate().filter(|(_, node)| node.role == Part::Action);
        let actions: TokenStream = nodes.map(|(at, node)| self.action(at, &node.code)).collect();
        let (start, agent, prologue) = (self.start(), &self.setting.agent_type, self.prologue());
        let wrong_node = quote!(_ => ::core::unreachable!("the table says what each node is"));
        self.implement(&quote!(Tree), &quote! {
            #start

            fn check(&self, state: &#agent, node: usize) -> bool {
                #prologue
                match node { #checks #wrong_node }
            }

            fn count(&self, state: &#agent, node: usize) -> __rt::Option<u64> {
                #prologue
                match node { #counts _ => __rt::None }
            }

            fn duration(&self, state: &#agent, node: usize) -> __rt::Duration {
                #prologue
                match node { #durations #wrong_node }
            }

            fn act(fields: &mut __rt::Fields<Self>, state: &mut #agent, node: usize) -> __rt::Action {
                match node { #actions #wrong_node }
            }
        })
    }

    fn action(&mut self, at: usize, code: &[TokenTree]) -> TokenStream {
        let setting = Setting { in_tree: true, ..self.setting.clone() };
        // A `run` node has added an `agent` of its own.
        let code = list(fragments::unify(code.stream(), "agent", setting.agent.span()));
        let body = Rewriter::new(&setting, Role::Plan(None), self.errors).body(
            &code,
            Ending::Verdict,
            false,
        );
        let (this, agent, fields) =
            (&self.this, &self.setting.agent, tree_fields(Span::call_site()));
        let action = if body.waits {
            let future = body.future_with(
                &setting.agent_type,
                (&quote!(_), &quote!(())),
                &quote!(let #fields = &mut shared;),
            );
            quote!(let mut shared = fields.share(); __rt::Action::Waits(__rt::Box::pin(#future)))
        } else {
            let outcome = body.outcome(&quote!(_), &quote!(()));
            quote!(let #this = fields.get(); #[allow(unused_variables)] let #agent = state; __rt::Action::Ran(#outcome))
        };
        // A `false` or an `Err` that a `;` throws away would make the action succeed.
        quote!(#[deny(unused_results, unused_must_use)] #at => { #action })
    }
}

fn variant(state: &State) -> TokenStream {
    variant_named(&state.name, state)
}

fn variant_named(name: &Ident, state: &State) -> TokenStream {
    let types = state.data.iter().map(|(_, ty)| ty);
    if state.data.is_empty() { quote!(#name) } else { quote!(#name(#(#types),*)) }
}

//! A tree's code, as one `match` for each kind of node.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::Printer;
use crate::behaviour::tree::{Node, Part};
use crate::code::{Ending, Rewriter, Role, Setting, tree_fields};
use crate::declaration::fragments;
use crate::tokens::{At, list};

impl Printer<'_> {
    pub(super) fn tree(&mut self) -> TokenStream {
        let [checks, counts, durations] =
            [Part::Condition, Part::Count, Part::Duration].map(|part| {
                let nodes =
                    self.behaviour.nodes.iter().enumerate().filter(|(_, node)| node.role == part);
                let arm = |(at, node): (usize, &Node)| {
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
        let code = list(fragments::unify(code.stream(), &["agent"], setting.agent.span()));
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
        let deny = quote_spanned!(code.span(0)=> #[deny(
            unused_results,
            unused_must_use,
            reason = "an action fails by giving `false` or an `Err`: remove the `;`, or use `?`"
        )]);
        quote!(#deny #at => { #action })
    }
}

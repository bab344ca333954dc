//! A plan as one arm of a `match` on its trigger.

use proc_macro2::{Ident, Literal as Number, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::Pat;

use super::Printer;
use crate::agent::ast::{Plan, Trigger};
use crate::code::frame::Body;
use crate::code::{Ending, Rewriter, Role};
use crate::diagnostics::Errors;
use crate::query::Literal;
use crate::query::emit::{Scope, first, tuple};
use crate::tokens::{call_at, mentions, text};

/// The parts of an arm that depend on the kind of trigger.
#[derive(Default)]
pub(super) struct Arm {
    pub pattern: TokenStream,
    /// Conditions ahead of the context.
    pub guards: Vec<TokenStream>,
    /// The sender, as a `Peer`.
    pub sender: TokenStream,
}

impl Arm {
    /// The patterns of a belief or a goal, as a tuple. A string literal also matches a `String`.
    pub(super) fn for_arguments(plan: &Plan) -> Self {
        let mut guards = Vec::new();
        let patterns =
            plan.trigger.patterns().iter().enumerate().map(|(at, pattern)| match pattern {
                Pat::Lit(syn::PatLit { lit: syn::Lit::Str(text), .. }) => {
                    let name = format_ident!("text{at}");
                    guards.push(quote!(*#name == #text));
                    quote!(ref #name)
                }
                other => other.to_token_stream(),
            });
        let patterns: Vec<_> = patterns.collect();
        Self { pattern: quote!((#(#patterns,)*)), guards, sender: TokenStream::new() }
    }
}

impl Printer<'_> {
    pub(super) fn body(&self, plan: &Plan, goal: Option<usize>) -> Body {
        let ending = if goal.is_some() { Ending::GoalResult } else { Ending::Value };
        Rewriter::new(&self.setting, Role::Plan(goal), &mut Errors::default()).body(
            &plan.body,
            ending,
            plan.atomic,
        )
    }

    /// The context is a guard, so nothing is moved out of the trigger until the plan is chosen.
    pub(super) fn arm(
        &self,
        plan: &Plan,
        Arm { pattern, mut guards, sender }: Arm,
        action: &TokenStream,
    ) -> TokenStream {
        if !plan.context.is_empty() {
            let (used, known) = (mentions(&plan.body), plan.bindings());
            let is_let = |literal: &&Literal| !matches!(literal, Literal::Atom(_));
            let shadowed: Vec<_> =
                plan.context.iter().filter(is_let).flat_map(Literal::binds).collect();
            let mut outputs = Vec::new();
            for name in plan.context.iter().flat_map(Literal::binds) {
                if used.contains(&text(&name))
                    && !outputs.contains(&name)
                    && (!known.contains(&name) || shadowed.contains(&name))
                {
                    outputs.push(name);
                }
            }
            let errors = &mut Errors::default();
            let left = Ident::new("left", Span::mixed_site());
            let solution = first(
                &mut Rewriter::new(&self.setting, Role::Condition, errors),
                &plan.context,
                Scope::counting_down(left.clone()),
                &outputs,
            );
            let sender = plan.from.is_some().then(|| quote!(let sender = || #sender;));
            let outputs = tuple(outputs);
            let (parts, count) = (&plan.parts, plan.context.len());
            let rejected =
                call_at(plan.span, quote!(__rt::rejected), quote!(&[#(#parts),*], #left));
            guards.push(quote! {
                let __rt::Some(#outputs) = {
                    #sender
                    let mut #left = #count;
                    let solution = #solution;
                    if solution.is_none() { #rejected; }
                    solution
                }
            });
        }
        let (lints, guard) = (&plan.lints, (!guards.is_empty()).then(|| quote!(if #(#guards)&&*)));
        quote!(#lints #pattern #guard => { #action })
    }

    /// An arm that gives a `Chosen`, for any plan but a goal's.
    pub(super) fn choosing_arm(
        &self,
        plan: &Plan,
        arm: Arm,
        result: &TokenStream,
        rank: Option<usize>,
    ) -> TokenStream {
        let body = self.body(plan, None);
        let action = if body.waits {
            let rank = rank.map_or(quote!(__rt::LAST_RANK), |rank| {
                Number::usize_unsuffixed(rank).into_token_stream()
            });
            let future = body.future(&quote!(Self), result, result);
            quote!(__rt::Chosen::waits(#rank, #future))
        } else {
            let outcome = body.outcome(result, result);
            quote!(__rt::Chosen::Ran(#outcome))
        };
        let chosen = call_at(plan.span, quote!(__rt::chosen), quote!());
        self.arm(plan, arm, &quote!(#chosen; #action))
    }

    /// How many groups of `start` or `stop` plans there are, and their arms.
    pub(super) fn life_plans(
        &self,
        is_one: fn(&Trigger) -> bool,
        event: &TokenStream,
    ) -> (Number, TokenStream) {
        let mut sources = Vec::new();
        let mut arms = TokenStream::new();
        for plan in self.agent.plans.iter().filter(|plan| is_one(&plan.trigger)) {
            if !sources.contains(&plan.source) {
                sources.push(plan.source);
            }
            let group = sources
                .iter()
                .position(|source| *source == plan.source)
                .map(Number::usize_unsuffixed);
            let arm = Arm { pattern: quote!(__rt::Event::#event(#group)), ..Arm::default() };
            arms.extend(self.choosing_arm(plan, arm, &quote!(()), None));
        }
        (Number::usize_unsuffixed(sources.len()), arms)
    }
}

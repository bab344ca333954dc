//! Each goal's conditions and plans.

use proc_macro2::{Literal as Number, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::Printer;
use super::plans::Arm;
use crate::agent::ast::{Goal, Plan, Trigger};
use crate::code::{BindSelf, Rewriter, Role, baton, this};
use crate::diagnostics::Errors;
use crate::query::Literal;
use crate::query::emit::{Scope, first};
use crate::tokens::{local, prefixed, text};

impl Printer<'_> {
    pub(super) fn goals(&self) -> TokenStream {
        self.agent.goals.iter().enumerate().map(|(number, goal)| self.goal(number, goal)).collect()
    }

    pub(super) fn maintained(&self) -> TokenStream {
        let goals = self.agent.goals.iter().filter(|goal| goal.maintain.is_some()).enumerate();
        let adopt = |(rank, goal): (usize, &Goal)| {
            let (goal, rank) =
                (self.struct_path("goal", &goal.name), Number::usize_unsuffixed(rank));
            quote!(__rt::maintain(self, #goal, #rank);)
        };
        goals.map(adopt).collect()
    }

    fn goal(&self, number: usize, goal: &Goal) -> TokenStream {
        let ty = self.struct_type("goal", &goal.name, goal.parameters.iter().map(|(_, ty)| ty));
        let result = goal.result.as_ref().map_or(quote!(()), |result| quote!(#result));
        let plans: Vec<_> = self
            .agent
            .plans
            .iter()
            .filter(|plan| plan.trigger.goal() == Some(&goal.name))
            .collect();
        let (name, waits, Goal { backtrack, exclusive, .. }) =
            (text(&goal.name), self.lowered.waits[number], goal);
        let recovers = plans.iter().any(|plan| matches!(plan.trigger, Trigger::Failure { .. }));
        let (until, ensures) = (goal.until.is_some(), goal.ensures.is_some());

        let conditions = [
            (&goal.requires, quote!(requires), quote!(bool), quote!(.is_some())),
            (&goal.ensures, quote!(ensures), quote!(bool), quote!(.is_some())),
            (&goal.until, quote!(reached), quote!(__rt::Option<()>), quote!()),
        ];
        let conditions = conditions.into_iter().filter_map(|(query, method, output, convert)| {
            let solution = self.condition(goal, query.as_ref()?);
            Some(quote!(fn #method(&self, goal: &#ty) -> #output { let solution = { #solution }; solution #convert }))
        });

        let (this, baton) = (this(Span::call_site()), baton(Span::call_site()));
        let (step, selection) = (
            quote!(__rt::Step<#ty, #result>),
            self.selection(number, goal, &plans, (&ty, &result)),
        );
        let signature = quote!(goal: #ty, choice: &mut __rt::Choice);
        let (attempt, at_once) = if waits {
            (quote!(let #this = #baton.state(); #selection), None)
        } else {
            let now = quote!(fn attempt_now(&mut self, #signature) -> __rt::Outcome<#step> { #BindSelf #selection });
            (
                quote!(__rt::AtOnce::attempt_now(#baton.state(), goal, choice)),
                Some(self.implement(quote!(__rt::AtOnce<#ty>), now)),
            )
        };
        let pursues = self.implement(quote!(__rt::Pursues<#ty>), quote! {
            type Output = #result;
            const GOAL: __rt::Declared = __rt::Declared {
                name: #name, waits: #waits, until: #until, ensures: #ensures, recovers: #recovers, backtrack: #backtrack, exclusive: #exclusive,
            };
            fn show(goal: &#ty) -> &dyn __rt::fmt::Debug { goal }
            #(#conditions)*

            async fn attempt(#baton: &mut __rt::Baton<Self>, #signature) -> __rt::Outcome<#step> {
                #attempt
            }
        });
        let offers = goal.public.then(|| self.implement(quote!(__rt::Offers<#ty>), quote!()));
        let methods = self.goal_methods(goal, &result);
        quote!(#pursues #at_once #offers #methods)
    }

    fn condition(&self, goal: &Goal, query: &[Literal]) -> TokenStream {
        let mut scope = Scope::default();
        let names: Vec<_> = goal.parameters.iter().map(|(name, _)| name).collect();
        names.iter().for_each(|name| scope.borrow(name));
        let solution = first(
            &mut Rewriter::new(&self.setting, Role::Condition, &mut Errors::default()),
            query,
            scope,
            &[],
        );
        quote!(#BindSelf #(#[allow(unused_variables)] let #names = &goal.#names;)* #solution)
    }

    fn selection(
        &self,
        number: usize,
        goal: &Goal,
        plans: &[&Plan],
        (ty, result): (&TokenStream, &TokenStream),
    ) -> TokenStream {
        let this = this(Span::call_site());
        let arm = |(at, plan): (usize, &&Plan)| {
            let (at, mut arm) = (Number::usize_unsuffixed(at), Arm::for_arguments(plan));
            arm.sender = quote!(choice.sender(&*#this));
            arm.guards.insert(
                0,
                match &plan.trigger {
                    Trigger::Failure { failure: Some(failure), .. } => {
                        quote!(let __rt::Some(#failure) = choice.failure())
                    }
                    Trigger::Failure { .. } => quote!(choice.failure().is_some()),
                    _ => quote!(choice.allows(#at)),
                },
            );
            // The plan's own span is what puts its line in a failure's stack.
            let choice = local("choice", plan.span);
            let take = quote_spanned!(plan.span=> #choice.take(#at););
            let body = self.body(plan, Some(number));
            let borrow = body.waits.then(|| body.borrow());
            let body = body.returning(result, &quote!(__rt::Step<#ty, #result>));
            self.arm(plan, arm, &quote!(#take #borrow #body))
        };
        let arms = plans.iter().enumerate().map(arm);
        let (names, path) = (
            goal.parameters.iter().map(|(name, _)| name).collect::<Vec<_>>(),
            self.struct_path("goal", &goal.name),
        );
        let at = (0..names.len()).map(syn::Index::from);
        quote! {
            match (#(goal.#names,)*) {
                #(#arms)*
                arguments => __rt::Err(choice.none(&#path { #(#names: arguments.#at),* })),
            }
        }
    }

    fn goal_methods(&self, goal: &Goal, result: &TokenStream) -> TokenStream {
        let (name, visibility, path) =
            (&goal.name, &self.agent.visibility, self.struct_path("goal", &goal.name));
        let (names, types): (Vec<_>, Vec<_>) =
            goal.parameters.iter().map(|(name, ty)| (name, ty)).unzip();
        let values: Vec<_> = names.iter().map(|name| crate::tokens::hidden(name)).collect();
        let (achieve, intend) = (prefixed("achieve", name), prefixed("intend", name));
        let docs = [
            format!("`!{name}(..)`, as a future."),
            format!("`!!{name}(..)`: pursues the goal in a new intention."),
        ];
        let [achieve_doc, intend_doc] = &docs;
        let methods = self.implement(
            quote!(),
            quote! {
                #[doc = #achieve_doc]
                #visibility fn #achieve(&self, #(#values: #types),*) -> __rt::Pursuit<#result> {
                    __rt::pursue_boxed(#path { #(#names: #values),* }, self)
                }

                #[doc = #intend_doc]
                #[track_caller]
                #visibility fn #intend(&mut self, #(#values: #types),*) -> __rt::Handle<#result> {
                    __rt::intend(self, #path { #(#names: #values),* })
                }
            },
        );
        quote!(#[allow(dead_code, private_interfaces, clippy::too_many_arguments)] #methods)
    }
}

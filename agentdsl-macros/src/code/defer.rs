//! `defer { .. }`.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};

use super::statement::statements;
use super::sugar::whole;
use super::{Ending, Position, Rewriter, Role};
use crate::tokens::{At, Tokens, bindings, inside, is_variable, mentions};

impl Rewriter<'_> {
    pub(super) fn defer(
        &mut self,
        place: Span,
        block: &TokenTree,
        position: Position,
    ) -> TokenStream {
        if !self.can_fail(place, "`defer`", position) {
            return TokenStream::new();
        }
        if position.in_loop {
            let problem = "a `defer` runs when its plan ends, so it cannot stand in a loop";
            self.errors.at(place, problem, "make the loop's body a goal of its own");
        }
        let block = std::slice::from_ref(block);
        if self.setting.vocabulary.is_none() && mentions(block).contains("self") {
            let problem = "a `defer` in a behaviour cannot use `self`";
            self.errors.at(
                place,
                problem,
                "copy the field to a variable, or use a `stop` or `exit` hook",
            );
            return TokenStream::new();
        }
        let mut inner = Rewriter::new(&self.setting, Role::Hook("a `defer` block"), self.errors);
        let body = inner.body(block, Ending::Value, false).outcome(&quote!(()), &quote!(()));
        self.found.hook_calls.append(&mut inner.found.hook_calls);
        self.found.calls.append(&mut inner.found.calls);
        self.found.starts.append(&mut inner.found.starts);

        let (agent, agent_type) = (&self.setting.agent, &self.setting.agent_type);
        let copies = sugar_variables(block);
        let slot = format_ident!("deferred{}", self.found.defers.len());
        self.found.defers.push(slot.clone());
        quote! {
            #slot.set({
                #(let #copies = __rt::Clone::clone(&#copies);)*
                move |#[allow(unused_variables)] #agent: &mut #agent_type| #body
            });
        }
    }
}

/// The variables that a `defer` block's own sugar takes as arguments. It gets copies of them, so
/// that the rest of the plan can go on using them.
fn sugar_variables(block: &Tokens) -> Vec<Ident> {
    let tokens = block.group(0, Delimiter::Brace).map(inside).unwrap_or_default();
    let (mut variables, mut declared) = (Vec::new(), Vec::new());
    for statement in statements(&tokens) {
        if statement.tokens.is_word(0, "let") {
            declared.extend(bindings(statement.tokens));
        }
        let call = ["+", "-", "!", "!!"].iter().find_map(|sign| whole(statement.tokens, sign));
        for argument in call.iter().flat_map(|call| &call.arguments) {
            let name = argument
                .ident(0)
                .filter(|name| argument.len() == 1 && is_variable(name) && *name != "_");
            variables.extend(
                name.filter(|it| !declared.contains(*it) && !variables.contains(*it)).cloned(),
            );
        }
    }
    variables
}

//! Puts a rewritten body inside the closure or `async` block that gives `?` and `return` a home.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::statement::starts_function;
use super::{Ending, Position, Rewriter, Role, Setting, baton, this, tree_fields};
use crate::declaration::item::Item;
use crate::diagnostics::{Errors, placeholder};
use crate::tokens::{At, Tokens, find_in_type, find_word, inside};

pub(crate) struct Body {
    tokens: TokenStream,
    ending: Ending,
    place: Span,
    defers: Vec<Ident>,
    pub waits: bool,
    /// Borrows the agent, and a tree's fields, from the baton.
    borrow: TokenStream,
    agent: Ident,
}

impl Rewriter<'_> {
    pub(crate) fn body(&mut self, tokens: &Tokens, ending: Ending, atomic: bool) -> Body {
        self.ending = ending;
        let rewritten =
            self.statement(tokens, false, Position { tail: true, atomic, ..Position::default() });
        let place = tokens.group(0, Delimiter::Brace).map_or(tokens.span(0), Group::span_open);
        let (baton, agent) = (baton(place), self.setting.agent_at(place));
        let state = quote_spanned!(place=> #baton.state());
        let (this, fields) = (this(place), tree_fields(place));
        let own = self
            .setting
            .in_tree
            .then(|| quote!(#[allow(unused_mut)] let mut #this = #fields.get();));
        Body {
            tokens: if tokens.is_empty() { placeholder() } else { rewritten },
            ending,
            place: tokens.span(0),
            defers: self.found.defers.clone(),
            waits: self.found.waits,
            borrow: quote! {
                #[allow(unused_assignments, unused_mut, unused_variables)]
                let mut #agent = #state;
                #own
            },
            agent,
        }
    }
}

impl Body {
    /// Statements that return the outcome, for a body whose value is a `value`.
    fn statements(&self, value: &TokenStream) -> TokenStream {
        let tokens = &self.tokens;
        let result = Ident::new("__value", self.place);
        let outcome = self.ending.wrap(&quote!(#result), self.place);
        // As an arm, a body that only diverges is nothing for clippy to remark on.
        quote! {
            let #result: #value = match () { () => #tokens };
            #[allow(unreachable_code)]
            return #outcome;
        }
    }

    /// An expression of type `Outcome<output>`. It needs the baton if the body waits, and
    /// otherwise the agent.
    pub(crate) fn outcome(&self, value: &TokenStream, output: &TokenStream) -> TokenStream {
        let Self { defers, borrow, agent, .. } = self;
        let statements = self.statements(value);
        let (run, state) = if self.waits {
            let baton = baton(Span::call_site());
            (
                quote!(__rt::body::<#output, _>(async { #borrow #statements }).await),
                quote!(#baton.state()),
            )
        } else {
            (quote!((|| -> __rt::Outcome<#output> { #statements })()), quote!(&mut *#agent))
        };
        if defers.is_empty() {
            return run;
        }
        let newest_first = defers.iter().rev();
        quote!({
            #(let mut #defers = __rt::Deferred::unset();)*
            let outcome = #run;
            #(let outcome = #newest_first.finish(#state, outcome);)*
            outcome
        })
    }

    /// Statements that return `Outcome<output>` from the function or block around them. They need
    /// the agent, and the baton that it is borrowed from if the body waits.
    pub(crate) fn returning(&self, value: &TokenStream, output: &TokenStream) -> TokenStream {
        if self.defers.is_empty() {
            return self.statements(value);
        }
        let outcome = self.outcome(value, output);
        quote!(return #outcome;)
    }

    /// A future of `Outcome<output>` that takes the baton itself, and owns what it uses.
    pub(crate) fn future(
        &self,
        agent_type: &TokenStream,
        value: &TokenStream,
        output: &TokenStream,
    ) -> TokenStream {
        self.future_with(agent_type, (value, output), &TokenStream::new())
    }

    /// [`Body::future`], with statements to run first.
    pub(crate) fn future_with(
        &self,
        agent_type: &TokenStream,
        (value, output): (&TokenStream, &TokenStream),
        first: &TokenStream,
    ) -> TokenStream {
        let (baton, borrow, statements) =
            (baton(Span::call_site()), &self.borrow, self.returning(value, output));
        quote!(__rt::body::<#output, _>(async move {
            #first
            let #baton = &mut __rt::Baton::<#agent_type>::acquire().await;
            #borrow
            #statements
        }))
    }

    /// Borrows the agent from the baton.
    pub(crate) fn borrow(&self) -> &TokenStream {
        &self.borrow
    }
}

/// A helper `fn`. Its `self` is a real one, and in an agent it may use the sugar that cannot fail.
pub(crate) fn function(item: &Item, setting: &Setting<'_>, errors: &mut Errors) -> TokenStream {
    let Item { attributes, visibility, head, .. } = item;
    if item.is("const") && !starts_function(head) {
        return quote!(#(#attributes)* #(#visibility)* #(#head)*;);
    }
    let Some(last) =
        head.len().checked_sub(1).filter(|last| head.group(*last, Delimiter::Brace).is_some())
    else {
        errors.at(head.span(head.len()), "expected the function's body after this", "add `{ .. }`");
        return TokenStream::new();
    };
    // Generics may have brackets of their own, as in `<F: Fn(u8)>`.
    let opens = find_in_type(head, 0, |at| head.group(at, Delimiter::Parenthesis).is_some());
    let parameters = head.group(opens, Delimiter::Parenthesis).map(inside);
    let wanted = if setting.vocabulary.is_some() { "self" } else { "agent" };
    let agent = parameters.iter().find_map(|it| it.ident(find_word(it, wanted)?)).cloned();
    let setting = Setting {
        agent: agent.unwrap_or_else(|| Ident::new(wanted, head.span(0))),
        ..setting.clone()
    };
    let body =
        Rewriter::new(&setting, Role::Function, errors).braces(&head[last], Position::default());
    let signature = &head[..last];
    quote!(#(#attributes)* #(#visibility)* #(#signature)* #body)
}

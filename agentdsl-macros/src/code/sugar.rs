//! `+belief`, `-belief`, `!goal` and `!!goal`.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use super::vocabulary::KnownGoal;
use super::{Link, Position, Rewriter, Role};
use crate::diagnostics::placeholder;
use crate::tokens::{
    At, Tokens, expects_operand, inside, is_variable, list, mentions, prefixed, split_expressions,
    text,
};

/// `name` or `name(..)`.
pub(super) struct Call {
    name: Ident,
    pub arguments: Vec<Vec<TokenTree>>,
    end: usize,
}

fn call(tokens: &Tokens, at: usize) -> Option<Call> {
    let name = tokens.ident(at).filter(|name| is_variable(name))?.clone();
    let parentheses = tokens.group(at + 1, Delimiter::Parenthesis).map(inside);
    let end = at + 1 + usize::from(parentheses.is_some());
    let arguments =
        parentheses.iter().flat_map(|it| split_expressions(it)).map(<[_]>::to_vec).collect();
    let continues = [".", "::", "!"].iter().any(|it| tokens.is_punct(at + 1, it))
        && !tokens.is_punct(at + 1, "!=");
    (!continues).then_some(Call { name, arguments, end })
}

/// A call that is all of `tokens` after `sign`.
pub(super) fn whole(tokens: &Tokens, sign: &str) -> Option<Call> {
    let signed = (0..sign.len()).all(|at| tokens.is_punct(at, &sign[at..=at]));
    call(tokens, sign.len()).filter(|call| signed && call.end == tokens.len())
}

/// Whether an argument names a place, which is copied so that the plan can go on using it.
fn is_place(tokens: &Tokens) -> bool {
    let step =
        |at| tokens.is_punct(at, ".") || (at > 0 && tokens.group(at, Delimiter::Bracket).is_some());
    let name = |at| {
        tokens.ident(at).is_some_and(|it| it != "await")
            || (at > 0 && matches!(tokens[at], TokenTree::Literal(_)))
    };
    let starts_right = tokens.ident(0).is_some_and(|first| is_variable(first) || first == "self");
    starts_right
        && (0..tokens.len())
            .all(|at| step(at) || (name(at) && (at == 0 || tokens.is_punct(at - 1, "."))))
}

impl<'a> Rewriter<'a> {
    pub(super) fn sugar_statement(
        &mut self,
        tokens: &Tokens,
        discarded: bool,
        position: Position,
    ) -> Option<TokenStream> {
        if tokens.len() == 2
            && tokens.is_word(0, "defer")
            && tokens.group(1, Delimiter::Brace).is_some()
        {
            return Some(self.defer(tokens.span(0), &tokens[1], position));
        }
        if let Some(call) = whole(tokens, "+") {
            return Some(self.change(&call, true, position));
        }
        if let Some(call) = whole(tokens, "-+") {
            let help = format!("`+{}(..)` already replaces the value that it had", call.name);
            self.errors.at(tokens.span(0), "there is no `-+`", help);
            return Some(self.change(&call, true, position));
        }
        let is_belief = |call: &Call| {
            self.setting.vocabulary.is_some_and(|it| it.beliefs.contains_key(&text(&call.name)))
        };
        if let Some(call) = whole(tokens, "-").filter(|call| discarded || is_belief(call)) {
            return Some(self.change(&call, false, position));
        }
        if let Some(call) = whole(tokens, "!!").filter(|_| discarded) {
            let handle = self.intend(&call, position);
            return Some(quote!(::core::mem::drop(#handle)));
        }
        if let Some(tail_call) = self.tail_call(tokens, position) {
            return Some(tail_call);
        }
        let Some(call) = whole(tokens, "!").filter(|_| discarded) else {
            return self.goal_value(tokens, position);
        };
        let result = self.achieve(&call, position);
        // In a tree's action, a result that is a verdict must not be thrown away unseen.
        Some(match self.setting.in_tree {
            true => quote_spanned!(call.name.span()=> __rt::GoalResult(#result).verdict()),
            false => quote!(let _ = #result),
        })
    }

    fn known_goal(&self, call: &Call) -> Option<&'a KnownGoal> {
        self.setting.vocabulary?.goals.get(&text(&call.name))
    }

    /// `!goal(..)` where it may be a value. Only a declared goal is one there; the rest is `!` on a bool.
    pub(super) fn goal_value(
        &mut self,
        tokens: &Tokens,
        position: Position,
    ) -> Option<TokenStream> {
        if let Some(call) = whole(tokens, "!!") {
            return Some(self.intend(&call, position));
        }
        let call = whole(tokens, "!").filter(|call| self.known_goal(call).is_some())?;
        Some(self.achieve(&call, position))
    }

    /// What follows `do`.
    pub(super) fn explicit_goal(
        &mut self,
        tokens: &Tokens,
        at: usize,
        position: Position,
    ) -> Option<(TokenStream, usize)> {
        let signs = (at..).take_while(|at| tokens.is_punct(*at, "!")).count();
        let call = call(tokens, at + signs).filter(|_| matches!(signs, 1 | 2))?;
        let rewritten =
            if signs == 1 { self.achieve(&call, position) } else { self.intend(&call, position) };
        Some((rewritten, call.end))
    }

    pub(super) fn goal_in_expression(
        &mut self,
        tokens: &Tokens,
        at: usize,
        position: Position,
    ) -> Option<(TokenStream, usize)> {
        let twice = tokens.is_punct(at + 1, "!");
        let call =
            call(tokens, at + 1 + usize::from(twice)).filter(|_| expects_operand(tokens, at))?;
        if twice && (self.setting.vocabulary.is_none() || self.known_goal(&call).is_some()) {
            return Some((self.intend(&call, position), call.end));
        }
        self.known_goal(&call)?;
        let name = &call.name;
        self.errors.at(
            name.span(),
            format!("`!{name}` is a goal only as a statement, a `let` value or a tail value"),
            format!("write `let result = !{name}..;` first, or `do !{name}..` to pursue it here"),
        );
        Some((placeholder(), call.end))
    }

    fn argument(&mut self, tokens: &Tokens, position: Position) -> TokenStream {
        let value = self.expression(tokens, position.inner());
        let is_text =
            matches!(tokens, [TokenTree::Literal(it)] if it.to_string().ends_with(['"', '#']));
        if is_place(tokens) || is_text || tokens.is_punct(0, "&") {
            return quote_spanned!(tokens.span(0)=> __rt::value(&#value));
        }
        value
    }

    fn change(
        &mut self,
        Call { name, arguments, .. }: &Call,
        adds: bool,
        position: Position,
    ) -> TokenStream {
        let argument = |tokens: &Vec<TokenTree>| match tokens.is_word(0, "_") && tokens.len() == 1 {
            true if adds => {
                self.errors.at(
                    tokens.span(0),
                    "a new fact needs a value here",
                    "`_` is for removing and querying",
                );
                placeholder()
            }
            true => quote!(__rt::None),
            false => {
                let value = self.argument(tokens, position);
                if adds {
                    value
                } else {
                    quote_spanned!(tokens.span(0)=> ::core::option::Option::Some(#value))
                }
            }
        };
        let values: Vec<_> = arguments.iter().map(argument).collect();
        if matches!(self.role, Role::Condition | Role::Tracked(_)) {
            self.errors.at(
                name.span(),
                "a condition cannot change beliefs",
                "move this to the plan's body",
            );
            return placeholder();
        }
        if let Some(vocabulary) = self.setting.vocabulary {
            let Some(belief) = vocabulary.belief(name, values.len(), self.errors) else {
                return placeholder();
            };
            if belief.is_rule {
                let problem =
                    format!("`{name}` is a rule, so its facts cannot be added or removed");
                self.errors.at(name.span(), problem, "change the beliefs that it follows from");
                return placeholder();
            }
        }
        self.call_method(if adds { "believe" } else { "forget" }, name, &values)
    }

    /// Arguments that use the agent are evaluated before the method borrows it.
    fn call_method(&self, prefix: &str, name: &Ident, values: &[TokenStream]) -> TokenStream {
        let (agent, method) = (self.setting.agent_at(name.span()), prefixed(prefix, name));
        let values: Vec<_> = values.iter().map(list).collect();
        if !values.iter().any(|value| mentions(value).contains(&text(&agent))) {
            return quote_spanned!(name.span()=> #agent.#method(#(#(#values)*),*));
        }
        let name_of =
            |(at, value): (usize, &Vec<_>)| format_ident!("__value{at}", span = value.span(0));
        let names: Vec<_> = values.iter().enumerate().map(name_of).collect();
        let call = quote_spanned!(name.span()=> #agent.#method(#(#names),*));
        let place = Span::call_site().located_at(name.span());
        quote_spanned!(place=> (match (#(#(#values)*,)*) { (#(#names,)*) => #call }))
    }

    /// The goal's struct, filled in. `None` if that has had an error.
    fn goal(
        &mut self,
        call: &Call,
        values: &[TokenStream],
    ) -> Option<(&'a KnownGoal, TokenStream)> {
        let goal = self.setting.vocabulary?.goal(&call.name, values.len(), self.errors)?;
        let KnownGoal { path, parameters, .. } = goal;
        Some((goal, quote!(#path { #(#parameters: #values),* })))
    }

    fn arguments(&mut self, call: &Call, position: Position) -> Vec<TokenStream> {
        call.arguments.iter().map(|tokens| self.argument(tokens, position)).collect()
    }

    fn intend(&mut self, call: &Call, position: Position) -> TokenStream {
        let values = self.arguments(call, position);
        if matches!(self.role, Role::Condition | Role::Tracked(_)) {
            self.errors.at(
                call.name.span(),
                "a condition cannot start a goal",
                "move this to the plan's body",
            );
            return placeholder();
        }
        if self.setting.vocabulary.is_some() && self.goal(call, &values).is_none() {
            return placeholder();
        }
        self.found.starts.extend(self.known_goal(call).map(|goal| goal.number));
        self.call_method("intend", &call.name, &values)
    }

    fn achieve(&mut self, call: &Call, position: Position) -> TokenStream {
        let (place, values) = (call.name.span(), self.arguments(call, position));
        let (agent, question) = (self.setting.agent_at(place), quote_spanned!(place=> ?));
        if !self.can_fail(place, "a sub-goal", position) {
            return placeholder();
        }
        if self.setting.vocabulary.is_none() {
            if !matches!(self.role, Role::Plan(_)) {
                self.wait(place, position, true);
                return placeholder();
            }
            let future = self.call_method("achieve", &call.name, &values);
            let wait = self.wait(place, position, true);
            return quote!(#future #wait #question);
        }
        let Some((known, goal)) = self.goal(call, &values) else { return placeholder() };
        self.found.calls.push(known.number);
        let caller = if let Role::Plan(caller) = self.role { caller } else { None };
        let link = self.setting.linkage.map_or(Link::Call, |linkage| linkage(caller, known.number));
        let function = match link {
            Link::Call => quote!(call),
            Link::RecursiveCall => quote!(call_recursively),
            Link::Future => quote!(pursue),
            Link::BoxedFuture => quote!(pursue_boxed),
        };
        let is_call = matches!(link, Link::Call | Link::RecursiveCall);
        if let Role::Hook(what) = self.role {
            self.found.hook_calls.push((known.number, call.name.clone(), what));
            if !is_call {
                return placeholder();
            }
        }
        let wait = if is_call { TokenStream::new() } else { self.wait(place, position, true) };
        // The goal comes first, so that its arguments can read the agent before the call borrows it.
        let arguments = quote!(#goal, &mut *#agent);
        quote_spanned!(place=> __rt::#function(#arguments) #wait #question)
    }

    /// A goal's last-step call of itself, which the runtime turns into a loop.
    pub(super) fn tail_call(&mut self, tokens: &Tokens, position: Position) -> Option<TokenStream> {
        let can_loop = position.tail
            && position.is_direct()
            && !position.atomic
            && self.found.defers.is_empty();
        let call = whole(tokens, "!").filter(|_| can_loop)?;
        self.own_goal()
            .filter(|own| self.known_goal(&call).is_some_and(|it| it.number == own.number))?;
        let values = self.arguments(&call, position);
        let Some((_, goal)) = self.goal(&call, &values) else { return Some(placeholder()) };
        self.found.tail_calls = true;
        Some(quote!(return __rt::Ok(__rt::Step::Again(#goal))))
    }
}

//! The rewrites that can stand anywhere in an expression.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

use super::statement::block_of;
use super::{Ending, Position, Rewriter, Role, Tracker, baton, this, tree_fields};
use crate::diagnostics::placeholder;
use crate::tokens::{At, Tokens, closure_parameters, expression_end, inside, is_member, regroup};
use crate::{query, sparql};

impl Rewriter<'_> {
    /// If `position` is a tail, so are the blocks directly in `tokens`.
    pub(super) fn expression(&mut self, tokens: &Tokens, position: Position) -> TokenStream {
        let mut output = TokenStream::new();
        // The blocks ahead that belong to a keyword already passed.
        let mut owned: Vec<(usize, String)> = Vec::new();
        let mut at = 0;
        while at < tokens.len() {
            if let Some((rewritten, end)) = self.construct(tokens, at, position.inner()) {
                output.extend(rewritten);
                at = end;
                continue;
            }
            match &tokens[at] {
                TokenTree::Ident(word) => {
                    let text = word.to_string();
                    if matches!(&*text, "async" | "for" | "loop" | "match" | "while") {
                        owned.extend(block_of(tokens, at).map(|block| (block, text)));
                    }
                    word.to_tokens(&mut output);
                }
                TokenTree::Group(group) => {
                    let owner = owned.iter().find(|(block, _)| *block == at).map(|(_, it)| &**it);
                    let nested = owned.iter().any(|(block, _)| *block > at);
                    let is_last = at + 1 == tokens.len() || tokens.is_word(at + 1, "else");
                    let position = if is_last && !nested { position } else { position.inner() };
                    output.extend([self.group(group, owner, position)]);
                }
                other => other.to_tokens(&mut output),
            }
            at += 1;
        }
        output
    }

    fn group(&mut self, group: &Group, owner: Option<&str>, position: Position) -> TokenTree {
        let tokens = inside(group);
        let rewritten = match (group.delimiter(), owner) {
            (Delimiter::Brace, Some("match")) => self.arms(&tokens, position),
            (Delimiter::Brace, Some("async")) => {
                self.block(&tokens, Position { in_async: true, ..position.inner() })
            }
            (Delimiter::Brace, Some(_)) => {
                self.block(&tokens, Position { in_loop: true, ..position.inner() })
            }
            (Delimiter::Brace, None) => self.block(&tokens, position),
            _ => self.expression(&tokens, position.inner()),
        };
        regroup(group, rewritten)
    }

    /// Rewrites what starts at `at`, if it is anything of ours, and says where it ends.
    fn construct(
        &mut self,
        tokens: &Tokens,
        at: usize,
        position: Position,
    ) -> Option<(TokenStream, usize)> {
        match &tokens[at] {
            TokenTree::Punct(punct) => match punct.as_char() {
                '.' if tokens.is_word(at + 1, "await")
                    && position.is_direct()
                    && self.role != Role::Function =>
                {
                    Some((self.wait(tokens.span(at + 1), position, false), at + 2))
                }
                '|' => {
                    let body = closure_parameters(tokens, at)?;
                    let typed =
                        tokens.is_punct(body, "->").then(|| block_of(tokens, body)).flatten();
                    let end = typed.map_or_else(|| expression_end(tokens, body), |block| block + 1);
                    let rewritten = self
                        .expression(&tokens[body..end], Position { in_closure: true, ..position });
                    Some(([tokens[at..body].stream(), rewritten].into_iter().collect(), end))
                }
                '!' => self.goal_in_expression(tokens, at, position),
                _ => None,
            },
            TokenTree::Ident(word) => {
                let arguments = tokens.get(at + 2).filter(|_| tokens.is_punct(at + 1, "!"));
                if let Some(TokenTree::Group(arguments)) = arguments {
                    return Some((
                        self.macro_call(word, is_member(tokens, at), arguments, position)?,
                        at + 3,
                    ));
                }
                if word == "self" && !tokens.is_punct(at + 1, "::") {
                    return Some((self.own_self(word), at + 1));
                }
                if word == "do" {
                    return self.explicit_goal(tokens, at + 1, position);
                }
                (word == "return" && position.is_direct())
                    .then(|| self.early_return(tokens, at, position))?
            }
            _ => None,
        }
    }

    fn own_self(&mut self, word: &Ident) -> TokenStream {
        self.found.reads_self = true;
        match self.role {
            Role::Function => return word.to_token_stream(),
            Role::Tracked(what) => self.errors.at(
                word.span(),
                format!("{what} cannot read `self`, because nothing tracks changes to fields"),
                match what {
                    Tracker::Rule => "make the value a belief",
                    Tracker::Until => "make the value a belief, or a parameter of the goal",
                    Tracker::Wait => "make the value a belief, or copy it to a variable first",
                },
            ),
            _ => {}
        }
        this(word.span()).to_token_stream()
    }

    /// What follows a future in place of `.await`.
    pub(super) fn wait(&mut self, place: Span, position: Position, is_goal: bool) -> TokenStream {
        let wait = quote_spanned!(place=> .await);
        if !matches!(self.role, Role::Plan(_)) {
            let what = if let Role::Hook(what) = self.role { what } else { "a condition" };
            self.errors.at(
                place,
                format!("{what} cannot wait"),
                "wait in a plan, which `!!goal` can start",
            );
            return quote_spanned!(place=> .__unawaited());
        }
        self.found.waits = true;
        let method = |name| Ident::new(name, place);
        if position.atomic && !is_goal {
            let keep = method("__keep");
            return quote_spanned!(place=> .#keep() #wait);
        }
        let leave = method(if position.atomic { "__lend" } else { "__away" });
        let (agent, baton, fields, this) =
            (self.setting.agent_at(place), baton(place), tree_fields(place), this(place));
        let (shelve, unshelve) = match self.setting.in_tree {
            true => (
                quote_spanned!(place=> .__shelve(#fields)),
                quote!(#this = #fields.get(); let _ = &#this;),
            ),
            false => Default::default(),
        };
        let state = quote_spanned!(place=> #baton.state());
        let back = quote!({ #agent = #state; #unshelve &*#agent });
        quote_spanned!(place=> #shelve .#leave(#baton) #wait .resume(#back))
    }

    fn early_return(
        &mut self,
        tokens: &Tokens,
        at: usize,
        position: Position,
    ) -> Option<(TokenStream, usize)> {
        if !matches!(self.role, Role::Plan(_) | Role::Hook(_)) {
            return None;
        }
        let end = expression_end(tokens, at + 1);
        let (word, value) = (&tokens[at], &tokens[at + 1..end]);
        let position = Position { tail: !position.atomic, ..position };
        if let Some(tail_call) = self.tail_call(value, position) {
            return Some((tail_call, end));
        }
        let value = match self.goal_value(value, position.inner()) {
            Some(call) => call,
            None if value.is_empty() => quote!(()),
            None => self.expression(value, position.inner()),
        };
        let outcome = self.ending.wrap(&value, word.span());
        Some((quote!(#word #outcome), end))
    }

    fn macro_call(
        &mut self,
        name: &Ident,
        has_path: bool,
        arguments: &Group,
        position: Position,
    ) -> Option<TokenStream> {
        let tokens = inside(arguments);
        Some(match &*name.to_string() {
            "select" | "join" | "try_join" | "select_biased"
                if position.is_direct() && !position.atomic =>
            {
                if !matches!(self.role, Role::Plan(_)) {
                    return None;
                }
                self.errors.at(
                    name.span(),
                    format!("`{name}!` hides its `.await`, so the plan cannot hand the agent back while it waits"),
                    "await `either(a, b)`, `race(a, b)`, `join(a, b)` or `a.within(limit)` instead",
                );
                self.found.waits = true;
                let rewritten = self.group(arguments, None, Position { atomic: true, ..position });
                quote!(#name! #rewritten)
            }
            _ if has_path => return None,
            "wait" if position.atomic => {
                let problem = "no belief can change during `#[atomic]`, so `wait!` would never end";
                self.errors.at(
                    name.span(),
                    problem,
                    "wait before the `#[atomic]` block, or test with `holds!`",
                );
                query::body::rewrite(self, name, &tokens)
            }
            "query" | "holds" | "wait" => query::body::rewrite(self, name, &tokens),
            "sparql" => sparql::rewrite(self, name, &tokens),
            "fail" => self.fail(name, &tokens, position),
            "finish" if self.setting.vocabulary.is_none() => {
                let value = self.expression(&tokens, position);
                if !matches!(self.ending, Ending::Pass | Ending::Exit) || !position.is_direct() {
                    let problem = "`finish!` ends a behaviour from its `run`, outside closures";
                    self.errors.at(name.span(), problem, "a state machine ends in a `final` state");
                    return Some(placeholder());
                }
                let outcome = Ending::Exit
                    .wrap(&if tokens.is_empty() { quote!(()) } else { value }, name.span());
                quote!(return #outcome)
            }
            _ => return None,
        })
    }

    fn fail(&mut self, name: &Ident, tokens: &Tokens, position: Position) -> TokenStream {
        let arguments = self.expression(tokens, position);
        if !self.can_fail(name.span(), "`fail!`", position) {
            return placeholder();
        }
        let cause = match tokens.first() {
            None => quote!("the plan failed"),
            Some(TokenTree::Literal(_)) => quote!(__rt::format!(#arguments)),
            Some(_) => arguments,
        };
        let failed = quote_spanned!(name.span()=> __rt::Failed::from(#cause));
        quote!(return __rt::Err(#failed))
    }

    /// Whether there is a plan here for `what` to fail.
    pub(super) fn can_fail(&mut self, place: Span, what: &str, position: Position) -> bool {
        let (site, help) = match self.role {
            _ if !position.is_direct() => {
                ("a closure or an `async` block", "use a `for` loop, or move it out")
            }
            Role::Plan(_) | Role::Hook(_) => return true,
            Role::Function => ("a `fn`", "make the function a goal, or have it return a `Result`"),
            Role::Condition | Role::Tracked(_) => ("a condition", "move it to the plan's body"),
        };
        self.errors.at(place, format!("{what} cannot be used in {site}"), help);
        false
    }
}

impl Ending {
    pub(super) fn wrap(self, value: &TokenStream, place: Span) -> TokenStream {
        match self {
            Self::Value => quote!(__rt::Ok(#value)),
            Self::GoalResult => quote!(__rt::Ok(__rt::Step::Done(#value))),
            Self::Pass => quote!(__rt::Ok(__rt::ControlFlow::Continue(#value))),
            Self::Exit => quote!(__rt::Ok(__rt::ControlFlow::Break(#value))),
            Self::Verdict => quote_spanned!(place=> __rt::Verdict::judge(#value)),
        }
    }
}

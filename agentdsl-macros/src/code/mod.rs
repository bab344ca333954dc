//! Rewrites the Rust inside plans, hooks and conditions: `self`, `.await`, `return` and the sugar.
//!
//! It works on tokens and passes on whatever it does not recognise, with its spans, so that an
//! editor can complete half-typed code and rustc reports Rust's own mistakes.

mod defer;
mod expression;
pub(crate) mod frame;
pub(crate) mod statement;
mod sugar;
pub(crate) mod vocabulary;

use std::fmt;

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use self::statement::{
    after_prefix, arm_body_end, block_like_end, equals_of, starts_item, statements,
};
use self::vocabulary::Vocabulary;
use crate::declaration::fragments;
use crate::diagnostics::Errors;
use crate::query::Atom;
use crate::tokens::{At, Tokens, find_word, inside, local, regroup};

/// Where a piece of code stands.
#[derive(Clone)]
pub(crate) struct Setting<'a> {
    /// The variable that holds the agent.
    pub agent: Ident,
    pub agent_type: TokenStream,
    /// Absent in a behaviour, which cannot see the agent's declarations.
    pub vocabulary: Option<&'a Vocabulary>,
    /// How one goal calls another. Absent while that is still being found out.
    pub linkage: Option<&'a dyn Fn(Option<usize>, usize) -> Link>,
    /// Which side of a change queries see.
    pub view: TokenStream,
    /// In a tree's action, whose fields are handed over at each wait.
    pub in_tree: bool,
    /// In a behaviour that says `for`, whose `agent_type` is no type parameter.
    #[cfg_attr(not(feature = "rdf"), expect(dead_code))]
    pub is_for_one_agent: bool,
}

/// How a sub-goal is called.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Link {
    Call,
    RecursiveCall,
    Future,
    BoxedFuture,
}

/// What a piece of code may do.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Anything. The number is the goal that it is a plan for.
    Plan(Option<usize>),
    /// Anything but wait. The text says what it is.
    Hook(&'static str),
    /// Change beliefs and start intentions, but neither fail nor wait for a sub-goal.
    Function,
    /// Only read.
    Condition,
    /// Only read beliefs, since changes to nothing else are tracked.
    Tracked(Tracker),
}

/// What is evaluated again when a belief that it read changes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tracker {
    Rule,
    Until,
    Wait,
}

impl fmt::Display for Tracker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rule => "a rule",
            Self::Until => "`until`",
            Self::Wait => "`wait!`",
        })
    }
}

/// How a value that ends the code becomes its outcome.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    Value,
    GoalResult,
    /// One pass of many. Only `finish!` ends them.
    Pass,
    /// A behaviour's exit value.
    Exit,
    Verdict,
}

/// What rewriting found out.
#[derive(Default)]
pub(crate) struct Findings {
    pub waits: bool,
    /// The goals that it calls, except by a tail call.
    pub calls: Vec<usize>,
    pub tail_calls: bool,
    /// The goals that it starts with `!!`.
    pub starts: Vec<usize>,
    /// Calls in code that cannot wait, so their goals must not either.
    pub hook_calls: Vec<(usize, Ident, &'static str)>,
    pub defers: Vec<Ident>,
    pub reads_self: bool,
    /// The atoms in `query!` and `holds!`.
    pub nested: Vec<Atom>,
    /// The names that those queries bind.
    pub listed: Vec<Ident>,
}

/// What surrounds the tokens in hand.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    /// Their value is the plan's.
    tail: bool,
    atomic: bool,
    in_loop: bool,
    in_closure: bool,
    in_async: bool,
}

impl Position {
    fn inner(self) -> Self {
        Self { tail: false, ..self }
    }

    /// Whether `?`, `return` and `.await` here belong to the plan.
    fn is_direct(self) -> bool {
        !self.in_closure && !self.in_async
    }
}

pub(crate) struct Rewriter<'a> {
    pub setting: Setting<'a>,
    pub role: Role,
    ending: Ending,
    pub errors: &'a mut Errors,
    pub found: Findings,
    /// How many queries have taken a label.
    pub queries: usize,
    /// Inside `query!` or `holds!`, whatever the role.
    pub in_query: bool,
}

/// What `self` becomes. It has to be a variable, so that it can be borrowed anew after each wait.
const THIS: &str = "__self";
/// rustc prints this name when it refuses a borrow across a wait.
const BATON: &str = "the_agent_which_each_wait_hands_back";
const TREE_FIELDS: &str = "the_fields_which_each_wait_hands_back";

pub(crate) fn this(place: Span) -> Ident {
    local(THIS, place)
}

/// Prints the statement that makes a method's `self` what a plan's `self` becomes.
pub(crate) struct BindSelf;

impl ToTokens for BindSelf {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let this = this(Span::call_site());
        tokens.extend(quote!(#[allow(clippy::no_effect_underscore_binding)] let #this = self;));
    }
}

pub(crate) fn baton(place: Span) -> Ident {
    local(BATON, place)
}

pub(crate) fn tree_fields(place: Span) -> Ident {
    local(TREE_FIELDS, place)
}

/// Puts generated items where they, and nothing else, see the runtime as `__rt`.
///
/// The variables that stand among the user's tokens take the hygiene of `home`, one of those tokens.
/// Otherwise rustc blames the whole macro for a mistake in an expression that starts with one, and
/// keeps its lints to itself.
pub(crate) fn enclose(
    krate: &TokenTree,
    items: TokenStream,
    home: Span,
    errors: &Errors,
) -> TokenStream {
    let items = fragments::unify(items, &[THIS, BATON, TREE_FIELDS], home);
    // What a mistake has left unused is no second mistake.
    let quiet = (errors.count() > 0).then(|| quote!(#[allow(unused)]));
    quote! {
        #quiet
        const _: () = {
            use #krate::__private as __rt;
            #[allow(unused_imports)]
            use __rt::methods::*;
            #items
        };
    }
}

impl<'a> Setting<'a> {
    /// Inside `agent!`, where `self` is the agent.
    pub(crate) fn in_agent(vocabulary: &'a Vocabulary) -> Self {
        Self {
            vocabulary: Some(vocabulary),
            ..Self::in_behaviour(this(Span::call_site()), quote!(Self))
        }
    }

    pub(crate) fn in_behaviour(agent: Ident, agent_type: TokenStream) -> Self {
        Self {
            agent,
            agent_type,
            vocabulary: None,
            linkage: None,
            view: quote!(__rt::View::Now),
            in_tree: false,
            is_for_one_agent: false,
        }
    }

    /// The agent's variable, shown at `place` in errors.
    pub(crate) fn agent_at(&self, place: Span) -> Ident {
        let mut agent = self.agent.clone();
        agent.set_span(agent.span().located_at(place));
        agent
    }
}

impl<'a> Rewriter<'a> {
    pub(crate) fn new(setting: &Setting<'a>, role: Role, errors: &'a mut Errors) -> Self {
        Self {
            setting: setting.clone(),
            role,
            ending: Ending::Value,
            errors,
            found: Findings::default(),
            queries: 0,
            in_query: false,
        }
    }

    /// An expression that is not a plan's body.
    pub(crate) fn rust(&mut self, tokens: &Tokens) -> TokenStream {
        self.expression(tokens, Position::default())
    }

    fn block(&mut self, tokens: &Tokens, position: Position) -> TokenStream {
        let statements = statements(tokens);
        let mut output = TokenStream::new();
        for (n, statement) in statements.iter().enumerate() {
            let position =
                Position { tail: position.tail && n + 1 == statements.len(), ..position };
            output.extend(self.statement(
                statement.tokens,
                statement.semicolon.is_some(),
                position,
            ));
            statement.semicolon.to_tokens(&mut output);
        }
        output
    }

    /// A statement, or else the value of a block or an arm.
    fn statement(
        &mut self,
        tokens: &Tokens,
        discarded: bool,
        mut position: Position,
    ) -> TokenStream {
        // With a `;`, a call is the last step only if there is no result to lose.
        position.tail &= !discarded || self.own_goal().is_some_and(|goal| !goal.has_result);
        let start = after_prefix(tokens);
        let (prefix, rest) = tokens.split_at(start);
        let is_atomic = |at| {
            prefix.group(at, Delimiter::Bracket).is_some_and(|it| inside(it).is_word(0, "atomic"))
        };
        if let Some(at) = (0..start).find(|at| is_atomic(*at)) {
            let unmarked = [&tokens[..at - 1], &tokens[at + 1..]].concat();
            return self.statement(
                &unmarked,
                discarded,
                Position { atomic: true, ..position.inner() },
            );
        }
        let rewritten = if starts_item(rest) {
            rest.stream()
        } else if let Some(sugar) = self.sugar_statement(rest, discarded, position) {
            sugar
        } else if rest.is_word(0, "let") {
            self.binding(rest, position.inner())
        } else {
            let whole = block_like_end(rest) == Some(rest.len());
            let branches =
                whole && (rest.is_word(0, "if") || rest.is_word(0, "match") || rest.len() == 1);
            self.expression(rest, if branches { position } else { position.inner() })
        };
        quote!(#(#prefix)* #rewritten)
    }

    fn binding(&mut self, tokens: &Tokens, position: Position) -> TokenStream {
        let Some(equals) = equals_of(tokens, 0) else { return tokens.stream() };
        let value = &tokens[equals + 1..];
        let otherwise = value.len().checked_sub(2).filter(|at| value.is_word(*at, "else"));
        let (call, otherwise) = value.split_at(otherwise.unwrap_or(value.len()));
        let value = match self.goal_value(call, position) {
            Some(call) => [call, self.expression(otherwise, position)].into_iter().collect(),
            None => self.expression(value, position),
        };
        let pattern = &tokens[..=equals];
        quote!(#(#pattern)* #value)
    }

    fn arms(&mut self, mut rest: &Tokens, position: Position) -> TokenStream {
        let mut output = TokenStream::new();
        while let Some(arrow) = (0..rest.len()).find(|at| rest.is_punct(*at, "=>")) {
            let guard = find_word(&rest[..arrow], "if").unwrap_or(arrow);
            output.extend(rest[..guard].stream());
            output.extend(self.expression(&rest[guard..arrow], position.inner()));
            output.extend(rest[arrow..arrow + 2].stream());
            rest = &rest[arrow + 2..];
            let end = arm_body_end(rest);
            output.extend(self.statement(&rest[..end], false, position));
            rest = &rest[end..];
        }
        output.extend(self.expression(rest, position.inner()));
        output
    }

    fn braces(&mut self, token: &TokenTree, position: Position) -> TokenTree {
        match token {
            TokenTree::Group(group) => regroup(group, self.block(&inside(group), position)),
            other => other.clone(),
        }
    }

    fn own_goal(&self) -> Option<&'a vocabulary::KnownGoal> {
        let Role::Plan(Some(number)) = self.role else { return None };
        self.setting.vocabulary?.goals.values().find(|goal| goal.number == number)
    }
}

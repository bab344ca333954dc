//! An agent as it was written.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::{Generics, Pat, Type};

use crate::declaration::fields::Field;
use crate::declaration::item::Item;
use crate::query::{Argument, Literal};

pub(super) struct Agent {
    pub attributes: TokenStream,
    pub visibility: TokenStream,
    pub name: Ident,
    pub generics: Generics,
    pub preemptive: bool,
    pub fields: Vec<Field>,
    pub beliefs: Vec<Belief>,
    pub clauses: Vec<Clause>,
    pub goals: Vec<Goal>,
    pub plans: Vec<Plan>,
    pub accepts: Vec<Type>,
    pub roles: Vec<Role>,
    pub exposures: Vec<Exposure>,
    pub functions: Vec<Item>,
    /// `knowledge` and `prefix` lines.
    pub knowledge: Vec<Item>,
    /// The names of declarations that had errors.
    pub broken: Vec<String>,
    /// A plan had errors, so a goal that seems to have none may not be a second mistake.
    pub lost_plans: bool,
}

pub(super) struct Belief {
    pub docs: TokenStream,
    pub public: bool,
    pub name: Ident,
    pub keys: Vec<Type>,
    pub value: Option<Type>,
    pub initial: Option<TokenStream>,
}

/// One `rule` line.
pub(super) struct Clause {
    pub docs: TokenStream,
    pub public: bool,
    pub name: Ident,
    pub head: Vec<(Argument, Option<Type>)>,
    pub body: Vec<Literal>,
}

pub(super) struct Goal {
    pub docs: TokenStream,
    pub public: bool,
    pub name: Ident,
    /// The declaration as it was typed, from `goal` on.
    pub heading: String,
    pub parameters: Vec<(Ident, Type)>,
    pub result: Option<Type>,
    pub requires: Option<Vec<Literal>>,
    pub ensures: Option<Vec<Literal>>,
    pub until: Option<Vec<Literal>>,
    pub exclusive: bool,
    pub backtrack: bool,
    pub maintain: Option<Ident>,
}

pub(super) struct Plan {
    pub lints: TokenStream,
    pub atomic: bool,
    /// The marks that it has.
    pub doors: Vec<Door>,
    /// The trigger's first token.
    pub span: Span,
    /// The trigger and the context, as they were typed.
    pub heading: String,
    pub trigger: Trigger,
    /// `from who`.
    pub from: Option<Argument>,
    /// `in id`: a protocol's first key, or a space's name.
    pub within: Option<Argument>,
    pub context: Vec<Literal>,
    /// Each literal of the context, as it was typed.
    pub parts: Vec<String>,
    pub body: Vec<TokenTree>,
    /// 0 for the agent's own plans, and another number for each library.
    pub source: usize,
}

pub(super) enum Trigger {
    Start,
    Stop,
    Belief { added: bool, name: Ident, patterns: Vec<Pat> },
    Goal { name: Ident, patterns: Vec<Pat> },
    Failure { name: Ident, patterns: Vec<Pat>, failure: Option<Ident> },
    Message { pattern: Pat, ty: Box<Type>, reply: Option<Box<Type>> },
    Protocol { event: ProtocolEvent, path: Vec<TokenTree>, pattern: Pat },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ProtocolEvent {
    Enabled,
    Received,
    Bound,
    Ready,
    Failed,
    Completed,
}

/// One `plays` line.
pub(super) struct Role {
    pub path: syn::Path,
    pub auto: bool,
}

/// One `#[remote]` or `#[endpoint("name")]`.
pub(super) struct Exposure {
    pub door: Door,
    /// The name on the wire.
    pub name: String,
    pub span: Span,
    pub subject: Subject,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Door {
    Remote,
    Endpoint,
}

#[derive(Clone)]
pub(super) enum Subject {
    Message(Box<Type>),
    Goal(Ident),
    /// A belief or a rule.
    Relation(Ident),
}

impl Belief {
    pub(super) fn columns(&self) -> Vec<&Type> {
        self.keys.iter().chain(&self.value).collect()
    }
}

impl Trigger {
    pub(super) fn patterns(&self) -> &[Pat] {
        match self {
            Self::Start | Self::Stop => &[],
            Self::Belief { patterns, .. }
            | Self::Goal { patterns, .. }
            | Self::Failure { patterns, .. } => patterns,
            Self::Message { pattern, .. } | Self::Protocol { pattern, .. } => {
                std::slice::from_ref(pattern)
            }
        }
    }

    /// The same for any two triggers that one event can match.
    pub(super) fn family(&self, source: usize) -> String {
        use quote::ToTokens;
        match self {
            Self::Start => format!("start {source}"),
            Self::Stop => format!("stop {source}"),
            Self::Belief { added, name, .. } => format!("{}{name}", if *added { '+' } else { '-' }),
            Self::Goal { name, .. } => format!("+!{name}"),
            Self::Failure { name, .. } => format!("-!{name}"),
            Self::Message { ty, .. } => format!("on {}", ty.to_token_stream()),
            Self::Protocol { event, path, .. } => {
                format!("{} {}", *event as u8, quote::quote!(#(#path)*))
            }
        }
    }

    /// The goal that it is a plan for.
    pub(super) fn goal(&self) -> Option<&Ident> {
        if let Self::Goal { name, .. } | Self::Failure { name, .. } = self {
            Some(name)
        } else {
            None
        }
    }
}

impl Plan {
    /// The variables that the trigger binds.
    pub(super) fn bindings(&self) -> Vec<Ident> {
        let patterns = self.trigger.patterns().iter().map(crate::tokens::list);
        let mut names: Vec<_> =
            patterns.flat_map(|pattern| crate::tokens::bindings(&pattern)).collect();
        if let Trigger::Failure { failure, .. } = &self.trigger {
            names.extend(failure.clone());
        }
        names
    }
}

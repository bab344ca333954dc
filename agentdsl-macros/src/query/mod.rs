//! Queries: contexts, rule bodies, goal conditions, and `query!`, `holds!` and `wait!`.

pub(crate) mod body;
pub(crate) mod check;
pub(crate) mod emit;
pub(crate) mod parse;

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenTree};
use quote::quote;

use crate::diagnostics::{is_placeholder, placeholder};
use crate::tokens::{Tokens, bindings, is_identifier, list, mentions, text};

#[derive(Clone)]
pub(crate) enum Literal {
    Atom(Atom),
    Not(Atom),
    Let {
        pattern: Vec<TokenTree>,
        value: Vec<TokenTree>,
    },
    Test(Vec<TokenTree>),
    /// `sparql!(name: Type, .. from "SELECT ..")`.
    Select {
        names: Vec<Ident>,
        call: Vec<TokenTree>,
    },
    /// `enabled path::Message(form)`.
    Enabled {
        message: Vec<TokenTree>,
        form: Option<Ident>,
        negated: bool,
    },
}

#[derive(Clone)]
pub(crate) struct Atom {
    pub name: Ident,
    pub arguments: Vec<Argument>,
    /// Who told it.
    pub from: Option<Argument>,
    /// It was a name alone, which might be a `bool` variable.
    pub bare: bool,
}

#[derive(Clone)]
pub(crate) enum Argument {
    Any,
    /// Binds if it is new, and otherwise must be equal.
    Name(Ident),
    /// Any other Rust value.
    Value(Vec<TokenTree>),
}

impl Atom {
    /// Its arguments in the order of its store's columns, where the source comes first.
    pub(crate) fn columns(&self) -> impl Iterator<Item = &Argument> {
        self.from.iter().chain(&self.arguments)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &Ident> {
        self.columns()
            .filter_map(|it| if let Argument::Name(name) = it { Some(name) } else { None })
    }
}

impl Argument {
    pub(crate) fn rust(&self) -> Option<&Tokens> {
        if let Self::Value(tokens) = self { Some(tokens) } else { None }
    }

    pub(crate) fn mentions(&self) -> BTreeSet<String> {
        match self {
            Self::Any => BTreeSet::new(),
            Self::Name(name) => [text(name)].into(),
            Self::Value(tokens) => mentions(tokens),
        }
    }

    pub(crate) fn span(&self, otherwise: Span) -> Span {
        match self {
            Self::Any => otherwise,
            Self::Name(name) => name.span(),
            Self::Value(tokens) => tokens.first().map_or(otherwise, TokenTree::span),
        }
    }
}

impl Literal {
    /// Stands in for one that has had its error, and keeps these names in scope.
    pub(crate) fn broken(names: impl IntoIterator<Item = Ident>) -> Self {
        let names = BTreeSet::from_iter(names).into_iter().filter(is_identifier);
        Self::Let { pattern: list(quote!((#(#names,)*))), value: list(placeholder()) }
    }

    pub(crate) fn is_broken(&self) -> bool {
        matches!(self, Self::Let { value, .. } if is_placeholder(value))
    }

    /// The Rust expressions in it.
    pub(crate) fn rust(&self) -> Vec<&Tokens> {
        match self {
            Self::Atom(atom) | Self::Not(atom) => {
                atom.columns().filter_map(Argument::rust).collect()
            }
            Self::Let { value: tokens, .. }
            | Self::Test(tokens)
            | Self::Select { call: tokens, .. } => vec![tokens],
            Self::Enabled { .. } => Vec::new(),
        }
    }

    /// The names that it reads or binds.
    pub(crate) fn mentions(&self) -> BTreeSet<String> {
        match self {
            Self::Atom(atom) | Self::Not(atom) => {
                atom.columns().flat_map(Argument::mentions).collect()
            }
            Self::Let { value: tokens, .. }
            | Self::Test(tokens)
            | Self::Select { call: tokens, .. } => mentions(tokens),
            Self::Enabled { .. } => BTreeSet::new(),
        }
    }

    /// The names that it would bind, if they are new.
    pub(crate) fn binds(&self) -> Vec<Ident> {
        match self {
            Self::Atom(atom) => atom.names().cloned().collect(),
            Self::Let { pattern, .. } => bindings(pattern),
            Self::Select { names, .. } => names.clone(),
            Self::Enabled { form, negated: false, .. } => form.iter().cloned().collect(),
            _ => Vec::new(),
        }
    }
}

//! Protocols as they were written.

use std::path::PathBuf;

use syn::{Attribute, Type, Visibility};

use crate::protocol::model::{Adornment, Exposure};
use crate::protocol::place::Place;

/// All that one invocation declares or includes.
#[derive(Default)]
pub(crate) struct Source {
    pub(crate) protocols: Vec<Protocol>,
    pub(crate) files: Vec<PathBuf>,
    /// An item could not be read, so a reference may name a protocol that is missing here.
    pub(crate) lost_items: bool,
}

#[derive(Clone)]
pub(crate) struct Name {
    pub(crate) text: String,
    pub(crate) place: Place,
}

/// What comes before a protocol or an `include`.
#[derive(Clone)]
pub(crate) struct Header {
    pub(crate) docs: Vec<Attribute>,
    pub(crate) allowed: Allowed,
    pub(crate) vis: Visibility,
}

/// The verdicts that the user accepts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Allowed {
    pub(crate) not_safe: bool,
    pub(crate) not_live: bool,
}

pub(crate) struct Protocol {
    pub(crate) header: Header,
    pub(crate) title: Name,
    pub(crate) generics: Vec<syn::Ident>,
    pub(crate) roles: Vec<Role>,
    /// The public ones, then the private ones.
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) statements: Vec<Statement>,
    /// Roles or parameters were skipped, so a name that looks undeclared may not be.
    pub(crate) lost_declarations: bool,
    /// Statements were skipped, so a parameter that looks unbound may not be.
    pub(crate) lost_statements: bool,
    /// Some mistake was reported, whether or not anything was lost to it.
    pub(crate) broken: bool,
}

pub(crate) struct Role {
    pub(crate) docs: Vec<Attribute>,
    pub(crate) name: Name,
    pub(crate) min: u32,
    pub(crate) max: Option<u32>,
}

pub(crate) struct Parameter {
    pub(crate) docs: Vec<Attribute>,
    pub(crate) name: Name,
    pub(crate) exposure: Exposure,
    pub(crate) key: bool,
    pub(crate) ty: Option<Type>,
}

pub(crate) enum Statement {
    Message(Message),
    Reference(Reference),
}

pub(crate) struct Message {
    pub(crate) docs: Vec<Attribute>,
    pub(crate) sender: Name,
    pub(crate) recipients: Vec<Name>,
    pub(crate) name: Name,
    pub(crate) slots: Vec<Slot>,
}

pub(crate) struct Slot {
    pub(crate) name: Name,
    pub(crate) adornment: Adornment,
    pub(crate) key: bool,
}

pub(crate) struct Reference {
    pub(crate) title: Name,
    pub(crate) type_arguments: Vec<Type>,
    /// Roles, then parameters.
    pub(crate) arguments: Vec<Argument>,
}

pub(crate) struct Argument {
    pub(crate) name: Name,
    pub(crate) adornment: Option<Exposure>,
    pub(crate) key: bool,
}

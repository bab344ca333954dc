//! A checked protocol, with its references flattened into plain messages.
//!
//! The model knows neither the syntax it came from nor the code it becomes. Its parts refer to
//! each other by index, and every index is valid, even in a [broken](Protocol::broken) protocol.
//!
//! A `name` is spelt as the user wrote it, for the wire and for errors. An identifier is what Rust
//! calls the same thing, and is unique where it lives. It has the span of the name, or of the path
//! literal when the name comes from a file.

use proc_macro2::Ident;
use syn::{Attribute, Type, Visibility};

/// An index into [`Protocol::roles`].
pub(crate) type RoleId = usize;
/// An index into [`Protocol::parameters`].
pub(crate) type ParameterId = usize;
/// An index into [`Protocol::messages`].
pub(crate) type MessageId = usize;

#[derive(Clone)]
pub(crate) struct Protocol {
    /// The `#[doc]` attributes.
    pub(crate) docs: Vec<Attribute>,
    pub(crate) vis: Visibility,
    pub(crate) title: String,
    /// The title in `snake_case`, unique in the invocation.
    pub(crate) module: Ident,
    /// Type parameters, which have no bounds.
    pub(crate) generics: Vec<Ident>,
    pub(crate) roles: Vec<Role>,
    /// The public ones, then the private ones, including those of referenced protocols.
    pub(crate) parameters: Vec<Parameter>,
    /// In source order, each reference replaced by the messages that it stands for.
    pub(crate) messages: Vec<Message>,
    /// It has no `#[allow(not_safe)]`, so it compiles only if it is safe.
    pub(crate) safe: bool,
    /// Errors were reported, here or in a referenced protocol, so parts may be missing.
    pub(crate) broken: bool,
}

#[derive(Clone)]
pub(crate) struct Role {
    pub(crate) docs: Vec<Attribute>,
    pub(crate) name: String,
    /// `CamelCase`, unique among the roles and messages.
    pub(crate) ident: Ident,
    /// The fewest players that a space needs.
    pub(crate) min: u32,
    /// The most players that a space admits, if there is a limit.
    pub(crate) max: Option<u32>,
}

#[derive(Clone)]
pub(crate) struct Parameter {
    pub(crate) docs: Vec<Attribute>,
    /// Unique in the protocol: a private parameter of a referenced one is `Declaring/name`.
    pub(crate) name: String,
    /// `snake_case`, raw if it is a keyword, and unique among the parameters.
    pub(crate) field: Ident,
    /// `CamelCase`, unique among the parameters.
    pub(crate) ident: Ident,
    /// `None` means `String`.
    pub(crate) ty: Option<Type>,
    pub(crate) exposure: Exposure,
    /// Declared `key`. A single message may also make a key of it: see [`Slot::key`].
    pub(crate) key: bool,
}

/// How a parameter is declared: public with one of five adornments, or private.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exposure {
    /// An input, which reaches every role from outside.
    In,
    /// An output. An enactment is complete when all of these are bound.
    Out,
    Nil,
    /// Also what a public parameter with no adornment is.
    Any,
    Opt,
    Private,
}

#[derive(Clone)]
pub(crate) struct Message {
    pub(crate) docs: Vec<Attribute>,
    /// As written, so two messages may have the same.
    pub(crate) name: String,
    /// `CamelCase`, unique among the roles and messages.
    pub(crate) ident: Ident,
    /// `Declaring/name`, with repeats numbered from 2. Unique in the protocol.
    pub(crate) schema: String,
    pub(crate) sender: RoleId,
    /// Distinct, and at least one. The sender may be among them.
    pub(crate) recipients: Vec<RoleId>,
    /// In the order written, each parameter at most once.
    pub(crate) slots: Vec<Slot>,
}

/// A parameter as one message uses it.
#[derive(Clone)]
pub(crate) struct Slot {
    pub(crate) parameter: ParameterId,
    pub(crate) adornment: Adornment,
    /// Whether it is a key of this message. A `nil` parameter never is.
    pub(crate) key: bool,
    /// The parameter's name in the protocol that declares the message.
    pub(crate) wire_name: String,
}

/// What a message's sender must know about a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Adornment {
    /// Known already, and copied into the message.
    In,
    /// Unknown, and bound by the message.
    Out,
    /// Unknown, and left so.
    Nil,
}

//! A behaviour as it was written.

use proc_macro2::{Ident, TokenStream, TokenTree};
use syn::Type;

use super::tree::Node;
use crate::declaration::fields::Field;
use crate::declaration::item::Item;
use crate::query::Literal;

pub(super) struct Behaviour {
    pub attributes: TokenStream,
    pub visibility: TokenStream,
    pub kind: Kind,
    pub name: Ident,
    /// The type of its exit value.
    pub output: Option<Type>,
    /// The one agent type that it is for.
    pub agent: Option<Type>,
    pub fields: Vec<Field>,
    pub templates: Vec<Template>,
    pub start: Option<Code>,
    pub stop: Option<Code>,
    pub run: Option<Code>,
    pub states: Vec<State>,
    /// `enter` and `exit` hooks, each with its word and its state.
    pub hooks: Vec<(Ident, Ident, Code)>,
    /// A tree's nodes, each before its children.
    pub nodes: Vec<Node>,
    pub functions: Vec<Item>,
    /// An item had errors, so what seems to be missing may not be a second mistake.
    pub incomplete: bool,
}

pub(super) enum Kind {
    Oneshot,
    Cyclic,
    Periodic(Vec<TokenTree>),
    After(Vec<TokenTree>),
    Fsm,
    Tree,
}

/// One `receives` line.
pub(super) struct Template {
    pub docs: TokenStream,
    pub name: Ident,
    pub ty: Type,
    pub condition: Vec<Literal>,
}

/// What follows a `=>`.
pub(super) struct Code {
    pub lints: TokenStream,
    pub atomic: bool,
    pub body: Vec<TokenTree>,
}

pub(super) struct State {
    pub initial: Option<Ident>,
    pub is_final: bool,
    pub name: Ident,
    pub data: Vec<(Vec<TokenTree>, Type)>,
    pub moves: Vec<Ident>,
    pub code: Code,
}

impl Behaviour {
    /// The tokens of every piece of code that runs while the behaviour does.
    pub(super) fn all_code(&self) -> Vec<TokenTree> {
        let hooks = self.hooks.iter().map(|(_, _, code)| code);
        let code = [&self.start, &self.run]
            .into_iter()
            .flatten()
            .chain(self.states.iter().map(|it| &it.code))
            .chain(hooks);
        let bodies = code.map(|code| &code.body).chain(self.nodes.iter().map(|node| &node.code));
        bodies
            .chain(self.functions.iter().map(|function| &function.head))
            .flatten()
            .cloned()
            .collect()
    }
}

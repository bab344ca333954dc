//! What both lexers produce.

use std::fmt;

use proc_macro2::TokenTree;

use crate::protocol::place::Place;

/// Brackets are tokens like any other, because those in a file need not be balanced.
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) place: Place,
    /// The Rust tokens that it stands for, from which types, attributes and paths are parsed. An
    /// opening bracket has its whole group. A token from a file has none.
    pub(super) trees: Vec<TokenTree>,
    /// How many of the following tokens belong to that group, the closing bracket included.
    pub(super) encloses: usize,
}

#[derive(PartialEq)]
pub(super) enum Kind {
    /// A name, a keyword or a number.
    Word(String),
    Arrow,
    Punct(char),
    /// A Rust literal that is not a word.
    Literal(String),
    /// The last token of every input.
    End,
}

impl Token {
    pub(super) fn new(kind: Kind, place: Place) -> Self {
        Self { kind, place, trees: Vec::new(), encloses: 0 }
    }

    pub(super) fn word(&self) -> Option<&str> {
        if let Kind::Word(word) = &self.kind { Some(word) } else { None }
    }

    pub(super) fn is(&self, punct: char) -> bool {
        self.kind == Kind::Punct(punct)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(text) | Self::Literal(text) => write!(f, "`{text}`"),
            Self::Arrow => f.write_str("`->`"),
            Self::Punct('#') => f.write_str("an attribute or doc comment"),
            Self::Punct(quote @ ('"' | '\'' | '\\')) => write!(f, "`{quote}`"),
            Self::Punct(other) => write!(f, "`{}`", other.escape_debug()),
            Self::End => f.write_str("the end of the input"),
        }
    }
}

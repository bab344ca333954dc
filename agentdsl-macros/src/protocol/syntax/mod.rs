//! Reads the macro's input, and the files that it includes, into a [`tree`].
//!
//! Two lexers feed one parser, so inline protocols and files have one grammar. This stage knows
//! grammar only: it resolves no names. After a mistake it skips to the next section, statement or
//! item, and records that something was lost.

mod attributes;
mod declarations;
mod include;
mod items;
mod lex_rust;
mod lex_text;
mod parser;
mod statements;
mod token;
pub(super) mod tree;

use proc_macro2::TokenStream;

pub(super) use self::include::Files;
use self::parser::Parser;
use self::tree::Source;
use crate::diagnostics::Errors;

pub(super) fn parse(input: TokenStream, files: &Files<'_>, errors: &mut Errors) -> Source {
    let mut source = Source::default();
    match lex_rust::lex(input) {
        Ok(tokens) => Parser::new(&tokens, errors).items(files, &mut source),
        Err(error) => errors.push(error),
    }
    source
}

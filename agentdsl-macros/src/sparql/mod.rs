//! `sparql!`, and an agent's `knowledge` and `prefix` lines.

mod call;
mod check;
mod emit;
mod knowledge;
mod lex;

pub(crate) use self::call::columns;
pub(crate) use self::emit::rewrite;
pub(crate) use self::knowledge::Knowledge;

//! RDF knowledge and SPARQL, on Oxigraph.
//!
//! Every agent has a [`Graph`], which its plans and behaviours query with `sparql!` and change
//! with that or through [`Knows`]. A [`Domain`] is a graph that agents share. The manual's
//! `docs/rdf.md` is the full reference.
//!
//! ```
//! use agentdsl::prelude::*;
//!
//! struct Warmer(f64);
//!
//! agent! {
//!     struct Gardener;
//!     prefix g = "http://example.org/greenhouse#";
//!
//!     start => sparql!("INSERT DATA { g:bed g:celsius 31 }")?,
//!     on Warmer(than) -> bool => sparql!("ASK { g:bed g:celsius ?c FILTER(?c > $than) }")?,
//! }
//!
//! fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let mut sim = Sim::new(0);
//!     let gardener = sim.spawn("gardener", Gardener::new())?;
//!     assert!(sim.block_on(gardener.ask(Warmer(28.0)))??);
//!     Ok(())
//! }
//! ```

mod document;
mod domain;
pub(crate) mod encoding;
mod format;
mod graph;
mod knowledge;
mod query;
mod screen;
mod store;
mod term;
mod update;
mod view;

pub use oxigraph::model::{
    BlankNode, GraphName, Literal, NamedNode, NamedOrBlankNode, Quad, Term, Triple,
};

pub use self::document::{LoadError, SyntaxError};
pub use self::domain::Domain;
pub use self::format::Format;
pub use self::graph::Graph;
pub use self::knowledge::Knows;
pub use self::query::QueryError;
pub use self::term::{FromTerm, ToTerm};

/// What generated code uses.
#[doc(hidden)]
pub mod __private {
    pub use std::sync::LazyLock;

    pub use super::knowledge::{NoPrefixes, checked_files, mind_knowing, prefix, update};
    pub use super::query::{Sparql, or_report};
    pub use super::view::{Source, View};
    pub use super::{Graph, ToTerm};
}

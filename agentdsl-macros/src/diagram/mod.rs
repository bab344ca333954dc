//! What the macros' diagrams are written with. It knows no agents, behaviours or protocols.
//!
//! Users' text reaches Mermaid only as a [`label`](mermaid::label), and rustdoc only inside one line
//! of HTML, where Markdown finds no link, code block or table.

pub(crate) mod html;
pub(crate) mod mermaid;
pub(crate) mod svg;

use proc_macro2::TokenStream;
use quote::quote;

/// Docs of one paragraph and then `html`, which may follow a user's own.
pub(crate) fn figure(caption: &str, html: &str) -> TokenStream {
    // rustdoc strips the indent that all lines share, and a doc comment's is one space.
    let text = format!(" {caption}\n\n <div style=\"overflow-x:auto\">{html}</div>");
    quote!(#[doc = ""] #[doc = #text])
}

/// The items of an `impl Diagram`.
pub(crate) fn constant(mermaid: &str) -> TokenStream {
    quote!(const MERMAID: &'static str = #mermaid;)
}

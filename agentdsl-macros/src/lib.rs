//! The procedural macros behind `agentdsl`. Depend on that crate, which documents them.
//!
//! Each macro has a folder, and goes parse, check, lower, emit. `agent!` and `behaviour!` share
//! `declaration` (items and fields), `query` and `code` (the Rust inside plans).

mod agent;
mod behaviour;
mod code;
mod declaration;
mod diagnostics;
mod diagram;
mod protocol;
mod query;
#[cfg_attr(not(feature = "rdf"), path = "sparql/absent.rs")]
mod sparql;
#[cfg(test)]
mod tests;
mod tokens;

use proc_macro2::{TokenStream, TokenTree};

use self::diagnostics::Errors;

/// Implements `agentdsl::agent!`.
#[proc_macro]
pub fn agent(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    run(agent::expand, input.into()).into()
}

/// Implements `agentdsl::behaviour!`.
#[proc_macro]
pub fn behaviour(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    run(behaviour::expand, input.into()).into()
}

/// Implements `agentdsl::protocol!`.
#[proc_macro]
pub fn protocol(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    run(protocol::expand, input.into()).into()
}

/// Takes the path of the `agentdsl` crate, the user's tokens, and somewhere to put mistakes.
type Expand = fn(&TokenTree, TokenStream, &mut Errors) -> TokenStream;

/// The wrappers in `agentdsl` put their `$crate` in front of the user's tokens.
fn run(expand: Expand, input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let Some(krate) = input.next() else { return TokenStream::new() };
    let mut errors = Errors::default();
    let output = expand(&krate, input.collect(), &mut errors);
    errors.attach_to(output)
}

//! `protocol!`: BSPL in, a module of typed roles, messages and forms out.

mod check;
mod emit;
mod lower;
mod model;
mod place;
mod syntax;
#[cfg(test)]
mod tests;
mod verify;

use std::path::PathBuf;
use std::{env, fs};

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use self::syntax::Files;
use crate::diagnostics::Errors;

pub(crate) fn expand(krate: &TokenTree, input: TokenStream, errors: &mut Errors) -> TokenStream {
    print(krate, &read(input, errors), errors)
}

fn print(krate: &TokenTree, Read { protocols, files }: &Read, errors: &mut Errors) -> TokenStream {
    let modules = protocols.iter().map(|it| emit::emit(krate, it, &lower::lower(it, errors)));
    // Cargo rebuilds when a file that the compiler has read changes.
    let files = files.iter().filter_map(|file| file.to_str());
    quote!(#(#modules)* #(const _: &[u8] = ::core::include_bytes!(#files);)*)
}

/// What one invocation declares or includes.
pub(crate) struct Read {
    /// In source order.
    pub(crate) protocols: Vec<model::Protocol>,
    /// The absolute paths of the files that were read.
    pub(crate) files: Vec<PathBuf>,
}

/// Parses, checks, flattens and verifies the macro's input.
pub(crate) fn read(input: TokenStream, errors: &mut Errors) -> Read {
    // Without Cargo, the nearest thing to a package root is where the compiler runs.
    let root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let root = root.or_else(|| env::current_dir().ok()).unwrap_or_default();
    read_with(input, &Files { root, read: &|path| fs::read_to_string(path) }, errors)
}

fn read_with(input: TokenStream, files: &Files<'_>, errors: &mut Errors) -> Read {
    let source = syntax::parse(input, files, errors);
    let protocols = check::check(&source, errors).into_iter().map(|mut checked| {
        if !checked.protocol.broken {
            let before = errors.count();
            verify::report(&checked, errors);
            checked.protocol.broken = errors.count() > before;
        }
        checked.protocol
    });
    Read { protocols: protocols.collect(), files: source.files }
}

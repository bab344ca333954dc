//! Tests of the reader, from the text that a user writes to the model or the errors.

mod corpus;
mod diagnostics;
mod exhaustive;
mod model;
mod random;
mod scaling;
mod truncation;
mod verdicts;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use proc_macro2::TokenStream;
use syn::ext::IdentExt;

use super::model::{Adornment, Protocol};
use super::syntax::Files;
use super::{Read, read_with};
use crate::diagnostics::Errors;

/// Reads `input` in a package whose only file is `p.bspl`, and checks the model's invariants.
fn read_tokens(input: TokenStream, file: &str) -> (Read, Errors) {
    let read = |path: &Path| match path.to_str() {
        Some("/package/p.bspl") => Ok(file.to_owned()),
        Some("/package/latin1.bspl") => Err(io::ErrorKind::InvalidData.into()),
        _ => Err(io::ErrorKind::NotFound.into()),
    };
    let mut errors = Errors::default();
    let read = read_with(input, &Files { root: "/package".into(), read: &read }, &mut errors);
    read.protocols.iter().for_each(assert_usable);
    assert!(errors.count() > 0 || read.protocols.iter().all(|protocol| !protocol.broken));
    (read, errors)
}

fn read_text(input: &str, file: &str) -> (Read, Errors) {
    read_tokens(input.parse().expect("the input is Rust tokens"), file)
}

/// The protocols of an input that must have no mistakes.
#[track_caller]
fn accepted(input: &str, file: &str) -> Vec<Protocol> {
    let (read, errors) = read_text(input, file);
    assert_eq!(errors.messages(), [""; 0]);
    read.protocols
}

fn errors_of(input: &str) -> Vec<String> {
    read_text(input, "").1.messages()
}

/// What the model promises, broken or not.
fn assert_usable(protocol: &Protocol) {
    fn assert_distinct<T: Ord>(items: impl IntoIterator<Item = T>) {
        let mut seen = BTreeSet::new();
        assert!(items.into_iter().all(|item| seen.insert(item)));
    }
    let Protocol { roles, parameters, messages, .. } = protocol;
    let types = roles.iter().map(|it| &it.ident).chain(messages.iter().map(|it| &it.ident));
    assert_distinct(types.map(ToString::to_string).chain(["Protocol".into(), "Input".into()]));
    assert_distinct(parameters.iter().map(|parameter| parameter.field.unraw()));
    assert_distinct(parameters.iter().map(|parameter| &parameter.ident));
    assert_distinct(parameters.iter().map(|parameter| &parameter.name));
    assert_distinct(messages.iter().map(|message| &message.schema));
    for message in messages {
        assert!(message.sender < roles.len() && !message.recipients.is_empty());
        assert!(message.recipients.iter().all(|&role| role < roles.len()));
        assert!(message.slots.iter().all(|slot| slot.parameter < parameters.len()));
        assert!(message.slots.iter().all(|slot| !slot.key || slot.adornment != Adornment::Nil));
        assert!(protocol.broken || message.slots.iter().any(|slot| slot.key));
        assert_distinct(&message.recipients);
        assert_distinct(message.slots.iter().map(|slot| slot.parameter));
    }
}

//! Applies the rules of BSPL to the syntax tree, and flattens references, giving the model.
//!
//! This stage knows nothing of tokens, or of runs. It always gives a model, and skips a check whose
//! premise has already failed, so that one mistake gives one error.

mod draft;
mod idents;
mod names;
mod reference;
mod types;

use std::collections::BTreeMap;

use self::draft::Draft;
use super::model::Protocol;
use super::place::Place;
use super::syntax::tree::{self, Allowed, Source, Statement};
use crate::diagnostics::{Errors, did_you_mean};

/// A protocol's model, with what the verifier needs to report on it.
pub(super) struct Checked {
    pub(super) protocol: Protocol,
    pub(super) allowed: Allowed,
    /// Where the title is.
    pub(super) place: Place,
    pub(super) message_places: Vec<Place>,
}

/// Gives the protocols in source order, less any whose title was already taken.
pub(super) fn check(source: &Source, errors: &mut Errors) -> Vec<Checked> {
    let mut library = Library::new(source, errors);
    for index in library.dependency_order() {
        let draft = Draft::new(library.protocols[index], &library, errors);
        library.drafts[index] = Some(draft);
    }
    let drafts: Vec<_> = library.drafts.into_iter().flatten().collect();
    let modules = idents::modules(drafts.iter().map(|draft| &draft.syntax.title));
    drafts.into_iter().zip(modules).map(|(draft, module)| names::finish(draft, module)).collect()
}

/// The protocols that references can name.
struct Library<'a> {
    protocols: Vec<&'a tree::Protocol>,
    by_title: BTreeMap<&'a str, usize>,
    /// For each protocol, its draft once it has been checked.
    drafts: Vec<Option<Draft<'a>>>,
    lost_items: bool,
}

impl<'a> Library<'a> {
    fn new(source: &'a Source, errors: &mut Errors) -> Self {
        let (mut protocols, mut by_title) = (Vec::new(), BTreeMap::new());
        for protocol in &source.protocols {
            let title = protocol.title.text.as_str();
            if by_title.contains_key(title) {
                errors.push(protocol.title.place.error(
                    format!("protocol `{title}` is declared twice"),
                    "rename one, or give each its own `protocol!` in its own module",
                ));
            } else {
                by_title.insert(title, protocols.len());
                protocols.push(protocol);
            }
        }
        let drafts = protocols.iter().map(|_| None).collect();
        Self { protocols, by_title, drafts, lost_items: source.lost_items }
    }

    /// Puts each protocol after those that it refers to, except for one reference in each cycle.
    fn dependency_order(&self) -> Vec<usize> {
        let referenced = |index: usize| {
            self.protocols[index].statements.iter().filter_map(|statement| match statement {
                Statement::Reference(it) => self.by_title.get(it.title.text.as_str()).copied(),
                Statement::Message(_) => None,
            })
        };
        let mut order = Vec::new();
        let mut entered = vec![false; self.protocols.len()];
        let mut path = Vec::new();
        for root in 0..self.protocols.len() {
            let mut next = Some(root);
            loop {
                match next {
                    Some(index) if entered[index] => {}
                    Some(index) => {
                        entered[index] = true;
                        path.push((index, referenced(index)));
                    }
                    None => order.extend(path.pop().map(|(index, _)| index)),
                }
                let Some((_, references)) = path.last_mut() else { break };
                next = references.next();
            }
        }
        order
    }

    /// The protocol with this title. If there is none, the error, unless it would repeat another.
    fn resolve(&self, title: &tree::Name) -> Result<&Draft<'a>, Option<syn::Error>> {
        let tree::Name { text, place } = title;
        match self.by_title.get(text.as_str()).map(|&index| &self.drafts[index]) {
            Some(Some(draft)) => Ok(draft),
            Some(None) => Err(Some(place.error(
                format!("this reference makes protocol `{text}` a part of itself"),
                "a protocol cannot recur; to repeat messages, give them an `out` key of their own",
            ))),
            None if self.lost_items => Err(None),
            None => Err(Some(place.error(
                format!("there is no protocol `{text}`"),
                did_you_mean(
                    text,
                    self.by_title.keys(),
                    "declare or include it in this same `protocol!` invocation",
                ),
            ))),
        }
    }
}

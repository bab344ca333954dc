//! `#[remote]` and `#[endpoint("name")]`.

use proc_macro2::{Delimiter, Span};
use syn::{LitStr, Type};

use crate::agent::ast::{Door, Exposure, Subject};
use crate::declaration::item::{Attribute, Item};
use crate::diagnostics::Errors;
use crate::tokens::{At, inside, text};

/// The marks on one item.
pub(super) struct Marks {
    list: Vec<Mark>,
    is_public: bool,
}

struct Mark {
    door: Door,
    name: Option<String>,
    span: Span,
}

impl Door {
    pub(in crate::agent) fn word(self) -> &'static str {
        match self {
            Self::Remote => "remote",
            Self::Endpoint => "endpoint",
        }
    }
}

impl Marks {
    /// Takes out those that this sort of item can have. Its own parser refuses the others.
    pub(super) fn take(item: &mut Item, errors: &mut Errors) -> Self {
        let doors: &[Door] = match () {
            () if item.is_function() || item.is("plays") => &[],
            () if item.is("belief") || item.is("rule") || item.is("goal") => &[Door::Remote],
            () => &[Door::Remote, Door::Endpoint],
        };
        let mut list = Vec::new();
        item.attributes.retain(|attribute| {
            let door = doors.iter().find(|door| attribute.is(door.word()));
            list.extend(door.and_then(|door| mark(*door, attribute, errors)));
            door.is_none()
        });
        Self { list, is_public: item.is_public() }
    }

    pub(super) fn doors(&self) -> Vec<Door> {
        self.list.iter().map(|mark| mark.door).collect()
    }

    pub(super) fn apply(&self, subject: Subject, to: &mut Vec<Exposure>, errors: &mut Errors) {
        for Mark { door, name, span } in &self.list {
            let default = match &subject {
                Subject::Message(ty) => plain_name(ty),
                Subject::Goal(name) | Subject::Relation(name) if self.is_public => Some(text(name)),
                Subject::Goal(name) | Subject::Relation(name) => {
                    let problem = format!("`{name}` is private, so it cannot be `#[remote]`");
                    return errors.at(*span, problem, "declare it as `pub`");
                }
            };
            match name.clone().or(default) {
                Some(name) => {
                    to.push(Exposure { door: *door, name, span: *span, subject: subject.clone() });
                }
                None => errors.at(
                    *span,
                    "this type of message needs a name to go by on the network",
                    "write `#[remote(\"name\")]`",
                ),
            }
        }
    }

    pub(super) fn refuse_on_plan(&self, errors: &mut Errors) {
        for Mark { door, span, .. } in &self.list {
            let problem = format!("only a plan for a message can be `#[{}]`", door.word());
            let help = match door {
                Door::Remote => "for a goal or a belief, put `#[remote]` on its declaration",
                Door::Endpoint => "write `on Message => ..`, and start the rest from there",
            };
            errors.at(*span, problem, help);
        }
    }
}

fn mark(door: Door, attribute: &Attribute, errors: &mut Errors) -> Option<Mark> {
    let words = inside(attribute.tokens.group(1, Delimiter::Bracket)?);
    let span = words.span(0);
    if words.len() == 1 && door == Door::Remote {
        return Some(Mark { door, name: None, span });
    }
    let name = words.group(1, Delimiter::Parenthesis).filter(|_| words.len() == 2);
    let name = name.and_then(|name| syn::parse2::<LitStr>(name.stream()).ok());
    let name = name.map(|name| name.value()).filter(|name| !name.is_empty());
    if name.is_none() {
        errors.on(
            attribute,
            "expected a name in quotes",
            format!("write `#[{}(\"name\")]`", door.word()),
        );
    }
    name.is_some().then_some(Mark { door, name, span })
}

/// The last word of a path, so that moving the type to another module changes nothing.
fn plain_name(ty: &Type) -> Option<String> {
    let Type::Path(ty) = ty else { return None };
    let last = ty.path.segments.last().filter(|last| last.arguments.is_none())?;
    Some(text(&last.ident))
}

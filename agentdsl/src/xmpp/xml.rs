//! What XML can carry, and reading an element within limits.

use std::fmt;

use rxml::{AttrMap, Event, QName};
use tokio_xmpp::minidom::Element;
use tokio_xmpp::parsers::ns;
use xso::error::{Error, FromEventsError};
use xso::{Context, FromEventsBuilder, FromXml};

/// No stanza that we read has more than four levels, but extensions that we ignore go deeper.
const DEEPEST: usize = 32;

/// Fails on a character that would make the server close the connection.
pub(super) fn check_text(what: impl fmt::Display, text: &str) -> Result<(), String> {
    let forbidden = |c: &char| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    text.chars().find(forbidden).map_or(Ok(()), |c| {
        let code = u32::from(c);
        Err(format!("{what} has the character U+{code:04X}, which XML cannot carry: encode it"))
    })
}

pub(super) fn child_text(parent: &Element, name: &str, namespace: &str) -> String {
    parent.get_child(name, namespace).map(Element::text).unwrap_or_default()
}

/// The reason in an error stanza, a stream error or a SASL failure.
#[derive(Debug)]
pub(super) struct Condition {
    pub name: String,
    text: String,
}

impl Condition {
    pub(super) fn of(element: &Element) -> Self {
        let error = element.get_child("error", ns::JABBER_CLIENT).unwrap_or(element);
        let named = |text| error.children().find(|child| (child.name() == "text") == text);
        Self {
            name: named(false).map_or("no reason", Element::name).to_owned(),
            text: named(true)
                .map(|text| text.text().chars().take(200).collect())
                .unwrap_or_default(),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.text.as_str() {
            "" => f.write_str(&self.name),
            text => write!(f, "{}: {text:?}", self.name),
        }
    }
}

/// A child of the stream. Past a limit it is read to its end, but no more of it is kept.
#[derive(Debug)]
pub(super) struct Received {
    pub element: Element,
    pub excess: Option<Excess>,
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Excess {
    #[error("it is nested more than {DEEPEST} deep")]
    Depth,
    #[error("it is larger than {LARGEST} bytes")]
    Size,
}

/// Far above what servers let a client send, because their escaping can make it six times longer.
pub(super) const LARGEST: usize = 8 << 20;

pub(super) struct Reading {
    /// The elements that have begun and not ended, outermost first.
    open: Vec<Element>,
    /// How many more are open inside those, once a limit has been passed.
    skipped: usize,
    bytes: usize,
    excess: Option<Excess>,
}

impl Reading {
    pub(super) fn new(name: QName, attributes: AttrMap) -> Self {
        Self { open: vec![begin(name, attributes)], skipped: 0, bytes: 0, excess: None }
    }

    pub(super) fn take(&mut self, event: Event) -> Option<Received> {
        self.bytes = self.bytes.saturating_add(event.metrics().len());
        if self.bytes > LARGEST {
            self.excess.get_or_insert(Excess::Size);
        } else if self.open.len() > DEEPEST {
            self.excess.get_or_insert(Excess::Depth);
        }
        match event {
            Event::StartElement(..) if self.excess.is_some() => self.skipped += 1,
            Event::StartElement(_, name, attributes) => self.open.push(begin(name, attributes)),
            Event::EndElement(_) if self.skipped > 0 => self.skipped -= 1,
            Event::EndElement(_) => {
                let element = self.open.pop()?;
                match self.open.last_mut() {
                    Some(parent) => drop(parent.append_child(element)),
                    None => return Some(Received { element, excess: self.excess }),
                }
            }
            Event::Text(_, text) if self.excess.is_none() => {
                self.open.last_mut()?.append_text(text)
            }
            Event::Text(..) | Event::XmlDeclaration(..) => {}
        }
        None
    }
}

fn begin((namespace, name): QName, attributes: AttrMap) -> Element {
    let mut element = Element::bare(name, namespace);
    *element.attrs_mut() = attributes;
    element
}

impl FromXml for Received {
    type Builder = Reading;

    fn from_events(
        name: QName,
        attributes: AttrMap,
        _: &Context<'_>,
    ) -> Result<Reading, FromEventsError> {
        Ok(Reading::new(name, attributes))
    }
}

impl FromEventsBuilder for Reading {
    type Output = Received;

    fn feed(&mut self, event: Event, _: &Context<'_>) -> Result<Option<Received>, Error> {
        Ok(self.take(event))
    }
}

//! Refuses what the parsers would take on trust: text that is cut short, that refers to the
//! network, or that would exhaust the memory or the stack as its abbreviations are expanded.

use std::collections::HashSet;

use quick_xml::events::Event;
use serde_json::Value;

use super::document::Fault;
use super::graph::Statement;
use super::{Format, Term};

pub(super) const TOO_MUCH: &str = "its abbreviations expand to over 100 times its size";

/// How deep XML may be. serde_json has the same limit.
const DEEPEST: usize = 128;

/// How many terms of JSON-LD contexts may be defined by a term and also define one. The parser
/// follows such a chain by recursion.
const MOST_LINKS: usize = 32;

/// How many more bytes the text may expand to.
pub(super) struct Budget(usize);

impl Budget {
    pub(super) fn for_text(text: &str) -> Self {
        Self(text.len().saturating_mul(100).saturating_add(16 << 20))
    }

    /// Says whether there was enough left.
    pub(super) fn spend(&mut self, statement: &Statement) -> bool {
        let size = |term: &Term| match term {
            Term::NamedNode(iri) => iri.as_str().len(),
            Term::Literal(literal) => literal.value().len() + literal.datatype().as_str().len(),
            _ => 0,
        };
        let size = statement.triple.iter().chain(&statement.graph).map(size).sum();
        self.0.checked_sub(size).map(|left| self.0 = left).is_some()
    }
}

/// Says how many levels deep the parser will recurse.
pub(super) fn check(text: &str, format: Format, budget: &Budget) -> Result<usize, Fault> {
    match format {
        Format::RdfXml => xml(text, budget).map(|()| 0),
        Format::JsonLd => json(text, budget),
        _ => Ok(0),
    }
}

fn xml(text: &str, budget: &Budget) -> Result<(), Fault> {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0;
    let cause = loop {
        match reader.read_event() {
            Ok(Event::Start(_)) if depth == DEEPEST => {
                break format!("elements are nested more than {DEEPEST} deep");
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth -= 1,
            Ok(Event::DocType(doctype)) => {
                if longest_entity(&doctype).saturating_mul(text.matches('&').count()) > budget.0 {
                    break TOO_MUCH.to_owned();
                }
            }
            Ok(Event::Eof) if depth == 0 => return Ok(()),
            Ok(Event::Eof) => break "the text ends inside an element".to_owned(),
            Ok(_) => {}
            Err(error) => break error.to_string(),
        }
    };
    let offset = usize::try_from(reader.buffer_position()).unwrap_or(usize::MAX);
    Err(Fault::at(text.as_bytes(), offset.saturating_sub(1), cause))
}

/// At most how long an entity is, since each may use those before it.
fn longest_entity(doctype: &[u8]) -> usize {
    doctype.split(|byte| *byte == b'<').fold(0, |longest: usize, declaration| {
        let uses = declaration.split(|byte| *byte == b'&').count() - 1;
        longest.max(longest.saturating_mul(uses).saturating_add(declaration.len()))
    })
}

fn json(text: &str, budget: &Budget) -> Result<usize, Fault> {
    let document: Value = serde_json::from_str(text).map_err(|error| {
        let cause = error.to_string();
        let cause = match cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause) {
            "recursion limit exceeded" => format!("it is nested {DEEPEST} deep or more"),
            other => other.to_owned(),
        };
        Fault { line: error.line(), is_exact: true, cause }
    })?;
    let mut survey = Survey::default();
    survey.visit(&document, None);
    let at = |word: &str, cause: &str| {
        Err(Fault::at(text.as_bytes(), text.find(word).unwrap_or(0), cause))
    };
    let links = survey.links();
    if let Some(url) = survey.remote {
        at(url, &format!("the remote context `{url}` is never fetched; put it in the document"))
    } else if links > MOST_LINKS {
        at("@context", &format!("over {MOST_LINKS} terms are defined through one another"))
    } else if survey.expansion(links) > budget.0 {
        at("@context", TOO_MUCH)
    } else if let Some(key) = survey.plain_key.filter(|_| survey.contexts == 0) {
        at(key, &format!("`{key}` is not an IRI, and there is no `@context` to make it one"))
    } else {
        Ok(depth(&document))
    }
}

/// How deep objects are nested.
fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(depth).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// What a JSON-LD document's contexts hold.
#[derive(Default)]
struct Survey<'a> {
    nodes: usize,
    contexts: usize,
    /// A term has a context, which applies wherever the term is used.
    has_scopes: bool,
    terms: usize,
    /// The most terms under one `@context`.
    widest: usize,
    /// A key that is dropped unless a context defines it.
    plain_key: Option<&'a str>,
    remote: Option<&'a str>,
    /// The longest string in a context.
    longest: usize,
    /// Each term, with each name that its definition starts from.
    uses: Vec<(&'a str, &'a str)>,
}

impl<'a> Survey<'a> {
    /// `term` is the one whose definition this value is part of.
    fn visit(&mut self, value: &'a Value, term: Option<&'a str>) {
        self.nodes += 1;
        match (value, term) {
            (Value::Array(items), _) => items.iter().for_each(|item| self.visit(item, term)),
            (Value::String(text), Some(term)) => self.note_use(term, text),
            (Value::Object(entries), _) => {
                for (key, value) in entries {
                    match &**key {
                        "@context" => {
                            let before = self.terms;
                            self.context(value);
                            self.widest = self.widest.max(self.terms - before);
                            self.has_scopes |= term.is_some();
                        }
                        // A JSON literal is data, whatever keys it has.
                        "@value" => {}
                        _ => self.visit(value, term),
                    }
                    if !key.contains(['@', ':']) {
                        self.plain_key.get_or_insert(key);
                    }
                }
            }
            _ => {}
        }
    }

    fn context(&mut self, context: &'a Value) {
        self.contexts += 1;
        match context {
            Value::String(url) => self.remote = Some(url),
            Value::Array(contexts) => contexts.iter().for_each(|context| self.context(context)),
            Value::Object(terms) => {
                self.remote = self.remote.or(terms.get("@import").and_then(Value::as_str));
                self.terms += terms.len();
                for (term, definition) in terms {
                    self.note_use(term, term);
                    self.visit(definition, Some(term));
                }
            }
            _ => {}
        }
    }

    fn note_use(&mut self, term: &'a str, text: &'a str) {
        self.longest = self.longest.max(text.len());
        let prefix = text.split_once(':').map(|(prefix, _)| prefix);
        self.uses.extend(prefix.into_iter().chain([text]).map(|name| (term, name)));
    }

    /// About how many bytes the parser will write: IRIs, and a copy of the terms for each context.
    fn expansion(&self, links: usize) -> usize {
        const BYTES_A_TERM: usize = 16;
        let copies = if self.has_scopes { self.nodes } else { self.contexts };
        let iris = (links + 2).saturating_mul(self.longest).saturating_mul(self.nodes);
        iris.max(copies.saturating_mul(self.widest).saturating_mul(BYTES_A_TERM))
    }

    fn links(&self) -> usize {
        let defined: HashSet<_> = self.uses.iter().map(|(term, _)| term).collect();
        let chained =
            self.uses.iter().filter(|(term, name)| term != name && defined.contains(name));
        let (users, used): (HashSet<&str>, HashSet<&str>) = chained.copied().unzip();
        users.intersection(&used).count()
    }
}

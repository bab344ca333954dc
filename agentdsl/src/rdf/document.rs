//! Graphs from text, and text from graphs.

use std::borrow::Cow;
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{io, thread};

use oxigraph::io::{RdfParser, RdfSerializer};

use super::graph::Statement;
use super::screen::{self, Budget};
use super::{Format, Graph, Triple};

/// What relative IRIs are resolved against, as in AJAN.
const BASE: &str = "http://www.ajan.de";

const PREFIXES: [(&str, &str); 6] = [
    ("actn", "http://www.ajan.de/actn#"),
    ("ajan", "http://www.ajan.de/ajan-ns#"),
    ("bt", "http://www.ajan.de/behavior/bt-ns#"),
    ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ("rdfs", "http://www.w3.org/2000/01/rdf-schema#"),
    ("xsd", "http://www.w3.org/2001/XMLSchema#"),
];

/// Text that is not RDF in the format that it should have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid {format} {} line {}: {}", if .fault.is_exact { "at" } else { "at or before" }, .fault.line, .fault.cause)]
pub struct SyntaxError {
    format: Format,
    fault: Fault,
}

impl SyntaxError {
    /// The line, counted from 1. For a mistake in the meaning of JSON-LD, it is where the object
    /// around the mistake ends.
    #[must_use]
    pub fn line(&self) -> usize {
        self.fault.line
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Fault {
    pub line: usize,
    pub is_exact: bool,
    pub cause: String,
}

impl Fault {
    /// At a byte of the text.
    pub(super) fn at(text: &[u8], offset: usize, cause: impl ToString) -> Self {
        let before = &text[..offset.min(text.len().saturating_sub(1))];
        let line = before.split(|byte| *byte == b'\n').count();
        Self { line, is_exact: true, cause: cause.to_string() }
    }
}

/// Why [`Graph::load`] gave no graph.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The file's extension is none of a [`Format`]'s.
    #[error("cannot tell the format of `{0}`: name it .ttl, .trig, .nt, .nq, .n3, .rdf or .jsonld")]
    UnknownFormat(PathBuf),
    /// The file could not be read.
    #[error("cannot read `{0}`: {1}")]
    Unreadable(PathBuf, io::Error),
    /// The file is not valid.
    #[error("`{0}` has {1}")]
    Invalid(PathBuf, SyntaxError),
}

impl Graph {
    /// Reads UTF-8 text. A byte-order mark and CRLF line ends make no difference, its blank nodes
    /// are new ones, and nothing is ever fetched.
    ///
    /// # Errors
    /// If it is not valid, is nested too deeply, or abbreviates far more text than it is.
    pub fn parse(text: impl AsRef<[u8]>, format: Format) -> Result<Self, SyntaxError> {
        Self::parse_at(text.as_ref(), format, BASE)
    }

    /// Resolves relative IRIs against `base`. If that is no IRI itself, they are errors.
    pub(crate) fn parse_at(text: &[u8], format: Format, base: &str) -> Result<Self, SyntaxError> {
        let parser = || RdfParser::from_format(format.engine()).rename_blank_nodes();
        let parser = || parser().with_base_iri(base).unwrap_or_else(|_| parser());
        decode(text)
            .and_then(|text| read(&text, format, parser))
            .map_err(|fault| SyntaxError { format, fault })
    }

    /// Reads a file, in the format that its extension names.
    ///
    /// # Errors
    /// If it cannot be read or [parsed](Graph::parse).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let format = path.extension().and_then(|it| Format::from_extension(it.to_str()?));
        let format = format.ok_or_else(|| LoadError::UnknownFormat(path.into()))?;
        let text =
            std::fs::read(path).map_err(|error| LoadError::Unreadable(path.into(), error))?;
        Self::parse(text, format).map_err(|error| LoadError::Invalid(path.into(), error))
    }

    /// Writes it. A format that cannot name graphs gets their union.
    ///
    /// # Errors
    /// If the format cannot express it, as RDF/XML cannot a predicate such as `rdf:li`.
    pub fn to_text(&self, format: Format) -> io::Result<String> {
        let mut serializer = RdfSerializer::from_format(format.engine());
        for (name, iri) in PREFIXES.into_iter().filter(|_| format != Format::JsonLd) {
            serializer = serializer.with_prefix(name, iri).map_err(io::Error::other)?;
        }
        let mut writer = serializer.for_writer(Vec::new());
        if format.has_graph_names() {
            self.iter().try_for_each(|quad| writer.serialize_quad(&quad))?;
        } else {
            let mut quads =
                self.triples([None; 3]).filter_map(|it| Statement::from(it).into_quad());
            quads.try_for_each(|quad| writer.serialize_triple(&Triple::from(quad)))?;
        }
        String::from_utf8(writer.finish()?).map_err(io::Error::other)
    }
}

/// Reads Turtle or TriG.
impl FromStr for Graph {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        Self::parse(text, Format::TriG)
    }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Fault> {
    let text = str::from_utf8(bytes).map_err(|error| {
        Fault::at(bytes, error.valid_up_to(), "the text is not UTF-8; save or send it as that")
    })?;
    let text = text.trim_start_matches('\u{feff}');
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").into() } else { text.into() })
}

fn read(text: &str, format: Format, parser: impl Fn() -> RdfParser + Send) -> Result<Graph, Fault> {
    /// In a debug build the JSON-LD parser takes 70 KiB of stack for each level.
    const STACK_A_LEVEL: usize = 256 << 10;
    const LEVELS_ON_ANY_THREAD: usize = 6;

    let budget = Budget::for_text(text);
    let levels = screen::check(text, format, &budget)?;
    let work = move || collect(text, format, parser, budget);
    if levels <= LEVELS_ON_ANY_THREAD {
        return work();
    }
    thread::scope(|scope| {
        let roomy = thread::Builder::new().stack_size(levels * STACK_A_LEVEL);
        let worker = roomy.spawn_scoped(scope, work).map_err(|error| Fault::at(&[], 0, error))?;
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn collect(
    text: &str,
    format: Format,
    parser: impl Fn() -> RdfParser,
    mut budget: Budget,
) -> Result<Graph, Fault> {
    let mut graph = Graph::new();
    for (count, quad) in parser().for_slice(text).enumerate() {
        let cause = match quad {
            Ok(quad) if !format.has_graph_names() && !quad.graph_name.is_default_graph() => {
                "formulas are not supported; use TriG for named graphs".to_owned()
            }
            Ok(quad) => {
                let statement = Statement::from(quad);
                if budget.spend(&statement) {
                    graph.add(&statement);
                    continue;
                }
                screen::TOO_MUCH.to_owned()
            }
            Err(error) => match error.location() {
                Some(place) => {
                    let line = usize::try_from(place.start.line + 1).unwrap_or(usize::MAX);
                    return Err(Fault { line, is_exact: true, cause: cause_of(&error) });
                }
                None => error.to_string(),
            },
        };
        let fault = Fault::at(text.as_bytes(), offset_of(count, text, parser()), cause);
        return Err(Fault { is_exact: format != Format::JsonLd, ..fault });
    }
    Ok(graph)
}

/// The parser's message, without its own account of the place.
fn cause_of(error: &impl ToString) -> String {
    let message = error.to_string();
    match message.split_once(": ") {
        Some((place, cause)) if place.starts_with("Parser error") => cause.to_owned(),
        _ => message,
    }
}

/// Finds where the parser is when it gives its item number `item`, by feeding it a line at a time.
fn offset_of(item: usize, text: &str, parser: RdfParser) -> usize {
    struct Lines<'a>(&'a [u8], &'a Cell<usize>);

    impl io::Read for Lines<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let rest = &self.0[self.1.get()..];
            let rest = &rest[..rest.len().min(buffer.len())];
            let mut line = rest.split_inclusive(|byte| *byte == b'\n').next().unwrap_or_default();
            line.read(buffer).inspect(|count| self.1.set(self.1.get() + count))
        }
    }

    let read = Cell::new(0);
    drop(parser.for_reader(Lines(text.as_bytes(), &read)).nth(item));
    read.get().saturating_sub(1)
}

//! A request's body as a Rust value: from JSON, from text, or from RDF.

use std::cell::Cell;

use axum::http::StatusCode;
#[cfg(feature = "rdf")]
use serde::de::value::{BorrowedBytesDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Visitor, value};

use super::media::{JSON, MediaType};
use super::problem::Problem;
#[cfg(feature = "rdf")]
use super::problem::listed;
#[cfg(feature = "rdf")]
use crate::rdf::{Format, encoding::GRAPH};

/// What a type of message is made from, apart from any newtypes around it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Json,
    /// A string, which may also come as JSON.
    Text,
    #[cfg(feature = "rdf")]
    Graph,
}

impl Kind {
    /// Found by seeing what the type asks a deserializer for.
    pub(super) fn of<M: DeserializeOwned>() -> Self {
        let asked = Cell::new(Self::Json);
        drop(M::deserialize(Whole { media_type: "", bytes: &[], asked: &asked }));
        asked.get()
    }

    pub(super) fn is_graph(self) -> bool {
        !matches!(self, Self::Json | Self::Text)
    }
}

/// Drops a byte-order mark.
pub(super) fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    pub media_type: MediaType<'a>,
    pub bytes: &'a [u8],
}

impl Body<'_> {
    /// An empty body, whatever its media type, is `null`, an empty string or an empty graph.
    pub(super) fn decode<M: DeserializeOwned>(self, kind: Kind) -> Result<M, Problem> {
        let bytes = without_mark(self.bytes);
        self.check_charset(bytes)?;
        let whole = |media_type| {
            M::deserialize(Whole { media_type, bytes, asked: &Cell::new(kind) })
                .map_err(Problem::malformed)
        };
        match kind {
            #[cfg(feature = "rdf")]
            Kind::Graph if bytes.is_empty() => whole(Format::Turtle.media_type()),
            #[cfg(feature = "rdf")]
            Kind::Graph => match Format::from_media_type(self.media_type.name) {
                Some(format) => whole(format.media_type()),
                None => Err(self.unsupported(&listed(Format::ALL.map(Format::media_type)))),
            },
            Kind::Text if bytes.is_empty() || !self.media_type.is(JSON) => whole(""),
            _ if bytes.is_empty() => serde_json::from_str("null")
                .map_err(|_| Problem::malformed("the body is empty; send JSON")),
            _ if self.media_type.is_json() => serde_json::from_slice(bytes)
                .map_err(|error| Problem::malformed(format_args!("invalid JSON: {error}"))),
            _ => Err(self.unsupported(&format!("`{JSON}`"))),
        }
    }

    /// ASCII reads the same in whatever charset a client's library names by default.
    fn check_charset(self, bytes: &[u8]) -> Result<(), Problem> {
        let is_utf8 = |name: &str| ["utf-8", "utf8"].iter().any(|it| it.eq_ignore_ascii_case(name));
        match self.media_type.parameter("charset") {
            Some(charset) if !is_utf8(charset) && (!bytes.is_ascii() || bytes.contains(&0)) => {
                let why = format!("the charset `{charset}` is not supported; send UTF-8");
                Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, why))
            }
            _ => Ok(()),
        }
    }

    fn unsupported(self, wanted: &str) -> Problem {
        let why = match self.media_type.name {
            "" => format!("the body has no `Content-Type`; this takes {wanted}"),
            given => format!("the `Content-Type` is `{given}`; this takes {wanted}"),
        };
        Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, why)
    }
}

/// Gives all of a body to the one string or graph that a type wraps.
struct Whole<'a> {
    #[cfg_attr(not(feature = "rdf"), expect(dead_code))]
    media_type: &'a str,
    bytes: &'a [u8],
    asked: &'a Cell<Kind>,
}

impl<'de> Deserializer<'de> for Whole<'de> {
    type Error = value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, value::Error> {
        visitor.visit_unit()
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, value::Error> {
        self.asked.set(Kind::Text);
        let text = str::from_utf8(self.bytes);
        visitor.visit_str(text.map_err(|_| serde::de::Error::custom("the body is not UTF-8"))?)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, value::Error> {
        match name {
            #[cfg(feature = "rdf")]
            GRAPH => {
                self.asked.set(Kind::Graph);
                let parts = [self.media_type.as_bytes(), self.bytes];
                visitor.visit_seq(SeqDeserializer::new(
                    parts.map(BorrowedBytesDeserializer::new).into_iter(),
                ))
            }
            _ => visitor.visit_newtype_struct(self),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str bytes byte_buf option unit
        unit_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

//! `Content-Type` and `Accept`.

use axum::http::HeaderMap;
use axum::http::header::{ACCEPT, CONTENT_TYPE};

#[cfg(feature = "rdf")]
use crate::rdf::Format;

pub(super) const JSON: &str = "application/json";
pub(super) const JSON_LD: &str = "application/ld+json";

/// A media type, with its parameters.
#[derive(Clone, Copy)]
pub(super) struct MediaType<'a> {
    pub name: &'a str,
    parameters: &'a str,
}

impl<'a> MediaType<'a> {
    fn parse(text: &'a str) -> Self {
        let (name, parameters) = text.split_once(';').unwrap_or((text, ""));
        Self { name: name.trim(), parameters }
    }

    /// That of the body. Its name is empty if there is none.
    pub(super) fn of_content(headers: &'a HeaderMap) -> Self {
        Self::parse(headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or_default())
    }

    pub(super) fn parameter(self, wanted: &str) -> Option<&'a str> {
        let mut pairs = self.parameters.split(';').filter_map(|pair| pair.split_once('='));
        let (_, value) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted))?;
        Some(value.trim().trim_matches('"'))
    }

    pub(super) fn is(self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub(super) fn is_json(self) -> bool {
        self.is(JSON)
            || self.name.rsplit_once('+').is_some_and(|it| it.1.eq_ignore_ascii_case("json"))
    }
}

/// How a description, a graph or an error is written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Syntax {
    /// JSON-LD, for a client that reads it as plain JSON.
    Json,
    JsonLd,
    #[cfg(feature = "rdf")]
    Rdf(Format),
}

impl Syntax {
    /// The one that the client likes best, if it names any.
    pub(super) fn accepted(headers: &HeaderMap) -> Option<Self> {
        let lines = headers.get_all(ACCEPT).into_iter().filter_map(|line| line.to_str().ok());
        let offers =
            lines.flat_map(|line| line.split(',')).map(MediaType::parse).filter_map(|it| {
                let quality = it.parameter("q").map_or(Some(1.0), |q| q.parse::<f32>().ok())?;
                Some((Self::named(it)?, quality)).filter(|_| quality > 0.0)
            });
        offers.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|best| best.0)
    }

    /// The one to answer in. With no preference, JSON gets JSON, and all else gets Turtle.
    pub(super) fn for_answer(headers: &HeaderMap) -> Self {
        Self::accepted(headers).unwrap_or_else(|| match MediaType::of_content(headers).is(JSON) {
            #[cfg(feature = "rdf")]
            false => Self::Rdf(Format::Turtle),
            _ => Self::Json,
        })
    }

    fn named(media_type: MediaType<'_>) -> Option<Self> {
        match media_type {
            _ if media_type.is(JSON) => Some(Self::Json),
            _ if media_type.is(JSON_LD) => Some(Self::JsonLd),
            #[cfg(feature = "rdf")]
            _ => Format::from_media_type(media_type.name).map(Self::Rdf),
            #[cfg(not(feature = "rdf"))]
            _ => None,
        }
    }

    pub(super) fn content_type(self) -> &'static str {
        match self {
            Self::Json => JSON,
            Self::JsonLd => JSON_LD,
            // A client may take text with no charset for Latin-1.
            #[cfg(feature = "rdf")]
            Self::Rdf(Format::Turtle) => "text/turtle; charset=utf-8",
            #[cfg(feature = "rdf")]
            Self::Rdf(Format::N3) => "text/n3; charset=utf-8",
            #[cfg(feature = "rdf")]
            Self::Rdf(format) => format.media_type(),
        }
    }
}

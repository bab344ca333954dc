//! The syntaxes of RDF, and their names.

use std::fmt;

use oxigraph::io::{JsonLdProfileSet, RdfFormat};

/// A way to write a [`Graph`](super::Graph) as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// `text/turtle`, `.ttl`
    Turtle,
    /// `application/trig`, `.trig`
    TriG,
    /// `application/n-triples`, `.nt`
    NTriples,
    /// `application/n-quads`, `.nq`
    NQuads,
    /// `text/n3`, `.n3`, without formulas and variables
    N3,
    /// `application/rdf+xml`, `.rdf`
    RdfXml,
    /// `application/ld+json`, `.jsonld`, without remote contexts
    JsonLd,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 7] = [
        Self::Turtle,
        Self::TriG,
        Self::NTriples,
        Self::NQuads,
        Self::N3,
        Self::RdfXml,
        Self::JsonLd,
    ];

    /// Its registered media type.
    #[must_use]
    pub fn media_type(self) -> &'static str {
        self.engine().media_type()
    }

    /// The format with this media type, which has no parameters. `application/json`, `text/plain`
    /// and `text/xml` are none, since they do not say that they hold RDF.
    #[must_use]
    pub fn from_media_type(media_type: &str) -> Option<Self> {
        let (_, subtype) = media_type.split_once('/')?;
        let is_vague = ["json", "plain", "xml"].iter().any(|it| subtype.eq_ignore_ascii_case(it));
        Self::from_engine(RdfFormat::from_media_type(media_type).filter(|_| !is_vague)?)
    }

    pub(super) fn from_extension(extension: &str) -> Option<Self> {
        Self::from_engine(RdfFormat::from_extension(extension)?)
    }

    fn from_engine(format: RdfFormat) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.engine().file_extension() == format.file_extension())
    }

    pub(super) fn engine(self) -> RdfFormat {
        match self {
            Self::Turtle => RdfFormat::Turtle,
            Self::TriG => RdfFormat::TriG,
            Self::NTriples => RdfFormat::NTriples,
            Self::NQuads => RdfFormat::NQuads,
            Self::N3 => RdfFormat::N3,
            Self::RdfXml => RdfFormat::RdfXml,
            Self::JsonLd => RdfFormat::JsonLd { profile: JsonLdProfileSet::empty() },
        }
    }

    /// Whether it can name graphs. N3's formulas are quoted, not stated, so they do not count.
    pub(super) fn has_graph_names(self) -> bool {
        matches!(self, Self::TriG | Self::NQuads | Self::JsonLd)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.engine().name())
    }
}

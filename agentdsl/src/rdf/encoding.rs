//! A graph inside a serde type. It is TriG in a string, unless the deserializer has a whole
//! document in some other format to offer.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};

use super::{Format, Graph};

/// The name of the newtype that a graph asks for. A deserializer that knows it may answer with a
/// sequence of two byte strings: a media type, and a document.
pub(crate) const GRAPH: &str = "$agentdsl::rdf::Graph";

impl Serialize for Graph {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = self.to_text(Format::TriG).map_err(ser::Error::custom)?;
        serializer.serialize_newtype_struct(GRAPH, &text)
    }
}

impl<'de> Deserialize<'de> for Graph {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(GRAPH, GraphVisitor)
    }
}

struct GraphVisitor;

impl<'de> Visitor<'de> for GraphVisitor {
    type Value = Graph;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Turtle or TriG in a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Graph, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Graph, D::Error> {
        inner.deserialize_str(self)
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut parts: S) -> Result<Graph, S::Error> {
        let format = parts.next_element()?.and_then(Format::from_media_type);
        let Some((format, text)) = format.zip(parts.next_element::<&[u8]>()?) else {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        };
        Graph::parse(text, format).map_err(de::Error::custom)
    }
}

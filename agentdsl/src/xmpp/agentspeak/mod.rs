//! The text in which spade-bdi sends a belief or a goal, to and from a JSON array of arguments.
//!
//! The two directions differ, because spade-bdi writes AgentSpeak but reads something simpler.

mod read;
mod write;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(super) use self::read::read;
pub(super) use self::write::write;

/// An AgentSpeak atom, such as `apple`, as an argument of a belief or a goal.
///
/// A `String` reaches a spade-bdi agent as `"apple"`, which does not unify with the atom.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom(pub String);

impl From<&str> for Atom {
    fn from(name: &str) -> Self {
        Self(name.to_owned())
    }
}

impl fmt::Display for Atom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// As a structure with no arguments: `{"apple":[]}`.
impl Serialize for Atom {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([(&self.0, [(); 0])])
    }
}

impl<'de> Deserialize<'de> for Atom {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected an atom")]
        enum Written {
            Name(String),
            Structure(BTreeMap<String, [(); 0]>),
        }
        match Written::deserialize(deserializer)? {
            Written::Name(name) => Ok(Self(name)),
            Written::Structure(mut names) => match names.pop_first() {
                Some((name, [])) if names.is_empty() => Ok(Self(name)),
                _ => Err(serde::de::Error::custom("expected an atom")),
            },
        }
    }
}

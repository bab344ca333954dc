//! What a mind can have its body do. Each part serializes as the `data` of VEsNA's message.

use std::fmt;

use serde::Serialize;
use serde_json::Value;

/// Something for a body to do. [`Body`](super::Body) has a method for each usual one.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Moves. This is the only action that a body signals the end of.
    Walk(Walk),
    /// Turns on the spot.
    Rotate(Rotation),
    /// Jumps on the spot.
    Jump,
    /// Does something with the artifact of this name.
    Interact(Interaction, String),
    /// Any other message that the engine understands.
    Custom {
        /// The message's `receiver`, which is `"body"` in all the others.
        receiver: String,
        /// Its `type`.
        kind: String,
        /// Its `data`.
        data: Value,
    },
}

/// A way to move.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type")]
pub enum Walk {
    /// Straight ahead.
    #[serde(rename = "step")]
    Step {
        /// In the engine's units. With none, the body chooses.
        #[serde(skip_serializing_if = "Option::is_none")]
        length: Option<f64>,
    },
    /// To something in the scene.
    #[serde(rename = "goto")]
    To(Target),
}

/// A way to turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type")]
pub enum Rotation {
    /// To one side.
    #[serde(rename = "direction")]
    Turn {
        /// Which.
        direction: Direction,
    },
    /// To face something in the scene.
    #[serde(rename = "lookat")]
    LookAt(Target),
}

/// A side to turn to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Direction {
    Left,
    Right,
    Forward,
    Backward,
}

/// What to do with an artifact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Interaction {
    /// Picks it up.
    Grab,
    /// Puts it down.
    Release,
    /// Begins to use it.
    Use,
    /// Stops using it.
    Free,
}

/// Something in the scene. Make one from a name, or from a name and an id.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Target {
    /// The name of its node.
    #[serde(rename = "target")]
    pub name: String,
    /// Which one of that name, as a sight gave it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<i64>,
}

impl From<String> for Target {
    fn from(name: String) -> Self {
        Self { name, id: None }
    }
}

impl From<&String> for Target {
    fn from(name: &String) -> Self {
        name.clone().into()
    }
}

impl From<&str> for Target {
    fn from(name: &str) -> Self {
        name.to_owned().into()
    }
}

impl<Name: Into<String>> From<(Name, i64)> for Target {
    fn from((name, id): (Name, i64)) -> Self {
        Self { name: name.into(), id: Some(id) }
    }
}

impl Walk {
    /// The name of where it leads, unless it is a step.
    #[must_use]
    pub fn destination(&self) -> Option<&str> {
        match self {
            Self::To(target) => Some(&target.name),
            Self::Step { .. } => None,
        }
    }
}

impl fmt::Display for Walk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.destination() {
            Some(name) => write!(f, "the walk to `{name}`"),
            None => f.write_str("the step"),
        }
    }
}

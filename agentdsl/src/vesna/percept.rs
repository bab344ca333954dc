//! What a body can say. Each part deserializes from the `data` of VEsNA's message.

use serde::Deserialize;
use serde_json::Value;

const MOVEMENT: &str = "movement";
const COMPLETED: &str = "completed";

/// What a body senses. Send one to a body, and it reacts as if its engine had.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Percept {
    /// Something has happened.
    Signal(Signal),
    /// Something has come into view.
    Sight {
        /// The name of its node.
        name: String,
        /// The engine's number for it.
        id: i64,
    },
}

/// An event in the engine. One of the kind `movement` ends the walk in hand.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
pub struct Signal {
    /// What it is about: the `type` on the wire.
    #[serde(rename = "type")]
    pub kind: String,
    /// How it went. A walk has succeeded only if this is `completed`.
    pub status: String,
    /// Why.
    pub reason: String,
    /// Any further keys.
    #[serde(flatten)]
    pub details: serde_json::Map<String, Value>,
}

impl Signal {
    /// A signal with no details.
    pub fn new(
        kind: impl Into<String>,
        status: impl Into<String>,
        reason: impl Into<String>,
    ) -> Self {
        let details = serde_json::Map::new();
        Self { kind: kind.into(), status: status.into(), reason: reason.into(), details }
    }

    /// The walk has reached its end.
    #[must_use]
    pub fn arrived() -> Self {
        Self::new(MOVEMENT, COMPLETED, "destination_reached")
    }

    /// The walk has been given up.
    pub fn walk_failed(reason: impl Into<String>) -> Self {
        Self::new(MOVEMENT, "failed", reason)
    }

    pub(super) fn ends_a_walk(&self) -> bool {
        self.kind == MOVEMENT
    }

    pub(super) fn is_success(&self) -> bool {
        self.status == COMPLETED
    }
}

impl From<Signal> for Percept {
    fn from(signal: Signal) -> Self {
        Self::Signal(signal)
    }
}

//! VEsNA's envelope: one JSON object in each frame.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::vesna::{Action, Percept};

pub(super) fn encode(sender: &str, action: &Action) -> String {
    let (receiver, kind, data) = match action {
        Action::Walk(walk) => ("body", "walk", json!(walk)),
        Action::Rotate(rotation) => ("body", "rotate", json!(rotation)),
        Action::Jump => ("body", "jump", json!({})),
        Action::Interact(how, name) => {
            ("body", "interact", json!({ "type": how, "art_name": name }))
        }
        Action::Custom { receiver, kind, data } => (&**receiver, &**kind, data.clone()),
    };
    json!({ "sender": sender, "receiver": receiver, "type": kind, "data": data }).to_string()
}

/// A link has one body and one mind, so `sender` and `receiver` say nothing.
#[derive(Deserialize)]
#[serde(expecting = "an object with `type` and `data`")]
struct Envelope {
    #[serde(rename = "type")]
    kind: Kind,
    data: serde_json::Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Signal,
    Sight,
}

#[derive(Deserialize)]
struct Sight {
    sight: String,
    id: i64,
}

pub(super) fn decode(frame: &[u8]) -> serde_json::Result<Percept> {
    let Envelope { kind, data } = serde_json::from_slice(frame)?;
    match kind {
        Kind::Signal => Deserialize::deserialize(data).map(Percept::Signal),
        Kind::Sight => {
            Sight::deserialize(data).map(|it| Percept::Sight { name: it.sight, id: it.id })
        }
    }
}

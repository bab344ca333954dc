//! One thing that crosses a network. Its JSON is the wire format.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use crate::protocol::schema::MessageSchema;
use crate::{Failure, FailureKind};

/// A message, a request, or what comes of one.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Frame {
    /// What it does.
    #[serde(rename = "do")]
    pub verb: Verb,
    /// The recipient's address.
    pub to: String,
    /// The sender's address. A transport that knows better sets it on arrival.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// The name of the sender's type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<Cow<'static, str>>,
    /// The message, goal or belief that it is about.
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub name: Cow<'static, str>,
    /// The asker's number for a request that wants an answer, which the answer repeats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// For a protocol message, where it belongs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enactment: Option<Enactment>,
    /// The message or the answer, or the array of a goal's or a belief's arguments.
    #[serde(default)]
    pub value: Box<RawValue>,
}

/// What a [`Frame`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Verb {
    /// Sends a message, or with an `id`, asks it.
    Send,
    /// Requests a goal.
    Achieve,
    /// Tells a belief.
    Tell,
    /// Withdraws one.
    Untell,
    /// Asks for the facts of a belief or a rule.
    Facts,
    /// Sends a protocol message.
    Emit,
    /// Cancels the request with this `id`.
    Cancel,
    /// Answers the request with this `id`.
    Reply,
    /// Fails the request with this `id`, or with none, says that something was refused.
    Fail,
}

/// Where a protocol message belongs.
#[derive(Debug, Serialize, Deserialize)]
pub struct Enactment {
    /// The space's name.
    pub space: String,
    /// The address of each role's player, in the order of the protocol's `roles`.
    pub cast: Vec<String>,
    #[serde(skip)]
    #[cfg_attr(not(feature = "udp"), allow(dead_code))]
    pub(crate) schema: Option<&'static MessageSchema>,
}

/// The value of a `fail`.
#[derive(Serialize, Deserialize)]
struct Complaint {
    kind: FailureKind,
    text: String,
}

/// A cause may quote a message of any size, and has to fit wherever that did.
const LONGEST_CAUSE: usize = 2000;

impl Frame {
    /// A frame with no sender and no `id`.
    pub fn new(
        verb: Verb,
        to: String,
        name: impl Into<Cow<'static, str>>,
        value: Box<RawValue>,
    ) -> Self {
        Self {
            verb,
            to,
            from: None,
            kind: None,
            name: name.into(),
            id: None,
            enactment: None,
            value,
        }
    }

    /// A `fail`. Only the kind and the cause travel: source lines stay in their process.
    #[must_use]
    pub fn failure(to: String, kind: FailureKind, cause: &str) -> Self {
        let text = cause[..cause.floor_char_boundary(LONGEST_CAUSE)]
            .replace(|it: char| it.is_control() || it > '\u{fffd}' && it < '\u{10000}', " ");
        let value = to_raw_value(&Complaint { kind, text }).expect("a word and a string are JSON");
        Self::new(Verb::Fail, to, "", value)
    }

    pub(super) fn read_failure(&self) -> serde_json::Result<Failure> {
        let Complaint { kind, text } = serde_json::from_str(self.value.get())?;
        Ok(Failure::new(kind, crate::complaints::one_line(&text, LONGEST_CAUSE)))
    }
}

/// What a frame is, in a report.
pub(super) fn describe(verb: Verb, name: &str) -> String {
    match verb {
        Verb::Send | Verb::Emit => format!("the message `{name}`"),
        Verb::Achieve => format!("the request for the goal `{name}`"),
        Verb::Tell | Verb::Untell => format!("the belief `{name}`"),
        Verb::Facts => format!("the request for the facts of `{name}`"),
        Verb::Cancel => "a cancellation".to_owned(),
        Verb::Reply | Verb::Fail => "an answer".to_owned(),
    }
}

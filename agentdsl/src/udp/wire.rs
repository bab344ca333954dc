//! What a datagram holds: a JSON array of messages, and between our own nodes, of receipts too.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use crate::remote::codec::Payload;

/// Entries share a datagram up to this size, which Ethernet carries in one piece.
const PACKED: usize = 1452;

/// The most that UDP over IPv4 carries.
const LARGEST_DATAGRAM: usize = 65_507;

/// What is left of that inside the array's brackets.
pub(super) const LARGEST_ENTRY: usize = LARGEST_DATAGRAM - "[]".len();

/// So many that a receipt fits in a packed datagram, however long its numbers are.
pub(super) const NUMBERS_IN_A_RECEIPT: usize = 64;

/// One element of the array.
pub(super) enum Entry<'a> {
    Message(Message<'a>),
    Receipt(Receipt),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Message<'a, P = Payload<'a>> {
    #[serde(borrow)]
    pub schema: Cow<'a, str>,
    pub payload: P,
    #[serde(borrow)]
    pub meta: Meta<'a>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Meta<'a> {
    #[serde(borrow)]
    pub system: Cow<'a, str>,
    /// Asks for a receipt. Python neither reads nor writes it.
    #[serde(rename = "agentdsl")]
    pub stamp: Option<Stamp>,
}

/// Tells a message from all others that one node sends another.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Stamp {
    /// Random, so that a node which has restarted is not taken to be repeating itself.
    pub run: u32,
    pub number: u64,
}

impl Stamp {
    /// The one that takes the most room.
    pub(super) const LONGEST: Self = Self { run: u32::MAX, number: u64::MAX };
}

/// A run, and the numbers of its messages that have been taken.
///
/// It is an array because Python skips those, whereas an object with no schema ends its process.
#[derive(Serialize, Deserialize)]
pub(super) struct Receipt(pub u32, pub Vec<u64>);

pub(super) fn to_json(entry: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(entry).expect("an entry has only strings, numbers and finished JSON")
}

impl<'de> Deserialize<'de> for Entry<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EntryVisitor)
    }
}

struct EntryVisitor;

impl<'de> Visitor<'de> for EntryVisitor {
    type Value = Entry<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a message")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Message::deserialize(MapAccessDeserializer::new(map)).map(Entry::Message)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Self::Value, A::Error> {
        Receipt::deserialize(SeqAccessDeserializer::new(seq)).map(Entry::Receipt)
    }
}

/// Reads each entry apart from the others, so that a bad one spoils only itself.
pub(super) fn unpack(
    datagram: &[u8],
) -> serde_json::Result<impl Iterator<Item = serde_json::Result<Entry<'_>>>> {
    let entries: Vec<&RawValue> = serde_json::from_slice(datagram)?;
    Ok(entries.into_iter().map(|entry| serde_json::from_str(entry.get())))
}

/// Datagrams for one address. An entry that is too large to share one travels alone.
#[derive(Default)]
pub(super) struct Datagrams(pub Vec<Vec<u8>>);

impl Datagrams {
    pub(super) fn pack(&mut self, entry: &[u8]) {
        match self.0.last_mut().filter(|last| last.len() + ",".len() + entry.len() <= PACKED) {
            Some(last) => {
                last.pop();
                last.extend([b",", entry, b"]"].into_iter().flatten());
            }
            None => self.0.push([b"[", entry, b"]"].concat()),
        }
    }
}

//! JSON values with each distinct part stored once, since one snapshot is much like the last.

use std::collections::HashMap;

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::snapshot::Snapshot;

/// In place of its members, an array or an object has their places, which are before its own.
#[derive(Default)]
pub(super) struct Table {
    places: HashMap<Value, usize>,
    /// Roughly its size as text.
    pub bytes: usize,
}

impl Table {
    /// The snapshot's place. Equal snapshots have the same one.
    pub(super) fn add(&mut self, snapshot: &Snapshot) -> usize {
        self.place(serde_json::to_value(snapshot).expect("a snapshot is text, numbers and lists"))
    }

    fn place(&mut self, mut value: Value) -> usize {
        let mut flatten = |member: &mut Value| *member = self.place(member.take()).into();
        match &mut value {
            Value::Array(members) => members.iter_mut().for_each(&mut flatten),
            Value::Object(members) => members.values_mut().for_each(&mut flatten),
            _ => {}
        }
        let next = self.places.len();
        *self.places.entry(value).or_insert_with_key(|value| {
            self.bytes += value.to_string().len();
            next
        })
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut values = Vec::from_iter(&self.places);
        values.sort_unstable_by_key(|(_, place)| **place);
        serializer.collect_seq(values.into_iter().map(|(value, _)| value))
    }
}

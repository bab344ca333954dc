//! One NATS message: frames for one destination, a line each, under one number.

use std::fmt;

use async_nats::header::NATS_MESSAGE_ID;
use async_nats::{HeaderMap, Message};
use serde::{Deserialize, Serialize};

use crate::remote::transport::{Exchange, Frame};

/// Frames share a parcel up to this many bytes. A larger one travels alone.
pub(super) const FULL: usize = 64 << 10;

/// Room for the header, and for the part of a frame that is not its value.
pub(super) const ENVELOPE: usize = 16 << 10;

/// The most bytes in which JSON spells one.
pub(super) const LONGEST_ESCAPE: usize = 6;

/// The bytes of names that are sure to fit in the envelope.
pub(super) const NAMES: usize = 2500;
const _: () = assert!(NAMES * LONGEST_ESCAPE + 1024 <= ENVELOPE);

/// The parcels of one sender for one node are stored in the order of their numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Label {
    pub sender: u64,
    pub number: u64,
}

impl Label {
    pub(super) fn on(message: &Message) -> Option<Self> {
        let id = message.headers.as_ref()?.get(NATS_MESSAGE_ID)?.as_str();
        let (sender, number) = id.strip_prefix("agentdsl.")?.split_once('.')?;
        Some(Self { sender: u64::from_str_radix(sender, 16).ok()?, number: number.parse().ok()? })
    }

    pub(super) fn headers(self) -> HeaderMap {
        let mut headers = HeaderMap::new();
        headers.insert(NATS_MESSAGE_ID, self.to_string());
        headers
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "agentdsl.{:016x}.{}", self.sender, self.number)
    }
}

/// Writes the first frame, and as many more as fit in `limit` bytes. Gives their number too.
pub(super) fn pack<'a>(frames: impl Iterator<Item = &'a Frame>, limit: usize) -> (Vec<u8>, usize) {
    let (mut payload, mut count) = (Vec::with_capacity(256), 0);
    for frame in frames {
        let start = payload.len();
        if count > 0 && start + frame.value.get().len() > limit {
            break;
        }
        serde_json::to_writer(&mut payload, frame).expect("a frame is JSON");
        // A value may hold raw JSON, in which a line break is only ever a space.
        if frame.value.get().contains('\n') {
            payload[start..].iter_mut().filter(|it| **it == b'\n').for_each(|it| *it = b' ');
        }
        payload.push(b'\n');
        count += 1;
    }
    (payload, count)
}

pub(super) fn lines(payload: &[u8]) -> impl Iterator<Item = &[u8]> {
    payload.split(|byte| *byte == b'\n').filter(|line| !line.is_empty())
}

/// What is no frame is reported.
pub(super) fn read(exchange: &Exchange, line: &[u8]) -> Option<Frame> {
    let complain = |why| exchange.complain(format_args!("refused what is not a frame: {why}"));
    serde_json::from_slice(line).map_err(complain).ok()
}

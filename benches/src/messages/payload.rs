//! What messages carry.

use std::hint::black_box;

pub trait Payload: Send + Sync + Unpin + 'static {
    /// What the names of its rows end with.
    const SUFFIX: &str;

    /// What the number of messages that wait at once is divided by, so that they fit in memory.
    const BULK: u64 = 1;

    fn new(number: u64) -> Self;

    /// A number that shows that the payload arrived.
    fn digest(&self) -> u64;
}

impl Payload for u64 {
    const SUFFIX: &str = "";

    fn new(number: u64) -> Self {
        number
    }

    fn digest(&self) -> u64 {
        *self
    }
}

impl Payload for String {
    const SUFFIX: &str = "/string";

    /// Copies 32 to 63 bytes. Formatting the number would cost as much as sending it.
    fn new(number: u64) -> Self {
        const TEXT: &str = "the parcel for the north depot left at noon and is due by dusk.";
        TEXT[..32 + number as usize % 32].to_owned()
    }

    fn digest(&self) -> u64 {
        black_box(self).len() as u64
    }
}

/// A kibibyte held in the message itself, so that every move of it shows.
pub struct Large([u64; 128]);

impl Payload for Large {
    const SUFFIX: &str = "/large";
    const BULK: u64 = 10;

    fn new(number: u64) -> Self {
        Self([number; 128])
    }

    fn digest(&self) -> u64 {
        let [first, .., last] = black_box(&self.0);
        first + last
    }
}

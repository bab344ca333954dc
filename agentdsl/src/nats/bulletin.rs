//! What each node tells all the others: that it is alive, and what its agents offer.

use serde::{Deserialize, Serialize};

use crate::remote::transport::Listing;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Bulletin {
    pub node: String,
    pub run: String,
    /// Counts up, so that a listener knows when it has missed one.
    pub number: u64,
    /// How long to wait for the next before taking the node for dead. Zero if it is closing.
    pub silence_ms: u64,
    /// The shared services that it works for.
    pub shares: Vec<String>,
    /// Listings that have begun or ceased.
    pub changes: Vec<(Listing, bool)>,
    /// It is the first of a series that repeats all the node's listings.
    pub begins_all: bool,
    /// It is the last of such a series.
    pub ends_all: bool,
}

impl Bulletin {
    pub(super) fn is_farewell(&self) -> bool {
        self.silence_ms == 0
    }
}

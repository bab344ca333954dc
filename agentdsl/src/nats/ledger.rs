//! Which parcels have come before, and which of their frames are not yet done with.

use std::collections::HashMap;
use std::mem::take;

use super::parcel::Label;

/// A sender is forgotten only after this many others have been heard since.
const SENDERS: usize = 65_536;

/// For each parcel that is partly handled, the places of the frames that are not.
pub(super) type Handover = Vec<(Label, Vec<usize>)>;

/// The number of each sender's latest parcel.
#[derive(Default)]
pub(super) struct Seen {
    recent: HashMap<u64, u64>,
    earlier: HashMap<u64, u64>,
}

impl Seen {
    /// False for a copy.
    pub(super) fn admit(&mut self, Label { sender, number }: Label) -> bool {
        let latest = self.recent.get(&sender).or_else(|| self.earlier.get(&sender));
        if latest.is_some_and(|latest| number <= *latest) {
            return false;
        }
        if self.recent.len() == SENDERS {
            self.earlier = take(&mut self.recent);
        }
        self.recent.insert(sender, number);
        true
    }
}

/// `R` is what acknowledges a parcel.
pub(super) struct Ledger<R> {
    seen: Seen,
    open: foldhash::HashMap<Label, Open<R>>,
    inherited: HashMap<Label, Vec<usize>>,
}

struct Open<R> {
    receipt: R,
    is_due: Vec<bool>,
    left: usize,
}

pub(super) enum Arrival<R> {
    /// Whether each frame is to be handled.
    New(Vec<bool>),
    /// Its plans are still at work.
    Open,
    Done(R),
}

impl<R> Ledger<R> {
    pub(super) fn new(inherited: Handover) -> Self {
        let inherited = inherited.into_iter().collect();
        Self { seen: Seen::default(), open: foldhash::HashMap::default(), inherited }
    }

    pub(super) fn enter(&mut self, label: Label, frames: usize, receipt: R) -> Arrival<R> {
        if let Some(open) = self.open.get_mut(&label) {
            open.receipt = receipt;
            return Arrival::Open;
        }
        let is_due = match self.inherited.remove(&label) {
            Some(due) => (0..frames).map(|place| due.binary_search(&place).is_ok()).collect(),
            None => vec![true; frames],
        };
        let left = is_due.iter().filter(|it| **it).count();
        if !self.seen.admit(label) || left == 0 {
            return Arrival::Done(receipt);
        }
        self.open.insert(label, Open { receipt, is_due: is_due.clone(), left });
        Arrival::New(is_due)
    }

    /// Gives the receipt if that was the parcel's last frame.
    pub(super) fn settle(&mut self, label: Label, place: usize) -> Option<R> {
        let open = self.open.get_mut(&label)?;
        open.is_due[place] = false;
        open.left -= 1;
        (open.left == 0).then(|| self.open.remove(&label))?.map(|open| open.receipt)
    }

    pub(super) fn handover(&self) -> Handover {
        let begun = self.open.iter().filter(|(_, open)| open.left < open.is_due.len());
        let due = |open: &Open<R>| (0..open.is_due.len()).filter(|at| open.is_due[*at]).collect();
        begun.map(|(label, open)| (*label, due(open))).chain(self.inherited.clone()).collect()
    }
}

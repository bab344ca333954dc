//! All that a node knows about one remote address.

use std::hash::{BuildHasher, RandomState};
use std::mem::take;
use std::net::SocketAddr;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tokio::time::Instant;

use super::config::Config;
use super::outbox::{Outbox, Outgoing};
use super::seen::Seen;
use super::wire::{Datagrams, NUMBERS_IN_A_RECEIPT, Receipt, Stamp, to_json};
use crate::remote::transport::Ticket;
use crate::sync::lock;

pub(super) struct Link {
    pub address: SocketAddr,
    /// What plans call whoever is there.
    pub name: String,
    config: Config,
    run: u32,
    stamped: AtomicU64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    kind: Kind,
    outbox: Outbox,
    seen: Seen,
    /// The messages that are owed a receipt.
    owed: Vec<Stamp>,
    closed: bool,
}

/// What is at the other end, going by what it has sent.
#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Unheard,
    Python,
    Node,
}

impl Link {
    pub(super) fn new(address: SocketAddr, config: Config) -> Self {
        let run = fastrand::Rng::with_seed(RandomState::new().hash_one(())).u32(..);
        let name = format!("udp://{address}");
        Self { address, name, config, run, stamped: AtomicU64::new(0), state: Mutex::default() }
    }

    pub(super) fn next_stamp(&self) -> Stamp {
        Stamp { run: self.run, number: self.stamped.fetch_add(1, Relaxed) }
    }

    pub(super) fn is_full(&self) -> bool {
        lock(&self.state).outbox.len() >= self.config.queue
    }

    pub(super) fn send(&self, message: Outgoing) {
        let mut state = lock(&self.state);
        if state.closed {
            drop(state);
            return message.ticket.failed("the node has closed");
        }
        state.outbox.push(message);
    }

    /// Whether a message from `source` can be from this address.
    ///
    /// A node stamps what it sends, from the socket that it listens on. Python sends from any port.
    pub(super) fn could_have_sent(&self, source: SocketAddr, stamp: Option<Stamp>) -> bool {
        match stamp {
            Some(_) => source == self.address,
            None => source.ip() == self.address.ip() && lock(&self.state).kind != Kind::Node,
        }
    }

    pub(super) fn expect_no_receipts(&self) {
        let mut state = lock(&self.state);
        if state.kind == Kind::Unheard {
            state.kind = Kind::Python;
            // It may not have been listening when the earlier copies were sent.
            state.outbox.start_over();
        }
    }

    pub(super) fn has_taken(&self, stamp: Stamp) -> bool {
        lock(&self.state).seen.contains(stamp)
    }

    /// Notes that a message, or a copy of it, is with its recipients.
    pub(super) fn acknowledge(&self, stamp: Stamp) {
        let mut state = lock(&self.state);
        state.kind = Kind::Node;
        state.owed.push(stamp);
        if !state.seen.contains(stamp) {
            state.seen.insert(stamp);
        }
    }

    pub(super) fn take_receipt(&self, Receipt(run, numbers): Receipt) {
        if run == self.run {
            let mut state = lock(&self.state);
            state.kind = Kind::Node;
            let tickets =
                Vec::from_iter(numbers.into_iter().filter_map(|it| state.outbox.acknowledge(it)));
            drop(state);
            tickets.into_iter().for_each(Ticket::accepted);
        }
    }

    /// The receipts and messages to send now. Those that have had all their tries are reported.
    pub(super) fn transmit(&self, now: Instant) -> Datagrams {
        let mut datagrams = Datagrams::default();
        let mut state = lock(&self.state);
        let owed = take(&mut state.owed);
        let runs = owed.chunk_by(|a, b| a.run == b.run);
        for stamps in runs.flat_map(|run| run.chunks(NUMBERS_IN_A_RECEIPT)) {
            let numbers = stamps.iter().map(|stamp| stamp.number).collect();
            datagrams.pack(&to_json(&Receipt(stamps[0].run, numbers)));
        }
        let (kind, Config { tries, copies, .. }) = (state.kind, &self.config);
        let most_sends = if kind == Kind::Python { *copies } else { *tries };
        let spent = state.outbox.transmit(now, most_sends, &self.config, &mut datagrams);
        drop(state);

        for ticket in spent {
            match kind {
                Kind::Python => ticket.accepted(),
                Kind::Node => ticket.failed(format!("it was not acknowledged in {tries} tries")),
                Kind::Unheard => ticket.failed(format!(
                    "it was not acknowledged in {tries} tries; if that is a Python adapter which \
                     only listens, use `python_at`"
                )),
            }
        }
        datagrams
    }

    /// When there will be more to transmit, if nothing else happens. `None` if nothing is in flight.
    pub(super) fn next_due(&self) -> Option<Instant> {
        lock(&self.state).outbox.next_due()
    }

    pub(super) fn is_idle(&self) -> bool {
        let state = lock(&self.state);
        state.outbox.len() == 0 && state.owed.is_empty()
    }

    /// Refuses further messages. Those that it has are still sent.
    pub(super) fn close(&self) {
        lock(&self.state).closed = true;
    }

    /// Nothing will be transmitted any more. Each ticket that is left reports its message.
    pub(super) fn abandon(&self) {
        self.close();
        let outbox = take(&mut lock(&self.state).outbox);
        drop(outbox);
    }
}

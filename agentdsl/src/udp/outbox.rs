//! The messages for one address that are waiting or in flight. It reads no clock and does no I/O.

use std::collections::{BTreeMap, VecDeque};

use tokio::time::Instant;

use super::config::Config;
use super::wire::Datagrams;
use crate::remote::transport::Ticket;

/// A window of large messages closes early, at about what a socket's buffer holds.
const WINDOW_BYTES: usize = 128 * 1024;

pub(super) struct Outgoing {
    pub number: u64,
    pub json: Vec<u8>,
    pub ticket: Ticket,
}

struct Flight {
    message: Outgoing,
    sends: u32,
    due: Instant,
}

#[derive(Default)]
pub(super) struct Outbox {
    waiting: VecDeque<Outgoing>,
    in_flight: BTreeMap<u64, Flight>,
    bytes_in_flight: usize,
    /// No flight is due before this.
    next_due: Option<Instant>,
}

impl Outbox {
    pub(super) fn len(&self) -> usize {
        self.waiting.len() + self.in_flight.len()
    }

    pub(super) fn next_due(&self) -> Option<Instant> {
        self.next_due.filter(|_| !self.in_flight.is_empty())
    }

    pub(super) fn push(&mut self, message: Outgoing) {
        self.waiting.push_back(message);
    }

    pub(super) fn acknowledge(&mut self, number: u64) -> Option<Ticket> {
        let Flight { message, .. } = self.in_flight.remove(&number)?;
        self.bytes_in_flight -= message.json.len();
        Some(message.ticket)
    }

    /// Counts each message in flight as not having been sent yet.
    pub(super) fn start_over(&mut self) {
        self.in_flight.values_mut().for_each(|flight| flight.sends = 0);
    }

    /// Packs what is due, and returns the messages that have had `most_sends` and their last pause.
    pub(super) fn transmit(
        &mut self,
        now: Instant,
        most_sends: u32,
        config: &Config,
        datagrams: &mut Datagrams,
    ) -> Vec<Ticket> {
        let mut send = |flight: &mut Flight| {
            datagrams.pack(&flight.message.json);
            flight.due = now + config.pause(flight.sends);
            flight.sends += 1;
        };
        let mut spent = Vec::new();
        if self.next_due.is_some_and(|due| due <= now) {
            let is_spent = |_: &u64, it: &mut Flight| it.due <= now && it.sends >= most_sends;
            for (_, Flight { message, .. }) in self.in_flight.extract_if(.., is_spent) {
                self.bytes_in_flight -= message.json.len();
                spent.push(message.ticket);
            }
            self.in_flight.values_mut().filter(|flight| flight.due <= now).for_each(&mut send);
            self.next_due = self.in_flight.values().map(|flight| flight.due).min();
        }
        while self.in_flight.len() < config.window
            && self.bytes_in_flight < WINDOW_BYTES
            && let Some(message) = self.waiting.pop_front()
        {
            let mut flight = Flight { message, sends: 0, due: now };
            send(&mut flight);
            self.bytes_in_flight += flight.message.json.len();
            self.next_due = Some(self.next_due.map_or(flight.due, |due| due.min(flight.due)));
            self.in_flight.insert(flight.message.number, flight);
        }
        spent
    }
}

//! The stanzas that the server has yet to acknowledge.

use std::collections::VecDeque;
use std::collections::vec_deque::Drain;

use tokio::sync::oneshot;
use tokio_xmpp::jid::BareJid;
use tokio_xmpp::parsers::iq::Iq;
use tokio_xmpp::parsers::presence::Presence;

use crate::remote::transport::Ticket;
use crate::xmpp::stanza::{Dialect, Mail};

/// The most stanzas that are written and unacknowledged, and so in doubt if the session is lost.
pub(super) const WINDOW: usize = 256;

#[allow(clippy::large_enum_variant, reason = "nearly all are of the large one")]
pub(in crate::xmpp) enum Outgoing {
    /// Its ticket is gone once it has bounced.
    Mail {
        mail: Mail,
        dialect: Dialect,
        ticket: Option<Ticket>,
    },
    /// With whoever waits for the server to take it.
    Presence(Box<Presence>, Option<oneshot::Sender<()>>),
    Iq(Box<Iq>),
}

impl Outgoing {
    pub(in crate::xmpp) fn fail(self, why: &str) {
        if let Self::Mail { ticket: Some(ticket), .. } = self {
            ticket.failed(why);
        }
    }
}

#[derive(Default)]
pub(super) struct Ledger {
    /// Oldest first.
    stanzas: VecDeque<Outgoing>,
    /// How many of them have been written.
    written: usize,
    /// How many the server has acknowledged in this session, modulo 2^32.
    acknowledged: u32,
}

impl Ledger {
    pub(super) fn push(&mut self, stanza: Outgoing) {
        self.stanzas.push_back(stanza);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.stanzas.is_empty()
    }

    pub(super) fn in_flight(&self) -> usize {
        self.written
    }

    pub(super) fn has_unwritten(&self) -> bool {
        self.written < self.stanzas.len()
    }

    pub(super) fn next_to_write(&mut self) -> Option<&Outgoing> {
        self.stanzas.get(self.written).inspect(|_| self.written += 1)
    }

    /// What the server's count will be when it has all that has been written.
    pub(super) fn count_written(&self) -> u32 {
        self.acknowledged.wrapping_add(self.written as u32)
    }

    /// Gives up the stanzas that the server's count covers. `None` if it cannot be right.
    pub(super) fn acknowledge(&mut self, count: u32) -> Option<Drain<'_, Outgoing>> {
        let newly = count.wrapping_sub(self.acknowledged) as usize;
        self.written = self.written.checked_sub(newly)?;
        self.acknowledged = count;
        Some(self.stanzas.drain(..newly))
    }

    /// The ticket of an unacknowledged stanza that has come back.
    pub(super) fn take_ticket(&mut self, id: &str, to: &BareJid) -> Option<Ticket> {
        self.stanzas.iter_mut().take(self.written).find_map(|stanza| match stanza {
            Outgoing::Mail { mail, ticket, .. } if mail.id == id && mail.to.to_bare() == *to => {
                ticket.take()
            }
            _ => None,
        })
    }

    /// After a resumption: what the server does not have is to be written again.
    pub(super) fn rewind(&mut self) {
        self.written = 0;
    }

    /// The session is lost. Mail that is in doubt fails, since sending it again might double it.
    pub(super) fn abandon_written(&mut self, why: &str) {
        let unwritten = self.stanzas.split_off(self.written);
        for stanza in std::mem::take(self).stanzas {
            match stanza {
                Outgoing::Presence(..) => self.push(stanza),
                _ => stanza.fail(why),
            }
        }
        self.stanzas.extend(unwritten);
    }

    /// Puts the first stanzas of a new session before those that are waiting.
    pub(super) fn begin_with(&mut self, first: [Outgoing; 2]) {
        first.into_iter().rev().for_each(|stanza| self.stanzas.push_front(stanza));
    }

    pub(super) fn abandon_all(&mut self, why: &str) {
        std::mem::take(self).stanzas.into_iter().for_each(|stanza| stanza.fail(why));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_count_wraps_and_never_passes_what_was_written() {
        let mut ledger = Ledger { acknowledged: u32::MAX - 1, ..Ledger::default() };
        (0..5).for_each(|_| ledger.push(Outgoing::Presence(Presence::available().into(), None)));
        (0..4).for_each(|_| assert!(ledger.next_to_write().is_some()));
        assert_eq!(ledger.count_written(), 2);
        assert!(ledger.acknowledge(3).is_none());
        assert_eq!(ledger.acknowledge(1).map(Iterator::count), Some(3));
        assert!(ledger.acknowledge(0).is_none());
        assert_eq!(ledger.in_flight(), 1);
    }
}

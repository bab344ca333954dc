//! An account's contacts, as the server last described them, and which of them are online.

use std::collections::BTreeMap;

use tokio_xmpp::jid::{BareJid, Jid};
use tokio_xmpp::minidom::Element;
use tokio_xmpp::parsers::{ns, presence};

use super::xml::child_text;
use super::{Show, Status};

/// More than any person or agent has, so that a contact cannot fill our memory.
const MOST_RESOURCES: usize = 32;

/// An entry of an account's roster.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contact {
    /// Its JID, without a resource.
    pub jid: String,
    /// Whether we may see its presence.
    pub is_seen: bool,
    /// Whether it may see ours.
    pub sees_us: bool,
    /// Its status, if it is online and seen.
    pub status: Option<Status>,
}

#[derive(Default)]
pub(super) struct Roster(BTreeMap<BareJid, Entry>);

#[derive(Default)]
struct Entry {
    subscription: String,
    resources: BTreeMap<String, Status>,
}

impl Entry {
    fn status(&self) -> Option<Status> {
        self.resources.values().max_by_key(|status| status.priority).cloned()
    }
}

/// A contact whose status has changed, and what it is now.
pub(super) type Change = (BareJid, Option<Status>);

impl Roster {
    pub(super) fn contacts(&self) -> Vec<Contact> {
        let contacts = self.0.iter().map(|(jid, entry)| Contact {
            jid: jid.to_string(),
            is_seen: matches!(entry.subscription.as_str(), "to" | "both"),
            sees_us: matches!(entry.subscription.as_str(), "from" | "both"),
            status: entry.status(),
        });
        contacts.collect()
    }

    /// Takes the items of a roster query.
    pub(super) fn update(&mut self, query: &Element) -> Vec<Change> {
        let mut changes = Vec::new();
        for item in query.children() {
            let Some(Ok(jid)) = item.attr("jid").map(BareJid::new) else { continue };
            match item.attr("subscription").unwrap_or_default() {
                "remove" => changes.extend(self.0.remove_entry(&jid).and_then(departure)),
                state => state.clone_into(&mut self.0.entry(jid).or_default().subscription),
            }
        }
        changes
    }

    pub(super) fn clear(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.0).into_iter().filter_map(departure).collect()
    }

    /// Takes one resource's presence. A stranger's is ignored.
    pub(super) fn see(&mut self, from: &Jid, status: Option<Status>) -> Option<Change> {
        let jid = from.to_bare();
        let entry = self.0.get_mut(&jid)?;
        let before = entry.status();
        let resource = from.resource().map_or("", |it| it.as_str());
        entry.resources.remove(resource);
        match status {
            Some(status) if entry.resources.len() < MOST_RESOURCES => {
                entry.resources.insert(resource.to_owned(), status);
            }
            None if from.is_bare() => entry.resources.clear(),
            _ => {}
        }
        let after = entry.status();
        (after != before).then_some((jid, after))
    }
}

fn departure((jid, entry): (BareJid, Entry)) -> Option<Change> {
    (!entry.resources.is_empty()).then_some((jid, None))
}

impl Status {
    pub(super) fn read(stanza: &Element) -> Self {
        let text = |name| child_text(stanza, name, ns::JABBER_CLIENT);
        let show = match text("show").trim() {
            "chat" => Show::Chat,
            "away" => Show::Away,
            "xa" => Show::ExtendedAway,
            "dnd" => Show::DoNotDisturb,
            _ => Show::Online,
        };
        Self { show, text: text("status"), priority: text("priority").trim().parse().unwrap_or(0) }
    }

    pub(super) fn stanza(&self) -> presence::Presence {
        let mut stanza = presence::Presence::available().with_priority(self.priority);
        stanza.show = match self.show {
            Show::Online => None,
            Show::Chat => Some(presence::Show::Chat),
            Show::Away => Some(presence::Show::Away),
            Show::ExtendedAway => Some(presence::Show::Xa),
            Show::DoNotDisturb => Some(presence::Show::Dnd),
        };
        if !self.text.is_empty() {
            stanza.set_status("", self.text.as_str());
        }
        stanza
    }
}

//! One agent's login, as its owner sees it.

use std::fmt::{self, Display};
use std::sync::{Arc, Mutex};

use tokio::sync::{mpsc, watch};
use tokio_xmpp::jid::BareJid;
use tokio_xmpp::parsers::presence::{Presence, Type};
use xso::AsXml;

use super::lines::account;
use super::pump::Outgoing;
use super::roster::Roster;
use super::xml::check_text;
use super::{Contact, Status};
use crate::sync::lock;
use crate::{Failure, FailureKind, Peer};

/// An agent's presence and contacts. Give the agent a clone to use them in its plans.
///
/// The agent stays logged in until it ends, whether or not a `Session` is kept. No method waits for
/// the server: what comes of one arrives as a [`Subscription`](super::Subscription) or a
/// [`Presence`](super::Presence). A contact is given as its JID or its [`Peer`].
#[derive(Clone)]
pub struct Session(pub(super) Arc<Line>);

/// What a session shares with its pump.
pub(super) struct Line {
    pub jid: BareJid,
    pub agent: Peer,
    pub stanza_size: usize,
    /// It is closed when the session is over.
    pub outbox: mpsc::UnboundedSender<Outgoing>,
    pub leave: watch::Sender<bool>,
    pub status: Mutex<Status>,
    pub roster: Mutex<Roster>,
}

impl Line {
    pub(super) fn check_size(&self, stanza: &impl AsXml) -> Result<(), String> {
        let (size, limit) =
            (xso::to_vec(stanza).map_err(|why| why.to_string())?.len(), self.stanza_size);
        if size > limit {
            return Err(format!(
                "its stanza is {size} bytes, and the limit is {limit}: send less, or raise both \
                 the server's limit and `Config::stanza_size`"
            ));
        }
        Ok(())
    }
}

impl Session {
    /// The account's JID, without a resource.
    #[must_use]
    pub fn jid(&self) -> &str {
        self.0.jid.as_str()
    }

    /// The account's roster, in order of JID.
    #[must_use]
    pub fn contacts(&self) -> Vec<Contact> {
        lock(&self.0.roster).contacts()
    }

    /// Changes what subscribers see, now and after any reconnection.
    ///
    /// # Errors
    /// If XML cannot carry the text, it is too long, or the agent has logged out.
    pub fn set_status(&self, status: Status) -> Result<(), Failure> {
        let mut current = lock(&self.0.status);
        self.send(check_text("the status", &status.text).map(|()| status.stanza()))?;
        *current = status;
        Ok(())
    }

    /// Asks to see a contact's presence.
    ///
    /// # Errors
    /// If that is no JID, or the agent has logged out.
    pub fn subscribe(&self, contact: impl Display) -> Result<(), Failure> {
        self.address(&contact, Type::Subscribe)
    }

    /// Stops seeing a contact's presence.
    ///
    /// # Errors
    /// Likewise.
    pub fn unsubscribe(&self, contact: impl Display) -> Result<(), Failure> {
        self.address(&contact, Type::Unsubscribe)
    }

    /// Lets a contact that has asked see this account's presence.
    ///
    /// # Errors
    /// Likewise.
    pub fn approve(&self, contact: impl Display) -> Result<(), Failure> {
        self.address(&contact, Type::Subscribed)
    }

    /// Refuses a contact's request, or withdraws an approval.
    ///
    /// # Errors
    /// Likewise.
    pub fn deny(&self, contact: impl Display) -> Result<(), Failure> {
        self.address(&contact, Type::Unsubscribed)
    }

    /// Sends what is left, and ends the session. The agent runs on, and may log in again.
    pub async fn log_out(&self) {
        self.0.leave.send_replace(true);
        self.0.outbox.closed().await;
    }

    fn address(&self, contact: &dyn Display, kind: Type) -> Result<(), Failure> {
        let to = account(&contact.to_string())
            .map_err(|why| format!("`{contact}` is no contact: {why}"));
        self.send(to.map(|to| Presence::new(kind).with_to(to)))
    }

    fn send(&self, stanza: Result<Presence, String>) -> Result<(), Failure> {
        let sent = stanza.and_then(|stanza| {
            self.0.check_size(&stanza)?;
            let queued = self.0.outbox.send(Outgoing::Presence(stanza.into(), None));
            queued.map_err(|_| "it has logged out".to_owned())
        });
        let failure = |why| format!("the presence of `{}` was not sent: {why}", self.jid());
        sent.map_err(|why| Failure::new(FailureKind::Undelivered, failure(why)))
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Session").field(&self.jid()).finish()
    }
}

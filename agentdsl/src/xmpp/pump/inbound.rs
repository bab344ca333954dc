//! What each stanza from the server means for the agent.

use std::future::poll_fn;
use std::hash::BuildHasher;
use std::task::{Context, Poll, ready};

use tokio_xmpp::jid::{BareJid, Jid};
use tokio_xmpp::minidom::Element;
use tokio_xmpp::parsers::iq::{IqHeader, IqPayload};
use tokio_xmpp::parsers::ns;
use tokio_xmpp::parsers::presence;
use tokio_xmpp::parsers::stanza_error::{DefinedCondition, ErrorType, StanzaError};

use super::{Outgoing, Pump};
use crate::remote::transport::{Frame, Verb};
use crate::sync::lock;
use crate::xmpp::login::Receipts;
use crate::xmpp::roster::{Change, Roster};
use crate::xmpp::stanza::{self, Dialect, request_in};
use crate::xmpp::xml::{Condition, Received};
use crate::xmpp::{Presence, Status, Subscription};
use crate::{FailureKind, Peer};

/// More messages than are ever taken and not yet acknowledged.
const REMEMBERED: usize = 1024;

impl Pump {
    pub(super) fn take_stanza(&mut self, Received { element, excess }: &Received) {
        let kind = element.attr("type").unwrap_or_default();
        if !self.is_leaving {
            self.taken = self.taken.wrapping_add(1);
        } else if kind != "error" && matches!(self.receipts, Some(Receipts::Counted(_))) {
            // The server keeps what is not counted for the next login, or returns it.
            return;
        }
        let from = element.attr("from").unwrap_or(self.line.jid.as_str());
        let outcome = match (Jid::new(from), excess, element.name()) {
            (Err(why), ..) => Err(format!("that is no JID: {why}")),
            (_, Some(excess), _) => Err(excess.to_string()),
            (Ok(from), _, "message") if kind != "error" => self.take_message(element, &from),
            (Ok(from), _, name) => {
                match name {
                    "message" => self.take_bounce(element, &from),
                    "presence" => self.take_presence(element, kind, &from),
                    _ => self.take_iq(element, kind, from),
                }
                Ok(())
            }
        };
        if let Err(why) = outcome {
            let from = element.attr("from").unwrap_or("the server");
            self.complain(format_args!("refused a stanza from `{from}`: {why}"));
        }
    }

    fn take_message(&mut self, element: &Element, from: &Jid) -> Result<(), String> {
        if !self.is_repeat(element, from) {
            self.arrivals.extend(stanza::read(element, from, &self.line.jid)?);
        }
        Ok(())
    }

    /// When a session is lost, the server stores what we had taken but not yet acknowledged, and
    /// sends it to the next one as delayed mail.
    fn is_repeat(&mut self, element: &Element, from: &Jid) -> bool {
        let Some(id) = element.attr("id") else { return false };
        let hash = foldhash::quality::FixedState::default().hash_one((from.as_str(), id));
        self.recent.truncate(REMEMBERED - 1);
        self.recent.push_front(hash);
        element.has_child("delay", ns::DELAY) && self.earlier.contains(&hash)
    }

    fn take_bounce(&mut self, element: &Element, from: &Jid) {
        let (id, from) = (element.attr("id").unwrap_or_default(), from.to_bare());
        let condition = Condition::of(element);
        match self.ledger.take_ticket(id, &from) {
            Some(ticket) => ticket.failed(format_args!("the server returned it ({condition})")),
            None => {
                let why = format!("mail for `{from}` was returned ({condition})");
                let failure =
                    Frame::failure(self.line.jid.to_string(), FailureKind::Undelivered, &why);
                self.arrivals.push_back(Frame {
                    from: Some(from.to_string()),
                    id: request_in(id),
                    ..failure
                });
            }
        }
    }

    fn take_presence(&mut self, element: &Element, kind: &str, from: &Jid) {
        let account = from.to_bare();
        let event = match kind {
            "" => return self.edit_roster(|roster| roster.see(from, Some(Status::read(element)))),
            "unavailable" => return self.edit_roster(|roster| roster.see(from, None)),
            "error" => {
                let condition = Condition::of(element);
                // That one comes from a session that ended, and the next is sent the same anew.
                if condition.name == "recipient-unavailable" {
                    return;
                }
                return self.complain(format_args!(
                    "could not exchange presence with `{account}` ({condition})"
                ));
            }
            "subscribe" => |who| Subscription::Requested { who },
            "subscribed" => |who| Subscription::Approved { who },
            "unsubscribe" => |who| Subscription::Cancelled { who },
            "unsubscribed" => |who| Subscription::Denied { who },
            _ => return,
        };
        let is_heard = self.peer(&account).is_some_and(|who| self.tell(event(who)));
        if kind == "subscribe" && self.login.account.approve_all {
            let approval = presence::Presence::subscribed().with_to(account);
            self.ledger.push(Outgoing::Presence(approval.into(), None));
        } else if kind == "subscribe" && !is_heard {
            self.complain(format_args!(
                "left `{account}` waiting to see its presence: accept `xmpp::Subscription`, or use \
                 `Account::approve_all`"
            ));
        }
    }

    fn take_iq(&mut self, element: &Element, kind: &str, from: Jid) {
        // Only our own account speaks for our roster.
        let roster = element
            .get_child("query", ns::ROSTER)
            .filter(|_| from == self.line.jid && kind != "get");
        if let Some(query) = roster {
            self.edit_roster(|roster| roster.update(query));
        }
        let (Some(id), "get" | "set") = (element.attr("id"), kind) else { return };
        let answer = if roster.is_some() || element.has_child("ping", ns::PING) {
            IqPayload::Result(None)
        } else {
            let condition = DefinedCondition::ServiceUnavailable;
            IqPayload::Error(StanzaError::new(ErrorType::Cancel, condition, "en", "not supported"))
        };
        let header = IqHeader { from: None, to: Some(from), id: id.to_owned() };
        self.ledger.push(Outgoing::Iq(header.assemble(answer).into()));
    }

    /// Settles the stanzas that the server's count covers. False if it cannot be right.
    pub(super) fn acknowledge(&mut self, count: u32) -> bool {
        let Some(stanzas) = self.ledger.acknowledge(count) else { return false };
        for stanza in stanzas {
            match stanza {
                Outgoing::Mail { mail, dialect, ticket: Some(ticket) } => {
                    ticket.accepted();
                    // spade-bdi never says how a goal went, so this is all that there is to wait for.
                    if let (Dialect::SpadeBdi, id @ Some(_)) = (dialect, request_in(&mail.id)) {
                        let reply =
                            Frame::new(Verb::Reply, self.line.jid.to_string(), "", Box::default());
                        self.arrivals.push_back(Frame {
                            from: Some(mail.to.to_string()),
                            id,
                            ..reply
                        });
                    }
                }
                // Nobody listens if the login was given up on.
                Outgoing::Presence(_, Some(announced)) => announced.send(()).unwrap_or(()),
                _ => {}
            }
        }
        true
    }

    /// Pending while the agent's backlog is full, which holds the server back.
    pub(super) fn poll_deliveries(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        loop {
            if let Some(delivery) = &mut self.delivery {
                ready!(delivery.as_mut().poll(cx));
                self.delivery = None;
            }
            let Some(frame) = self.arrivals.pop_front() else { return Poll::Ready(()) };
            let (exchange, agent) = (self.exchange.clone(), self.line.agent.clone());
            self.delivery =
                Some(Box::pin(async move { exchange.receive(frame, Some(agent), None).await }));
        }
    }

    pub(super) async fn finish_deliveries(&mut self) {
        poll_fn(|cx| self.poll_deliveries(cx)).await;
    }

    pub(super) fn edit_roster<C: IntoIterator<Item = Change>>(
        &self,
        edit: impl FnOnce(&mut Roster) -> C,
    ) {
        let changes = edit(&mut lock(&self.line.roster));
        for (account, status) in changes {
            let Some(who) = self.peer(&account) else { continue };
            self.tell(match status {
                Some(status) => Presence::Available { who, status },
                None => Presence::Unavailable { who },
            });
        }
    }

    /// The same peer as `from who` binds for the account's mail.
    fn peer(&self, account: &BareJid) -> Option<Peer> {
        self.exchange.stranger_at(account.as_str(), None).ok()
    }

    /// False if the agent does not accept such events.
    pub(super) fn tell<E: Send + 'static>(&self, event: E) -> bool {
        let Ok(agent) = self.line.agent.recipient() else { return false };
        if let Err(refused) = agent.send(event)
            && refused.is_full()
        {
            self.complain(format_args!("missed an event: {refused}"));
        }
        true
    }
}

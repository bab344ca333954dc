//! Who is logged in as whom, and so by which connection a frame leaves.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use tokio_xmpp::jid::{BareJid, Jid};

use super::pump::Outgoing;
use super::session::Line;
use super::stanza::{Dialect, Mail};
use crate::Peer;
use crate::remote::transport::{Exchange, Frame, Link, Ticket, Transport, Verb};
use crate::sync::lock;

#[derive(Clone, Default)]
pub(super) struct Lines(Arc<Mutex<Table>>);

#[derive(Default)]
struct Table {
    by_agent: HashMap<Peer, Arc<Line>>,
    by_jid: HashMap<BareJid, Peer>,
    spade_bdi: HashSet<BareJid>,
}

impl Lines {
    pub(super) fn add(&self, line: &Arc<Line>) -> Result<(), String> {
        let mut table = lock(&self.0);
        if let Some(other) = table.by_agent.get(&line.agent) {
            return Err(format!("`{}` is logged in already, as `{}`", line.agent, other.jid));
        }
        if let Some(other) = table.by_jid.get(&line.jid) {
            return Err(format!("`{other}` is using it, and each agent needs its own"));
        }
        table.by_agent.insert(line.agent.clone(), line.clone());
        table.by_jid.insert(line.jid.clone(), line.agent.clone());
        Ok(())
    }

    pub(super) fn remove(&self, line: &Line) {
        let mut table = lock(&self.0);
        table.by_agent.remove(&line.agent);
        table.by_jid.remove(&line.jid);
    }

    pub(super) fn all(&self) -> Vec<Arc<Line>> {
        lock(&self.0).by_agent.values().cloned().collect()
    }

    pub(super) fn expect_spade_bdi(&self, account: BareJid) {
        lock(&self.0).spade_bdi.insert(account);
    }
}

/// An agent's address is its account, whichever resource it has today.
pub(super) fn account(address: &str) -> Result<BareJid, String> {
    match Jid::new(address) {
        Ok(jid) if jid.node().is_some() => Ok(jid.into_bare()),
        Ok(_) => Err("a JID is written `name@domain`".to_owned()),
        Err(why) => Err(format!("a JID is written `name@domain`, but here {why}")),
    }
}

impl Transport for Lines {
    fn address_of(&self, _: &Exchange, local: &Peer) -> Option<String> {
        lock(&self.0).by_agent.get(local).map(|line| line.jid.to_string())
    }

    fn agent_at(&self, _: &Exchange, address: &str) -> Option<Peer> {
        let account = account(address).ok()?;
        lock(&self.0).by_jid.get(&account).filter(|agent| agent.0.is_some()).cloned()
    }

    fn link(&self, _: &Exchange, address: &str) -> Result<Arc<dyn Link>, String> {
        Ok(Arc::new(Way { lines: self.clone(), to: account(address)? }))
    }
}

/// To one account, from whichever agent sends.
struct Way {
    lines: Lines,
    to: BareJid,
}

impl Way {
    fn prepare(&self, frame: &Frame, sender: &Peer) -> Result<(Arc<Line>, Mail, Dialect), String> {
        let table = lock(&self.lines.0);
        let line = table.by_agent.get(sender).cloned().ok_or_else(|| match sender.0 {
            Some(_) => format!("`{sender}` is not logged in: pass it to `log_in` first"),
            None => "ordinary code is not logged in: call `log_in_outside` first".to_owned(),
        })?;
        let dialect =
            if table.spade_bdi.contains(&self.to) { Dialect::SpadeBdi } else { Dialect::Frames };
        drop(table);
        Ok((line, Mail::new(frame, &self.to, dialect)?, dialect))
    }
}

impl Link for Way {
    fn address(&self) -> &str {
        self.to.as_str()
    }

    fn check(&self, frame: &Frame, sender: &Peer) -> Result<(), String> {
        let (line, mail, _) = self.prepare(frame, sender)?;
        // Or else an agent that keeps sending would never finish logging out.
        if *line.leave.borrow() && !matches!(frame.verb, Verb::Reply | Verb::Fail) {
            return Err(format!("`{sender}` is logging out"));
        }
        line.check_size(&mail)
    }

    fn send(&self, frame: Frame, ticket: Ticket) {
        match self.prepare(&frame, ticket.sender()) {
            Ok((line, mail, dialect)) => {
                if let Err(unsent) =
                    line.outbox.send(Outgoing::Mail { mail, dialect, ticket: Some(ticket) })
                {
                    unsent.0.fail("its sender has logged out");
                }
            }
            Err(why) => ticket.failed(why),
        }
    }
}

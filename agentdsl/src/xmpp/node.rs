//! A system's place on XMPP.

use std::ops::Deref;
use std::sync::Arc;

use futures_util::future::join_all;

use super::lines::{Lines, account};
use super::login::{Dialer, Login};
use super::pump::Pump;
use super::{Account, Config, LoginError, Session};
use crate::remote::transport::Exchange;
use crate::remote::{AddressError, Network, Reachable};
use crate::show::opaque_debug;
use crate::{Addr, Peer, System};

/// Logs a [`System`]'s agents in, and gives addresses for the agents of other processes.
///
/// It dereferences to a [`Network`], on which an address is a JID. Clones share their sessions,
/// which last until their agents end or until [`close`](Node::close).
#[derive(Clone)]
pub struct Node {
    network: Network,
    exchange: Arc<Exchange>,
    lines: Lines,
    dialer: Arc<Dialer>,
}

impl Node {
    /// A node that trusts the system's certificates, and finds each server at its JID's domain.
    ///
    /// # Panics
    /// Outside a Tokio runtime.
    #[must_use]
    pub fn new(system: &System) -> Self {
        Self::with_config(system, Config::default())
    }

    /// Like [`new`](Node::new), with other settings.
    ///
    /// # Panics
    /// Likewise.
    #[must_use]
    pub fn with_config(system: &System, config: Config) -> Self {
        let lines = Lines::default();
        let exchange = Exchange::new(system, "xmpp", config.limits(), lines.clone());
        Self { network: exchange.network(), exchange, lines, dialer: Arc::new(Dialer::new(config)) }
    }

    /// Gives an agent a connection of its own, and announces that it is online. This also does what
    /// [`know`](Network::know) does.
    ///
    /// An agent whose `start` plan sends should be logged in while it is only reserved.
    ///
    /// # Errors
    /// At the first step that fails. Nothing is tried twice.
    pub async fn log_in<A: Reachable>(
        &self,
        agent: &Addr<A>,
        account: Account,
    ) -> Result<Session, LoginError> {
        self.know::<A>();
        self.start(agent.peer(), account).await
    }

    /// Gives an account to ordinary code, such as `main`, so that it too can send and ask.
    ///
    /// # Errors
    /// Likewise.
    pub async fn log_in_outside(&self, account: Account) -> Result<Session, LoginError> {
        self.start(Peer(None), account).await
    }

    async fn start(&self, agent: Peer, account: Account) -> Result<Session, LoginError> {
        let login = Login::new(self.dialer.clone(), account)?;
        Pump::start(self.exchange.clone(), self.lines.clone(), agent, login).await.map(Session)
    }

    /// Like [`addr`](Network::addr), for a spade-bdi agent. `A` declares the beliefs and goals that
    /// it has plans for, and from now on they are sent to it as AgentSpeak.
    ///
    /// # Errors
    /// If that is no JID.
    pub fn spade_bdi<A: Reachable>(&self, jid: &str) -> Result<Addr<A>, AddressError> {
        let addr = self.addr(jid)?;
        account(jid).into_iter().for_each(|account| self.lines.expect_spade_bdi(account));
        Ok(addr)
    }

    /// Refuses further mail from local agents, waits until the server has acknowledged the earlier
    /// mail or it has been reported as lost, and logs everyone out.
    pub async fn close(&self) {
        self.exchange.close();
        let sessions = self.lines.all().into_iter().map(Session);
        join_all(sessions.map(|session| async move { session.log_out().await })).await;
        self.exchange.end();
    }
}

impl Deref for Node {
    type Target = Network;

    fn deref(&self) -> &Network {
        &self.network
    }
}

opaque_debug!(Node);

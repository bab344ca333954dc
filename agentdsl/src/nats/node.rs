//! One process on the network, as users see it.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use tokio::sync::Mutex;

use super::address::{check_service, check_word};
use super::config::Config;
use super::error::Error;
use super::service::{NEEDS_JETSTREAM, Share};
use super::shift::Shift;
use super::station::Station;
use crate::remote::{Network, Reachable};
use crate::{Addr, System};

/// One connection to NATS, through which all of a [`System`]'s agents reach those of other nodes.
///
/// Make it, set the agents up, and only then [`connect`](Node::connect), since mail may be waiting.
/// It dereferences to a [`Network`], which gives addresses. Clones share the connection, which
/// lasts until [`close`](Node::close). What goes wrong on it is a [`Report`](crate::Report).
#[derive(Clone)]
pub struct Node {
    station: Arc<Station>,
    network: Network,
    is_connected: Arc<Mutex<bool>>,
}

impl Node {
    /// A node that is not yet connected. What its agents send waits until it is.
    ///
    /// # Errors
    /// Unless the name is 1 to 64 ASCII letters, digits, `-` and `_`.
    ///
    /// # Panics
    /// Outside a Tokio runtime.
    pub fn new(system: &System, name: &str) -> Result<Self, Error> {
        Self::with_config(system, name, Config::default())
    }

    /// Like [`new`](Node::new), with credentials or other limits.
    ///
    /// # Errors
    /// Likewise, and for the namespace.
    pub fn with_config(system: &System, name: &str, config: Config) -> Result<Self, Error> {
        check_word("a node's name", name).map_err(Error::Setting)?;
        check_word("a namespace", &config.namespace).map_err(Error::Setting)?;
        let station = Arc::new(Station::new(system, name.to_owned(), config));
        Ok(Self { network: station.exchange.network(), station, is_connected: Arc::default() })
    }

    /// The part of its agents' addresses before the `/`.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.station.line.node
    }

    /// Connects to one of these servers, given as URLs with commas between them, and starts to
    /// send and take mail. From then on the node reconnects by itself.
    ///
    /// # Errors
    /// The step that failed. Nothing has been sent or taken, and it can be tried again.
    pub async fn connect(&self, urls: &str) -> Result<(), Error> {
        let mut is_connected = self.is_connected.lock().await;
        self.check_open()?;
        if *is_connected {
            return Err(Error::Setting("the node is already connected".to_owned()));
        }
        Shift::begin(&self.station, urls).await?;
        *is_connected = true;
        Ok(())
    }

    /// Has a local agent take its share of what is sent to `*/service`, until it ends. Each message
    /// goes to one of the agents that share the service, on any node, when that one has room.
    ///
    /// # Errors
    /// If the name is empty or over 64 bytes, the agent is remote, or the node has no JetStream.
    pub fn share<A: Reachable>(&self, service: &str, agent: &Addr<A>) -> Result<(), Error> {
        let (line, agent) = (&self.station.line, agent.peer());
        self.check_open()?;
        check_service(service).map_err(Error::Setting)?;
        if !line.config.has_jetstream {
            return Err(Error::Setting(NEEDS_JETSTREAM.to_owned()));
        }
        if agent.abroad().is_some() {
            return Err(Error::Setting(format!("`{agent}` can be shared only by its own node")));
        }
        self.know::<A>();
        line.runtime.spawn(Share::new(self.station.clone(), service.to_owned(), agent).run());
        Ok(())
    }

    /// Stops taking mail and refuses more from local agents, waits for what is under way, and
    /// disconnects. Shut the system down first, so that its `stop` plans can still send.
    pub async fn close(&self) {
        let is_connected = self.is_connected.lock().await;
        if *is_connected {
            self.station.begin_closing();
        } else {
            self.station.end(Error::Closed);
        }
        drop(is_connected);
        self.ended().await;
    }

    /// Waits until the node has ended, and says why: it was closed, or another process took its
    /// name while it was cut off.
    pub async fn ended(&self) -> Error {
        self.station.line.ended().await
    }

    fn check_open(&self) -> Result<(), Error> {
        self.station.line.ending().map_or(Ok(()), Err)
    }
}

impl Deref for Node {
    type Target = Network;

    fn deref(&self) -> &Network {
        &self.network
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Node").field(&self.name()).finish()
    }
}

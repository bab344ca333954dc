//! A bound socket, and the remote addresses that it serves.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::{fmt, io};

use tokio::net::{ToSocketAddrs, UdpSocket};
use tokio::sync::{Notify, watch};

use super::config::Config;
use super::link::Link;
use super::pump::Pump;
use super::transport::{Udp, Way};
use crate::System;
use crate::remote::Remote;
use crate::remote::transport::{Exchange, Limits};
use crate::sync::lock;

/// The limits that matter are each link's own.
const UNLIMITED: Limits =
    Limits { queue: usize::MAX, queue_bytes: usize::MAX, message_size: usize::MAX };

/// One UDP socket, through which a [`System`]'s agents play roles with other processes.
///
/// Clones share the socket. It stays open while a clone or a space uses it, or until
/// [`close`](Node::close). What goes wrong on it is a [`Report`](crate::Report) of the system.
#[derive(Clone)]
pub struct Node(Arc<Owner>);

struct Owner {
    station: Arc<Station>,
    address: SocketAddr,
    /// Its sender is dropped with the socket.
    running: watch::Receiver<()>,
}

impl Node {
    /// Listens at an address.
    ///
    /// # Errors
    /// If the address cannot be bound.
    ///
    /// # Panics
    /// Outside a Tokio runtime, or in one whose I/O is not enabled.
    pub async fn bind(system: &System, address: impl ToSocketAddrs) -> io::Result<Self> {
        Self::bind_with(system, address, Config::default()).await
    }

    /// Like [`bind`](Node::bind), with other limits.
    ///
    /// # Errors
    /// Likewise.
    pub async fn bind_with(
        system: &System,
        address: impl ToSocketAddrs,
        config: Config,
    ) -> io::Result<Self> {
        let socket = UdpSocket::bind(address).await?;
        let address = socket.local_addr()?;
        let station = Arc::new(Station {
            exchange: Exchange::new(system, &format!("udp://{address}"), UNLIMITED, Udp),
            stir: Notify::new(),
            config,
            closing: AtomicBool::new(false),
            links: Mutex::default(),
        });
        let (alive, running) = watch::channel(());
        tokio::spawn(Pump::new(socket, station.clone(), alive).run());
        Ok(Self(Arc::new(Owner { station, address, running })))
    }

    /// Where it listens, with the port that was chosen if it asked for port 0.
    #[must_use]
    pub fn address(&self) -> SocketAddr {
        self.0.address
    }

    /// Whoever listens at `address`: another node, or a Python adapter. What it sends shows which.
    #[must_use]
    pub fn at(&self, address: SocketAddr) -> Remote {
        self.through(self.station().link_or_new(address))
    }

    /// Like [`at`](Node::at), for a Python adapter that may never send anything, and would
    /// otherwise be taken for a node that is down.
    #[must_use]
    pub fn python_at(&self, address: SocketAddr) -> Remote {
        let link = self.station().link_or_new(address);
        link.expect_no_receipts();
        self.through(link)
    }

    fn through(&self, link: Arc<Link>) -> Remote {
        self.station().exchange.remote(Arc::new(Way { node: self.clone(), link }), None)
    }

    /// Refuses further messages from local agents, waits until the earlier ones have been
    /// acknowledged or given up on, and frees the socket.
    pub async fn close(&self) {
        self.station().close();
        let mut running = self.0.running.clone();
        while running.changed().await.is_ok() {}
    }

    pub(super) fn station(&self) -> &Station {
        &self.0.station
    }
}

/// It must take no lock: the last owner may be a message that is being removed from a link.
impl Drop for Owner {
    fn drop(&mut self) {
        self.station.wind_down();
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Node").field(&self.address()).finish()
    }
}

/// What a node's handles share with its pump. Only local code adds to it, never a datagram.
pub(super) struct Station {
    pub exchange: Arc<Exchange>,
    /// Wakes the pump.
    pub stir: Notify,
    config: Config,
    closing: AtomicBool,
    links: Mutex<HashMap<SocketAddr, Arc<Link>>>,
}

impl Station {
    pub(super) fn link(&self, address: SocketAddr) -> Option<Arc<Link>> {
        lock(&self.links).get(&address).cloned()
    }

    fn link_or_new(&self, address: SocketAddr) -> Arc<Link> {
        let new = || Link::new(address, self.config.clone()).into();
        let link = lock(&self.links).entry(address).or_insert_with(new).clone();
        if self.is_closing() {
            link.close();
        }
        link
    }

    /// The links that are in use. The others are forgotten.
    pub(super) fn links(&self) -> Vec<Arc<Link>> {
        let mut links = lock(&self.links);
        links.retain(|_, link| Arc::strong_count(link) > 1 || !link.is_idle());
        links.values().cloned().collect()
    }

    pub(super) fn is_closing(&self) -> bool {
        self.closing.load(SeqCst)
    }

    /// Has the pump end once it has nothing left to send.
    fn wind_down(&self) {
        self.closing.store(true, SeqCst);
        self.stir.notify_one();
    }

    /// Also refuses further messages, so that this comes about.
    pub(super) fn close(&self) {
        self.exchange.close();
        self.wind_down();
        self.links().iter().for_each(|link| link.close());
    }
}

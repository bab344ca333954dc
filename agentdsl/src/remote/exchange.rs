//! What stands between one transport and the agents of one system.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex, RwLock, Weak};

use super::answering::Answerings;
use super::asking::Askings;
use super::catalogue::Catalogue;
use super::network::{Network, Remote};
use super::outlet::Outlet;
use super::roles::Spaces;
use super::stand_in::stand_in;
use super::ticket::Load;
use super::transport::{Link, Transport};
use crate::complaints::Complaints;
use crate::mail::abroad::{Abroad, Border};
use crate::runtime::world::World;
use crate::show::opaque_debug;
use crate::sync::lock;
use crate::{Peer, System};

/// How much an [`Exchange`] takes on.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// How many frames may be unsettled before senders are refused.
    pub queue: usize,
    /// Likewise for the bytes of their values.
    pub queue_bytes: usize,
    /// The most bytes in one frame's value, in either direction.
    pub message_size: usize,
}

/// A local agent's offer of a service.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Listing {
    /// The service's name.
    pub service: String,
    /// The agent's address.
    pub address: String,
    /// The name of its type.
    pub kind: String,
}

/// Turns mail for remote agents into frames, and frames into mail for local ones.
pub struct Exchange {
    pub(super) this: Weak<Self>,
    pub(super) world: Arc<World>,
    /// The node, as reports name it.
    pub(crate) me: Peer,
    /// Random, so that nothing from before a restart is taken for something of this run.
    pub(super) run: u64,
    pub(super) transport: Box<dyn Transport>,
    pub(super) limits: Limits,
    pub(super) catalogue: RwLock<Catalogue>,
    pub(super) aliases: Mutex<HashMap<String, String>>,
    pub(super) load: Load,
    pub(super) askings: Mutex<Askings>,
    pub(super) answerings: Mutex<Answerings>,
    pub(crate) spaces: Spaces,
    /// The agents whose backlogs have been full for too long, by id.
    pub(super) stalled: Mutex<BTreeSet<u64>>,
    pub(crate) complaints: Arc<Complaints>,
    /// The remote providers that have been put in the directory, by service and address.
    listed: Mutex<HashMap<(String, String), Peer>>,
    closed: AtomicBool,
}

impl Exchange {
    /// Puts a system on a network. Reports about the network itself give `name` as their agent.
    ///
    /// # Panics
    /// Outside a Tokio runtime.
    pub fn new(
        system: &System,
        name: &str,
        limits: Limits,
        transport: impl Transport,
    ) -> Arc<Self> {
        let (world, run) = (system.world().clone(), RandomState::new().hash_one(()));
        let me = stand_in(&world, run, name, None);
        let exchange = Arc::new_cyclic(|this| Self {
            this: this.clone(),
            world,
            run,
            transport: Box::new(transport),
            limits,
            catalogue: RwLock::new(Catalogue::new()),
            aliases: Mutex::default(),
            load: Load::default(),
            askings: Mutex::new(Askings::new(run)),
            answerings: Mutex::default(),
            spaces: Spaces::default(),
            stalled: Mutex::default(),
            complaints: Complaints::new(me.clone()),
            me,
            listed: Mutex::default(),
            closed: AtomicBool::new(false),
        });
        exchange.world.directory.add_border(exchange.this.clone());
        exchange
    }

    pub(super) fn shared(&self) -> Arc<Self> {
        self.this.upgrade().expect("an exchange is in an `Arc` for as long as it can be reached")
    }

    /// What users see of it.
    #[must_use]
    pub fn network(&self) -> Network {
        Network(self.shared())
    }

    /// Whoever is at the end of this link.
    pub fn remote(&self, link: Arc<dyn Link>, kind: Option<&str>) -> Remote {
        let outlet = Arc::new(Outlet { exchange: self.shared(), link });
        let abroad = Abroad { kind: kind.map(Box::from), route: outlet.clone() };
        Remote {
            peer: stand_in(&self.world, self.run, outlet.link.address(), Some(abroad)),
            outlet,
        }
    }

    pub(super) fn peer_at(&self, address: &str, kind: Option<&str>) -> Result<Peer, String> {
        self.transport.agent_at(self, address).map_or_else(|| self.stranger_at(address, kind), Ok)
    }

    /// Reaches the address through the network, even if a local agent has it.
    pub(crate) fn stranger_at(&self, address: &str, kind: Option<&str>) -> Result<Peer, String> {
        self.transport.link(self, address).map(|link| self.remote(link, kind).peer)
    }

    /// The address of any agent on this network.
    pub(super) fn address_of(&self, peer: &Peer) -> Option<String> {
        match Outlet::of(peer) {
            Some(outlet) => std::ptr::eq(&*outlet.exchange, self).then(|| peer.name().to_owned()),
            None => self.transport.address_of(self, peer),
        }
    }

    /// A name for a local agent: its own, or else one that starts with `#` and lasts for this run.
    /// Ordinary code has the empty name.
    #[must_use]
    pub fn local_name(&self, local: &Peer) -> String {
        let Some(identity) = local.0.as_ref().map(|cell| cell.identity()) else {
            return String::new();
        };
        let made_up = || format!("#{:x}-{}-{}", self.run >> 32, identity.slot, identity.id);
        identity.name.as_deref().map_or_else(made_up, str::to_owned)
    }

    /// The living agent that has this [`local_name`](Exchange::local_name).
    #[must_use]
    pub fn local_agent(&self, name: &str) -> Option<Peer> {
        self.world.lookup_here(name).or_else(|| {
            let slot = name.strip_prefix('#')?.split('-').nth(1)?.parse().ok()?;
            self.world.in_slot(slot).filter(|agent| self.local_name(agent) == name)
        })
    }

    /// Whether the agent's type is known to the network, and has anything marked `#[remote]`.
    #[must_use]
    pub fn is_reachable(&self, local: &Peer) -> bool {
        self.catalogue().is_reachable(local)
    }

    /// Puts another node's provider in this system's directory.
    ///
    /// # Errors
    /// If its address is none.
    pub fn list(&self, Listing { service, address, kind }: Listing) -> Result<(), String> {
        let provider = self.peer_at(&address, Some(&kind))?;
        let mut listed = lock(&self.listed);
        if provider.abroad().is_some() && !self.is_closed() {
            self.world.directory.register(&service, provider.clone());
            listed.insert((service, address), provider);
        }
        Ok(())
    }

    /// Takes it out again.
    pub fn unlist(&self, Listing { service, address, .. }: Listing) {
        let (mut listed, key) = (lock(&self.listed), (service, address));
        if let Some(provider) = listed.remove(&key) {
            self.world.directory.deregister(&key.0, &provider);
        }
    }

    /// Reports trouble that a stranger may have caused, at a rate and a length that it cannot choose.
    pub fn complain(&self, trouble: impl Display) {
        self.complaints.make(trouble);
    }

    /// Whether it refuses mail from local agents.
    #[must_use]
    pub fn is_closed(&self) -> bool {
        self.closed.load(SeqCst)
    }

    /// Refuses further mail from local agents. Answers to what has arrived are still sent.
    pub fn close(&self) {
        self.closed.store(true, SeqCst);
        self.load.wake_all();
    }

    /// The transport has ended: closes, fails what is unanswered, and empties the directory of
    /// its providers.
    pub fn end(&self) {
        self.close();
        self.give_up_on(|_| true, "the node has closed");
        let listed = std::mem::take(&mut *lock(&self.listed));
        listed.iter().for_each(|((service, _), who)| self.world.directory.deregister(service, who));
        self.complaints.end_period();
    }
}

impl Border for Exchange {
    fn lookup(self: Arc<Self>, name: &str) -> Option<Peer> {
        let alias = lock(&self.aliases).get(name).cloned();
        self.peer_at(alias.as_deref().unwrap_or(name), None).ok().filter(|_| !self.is_closed())
    }

    fn note_listing(&self, service: &str, who: &Peer, listed: bool) {
        if let (Some(cell), true) = (&who.0, self.is_reachable(who))
            && let Some(address) = self.transport.address_of(self, who)
        {
            let listing =
                Listing { service: service.to_owned(), address, kind: cell.kind().to_owned() };
            self.transport.note_listing(listing, listed);
        }
    }
}

opaque_debug!(Exchange);

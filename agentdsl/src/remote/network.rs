//! A network, as users see it.

use std::fmt;
use std::sync::Arc;

use super::catalogue::Reachable;
use super::exchange::Exchange;
use super::outlet::Outlet;
use crate::show::{TypeName, opaque_debug};
use crate::sync::lock;
use crate::{Addr, Peer};

/// The agents of other processes, as one node reaches them. Each transport's node dereferences
/// to one.
#[derive(Clone)]
pub struct Network(pub(super) Arc<Exchange>);

/// Why an address does not give what was asked for.
#[derive(Debug, thiserror::Error)]
#[error("cannot use the address `{address}`: {why}")]
pub struct AddressError {
    address: String,
    why: String,
}

impl Network {
    /// Puts a type of agent on the network. What it marks `#[remote]` can then be sent to remote
    /// agents, and reaches the local ones of that type.
    pub fn know<A: Reachable>(&self) -> &Self {
        if self.0.learn::<A>() {
            self.0.world.directory.repeat_listings::<A>(&*self.0);
        }
        self
    }

    /// The agent at an address, which is taken to be an `A`. Nothing is sent, so it need not be
    /// there yet. This also does what [`know`](Network::know) does.
    ///
    /// # Errors
    /// If that is no address, or is that of a local agent of another type.
    pub fn addr<A: Reachable>(&self, address: &str) -> Result<Addr<A>, AddressError> {
        self.know::<A>();
        let peer = self.0.peer_at(address, Some(A::NAME));
        let typed = peer.and_then(|it| {
            it.addr().ok_or_else(|| format!("it is not a `{}`", TypeName::of::<A>()))
        });
        typed.map_err(|why| AddressError { address: address.to_owned(), why })
    }

    /// Whoever is at an address, to be cast in a role with
    /// [`cast_remote`](crate::Casting::cast_remote).
    ///
    /// # Errors
    /// If that is no address, or is that of a local agent.
    pub fn at(&self, address: &str) -> Result<Remote, AddressError> {
        let link = match self.0.transport.agent_at(&self.0, address) {
            None => self.0.transport.link(&self.0, address),
            Some(_) => Err("that agent is in this process, so use its own `Addr`".to_owned()),
        };
        link.map(|link| self.0.remote(link, None))
            .map_err(|why| AddressError { address: address.to_owned(), why })
    }

    /// Has `lookup` and `post` take `name` for this address, unless a local agent has that name.
    ///
    /// # Errors
    /// If that is no address.
    pub fn alias(&self, name: impl Into<String>, address: &str) -> Result<(), AddressError> {
        self.0
            .peer_at(address, None)
            .map_err(|why| AddressError { address: address.to_owned(), why })?;
        lock(&self.0.aliases).insert(name.into(), address.to_owned());
        Ok(())
    }

    /// The address by which other processes reach an agent, if it has one on this network.
    pub fn address_of(&self, agent: impl Into<Peer>) -> Option<String> {
        self.0.address_of(&agent.into())
    }

    /// Waits until all that was sent has been acknowledged by the network, or reported as lost.
    pub async fn flush(&self) {
        self.0.load.drained().await;
    }
}

/// Whoever is at a remote address, ready to be cast in a role.
#[derive(Clone)]
pub struct Remote {
    pub(super) peer: Peer,
    pub(super) outlet: Arc<Outlet>,
}

impl Remote {
    /// What `from who` binds for its messages. Its name is its address.
    #[must_use]
    pub fn peer(&self) -> Peer {
        self.peer.clone()
    }
}

impl From<&Remote> for Peer {
    fn from(remote: &Remote) -> Self {
        remote.peer()
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Remote").field(&self.peer).finish()
    }
}

opaque_debug!(Network);

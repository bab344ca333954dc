//! Who offers which service, and who wants to hear when that changes.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, Weak};

use crate::mail::abroad::Border;
use crate::sync::lock;
use crate::{Peer, Recipient};

/// Sent to an agent that called [`Agent::subscribe`](crate::Agent::subscribe).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Provider {
    /// An agent offers the service. One is sent for each that already did.
    Arrived {
        /// The service's name.
        service: String,
        /// The agent.
        who: Peer,
    },
    /// An agent has deregistered or ended.
    Left {
        /// The service's name.
        service: String,
        /// The agent.
        who: Peer,
    },
}

#[derive(Default)]
pub(crate) struct Directory(Mutex<Listings>);

#[derive(Default)]
struct Listings {
    services: HashMap<String, Service>,
    /// The services that each agent offers or follows, so that its end costs no search.
    by_agent: HashMap<u64, Vec<String>>,
    borders: Vec<Weak<dyn Border>>,
}

/// Keyed by agent id, which is the order of spawning.
#[derive(Default)]
struct Service {
    providers: BTreeMap<u64, Peer>,
    subscribers: BTreeMap<u64, Recipient<Provider>>,
}

impl Service {
    /// Called under the directory's lock, so that every subscriber sees changes in one order.
    fn announce(&self, change: &Provider) {
        self.subscribers.values().for_each(|subscriber| subscriber.notify(change.clone()));
    }
}

fn tell_borders(borders: &[Weak<dyn Border>], service: &str, who: &Peer, listed: bool) {
    if who.abroad().is_none() {
        borders
            .iter()
            .filter_map(Weak::upgrade)
            .for_each(|it| it.note_listing(service, who, listed));
    }
}

impl Listings {
    fn join(&mut self, service: &str, who: &Peer) -> &mut Service {
        let joined = self.by_agent.entry(who.id()).or_default();
        if !joined.iter().any(|it| it == service) {
            joined.push(service.to_owned());
        }
        self.services.entry(service.to_owned()).or_default()
    }

    fn leave(&mut self, service: &str, who: &Peer, unsubscribe: bool) {
        let Some(listing) = self.services.get_mut(service) else { return };
        if unsubscribe {
            listing.subscribers.remove(&who.id());
        }
        if let Some(who) = listing.providers.remove(&who.id()) {
            tell_borders(&self.borders, service, &who, false);
            listing.announce(&Provider::Left { service: service.to_owned(), who });
        }
        if !listing.subscribers.contains_key(&who.id())
            && let Some(joined) = self.by_agent.get_mut(&who.id())
        {
            joined.retain(|it| it != service);
            if joined.is_empty() {
                self.by_agent.remove(&who.id());
            }
        }
        if listing.providers.is_empty() && listing.subscribers.is_empty() {
            self.services.remove(service);
        }
    }
}

impl Directory {
    pub(crate) fn register(&self, service: &str, who: Peer) {
        let mut listings = lock(&self.0);
        let listing = listings.join(service, &who);
        if listing.providers.insert(who.id(), who.clone()).is_none() {
            listing.announce(&Provider::Arrived { service: service.to_owned(), who: who.clone() });
            tell_borders(&listings.borders, service, &who, true);
        }
    }

    /// The networks that this world is on.
    pub(crate) fn borders(&self) -> Vec<Arc<dyn Border>> {
        lock(&self.0).borders.iter().filter_map(Weak::upgrade).collect()
    }

    #[cfg(feature = "remote")]
    pub(crate) fn add_border(&self, border: Weak<dyn Border>) {
        crate::sync::push_pruning(&mut lock(&self.0).borders, border, |it| it.strong_count() > 0);
    }

    /// Tells a network what the local agents of one type already offer.
    #[cfg(feature = "remote")]
    pub(crate) fn repeat_listings<A: crate::Agent>(&self, border: &dyn Border) {
        for (service, listing) in &lock(&self.0).services {
            let providers = listing
                .providers
                .values()
                .filter(|who| who.abroad().is_none() && who.addr::<A>().is_some());
            providers.for_each(|who| border.note_listing(service, who, true));
        }
    }

    pub(crate) fn deregister(&self, service: &str, who: &Peer) {
        lock(&self.0).leave(service, who, false);
    }

    pub(crate) fn subscribe(&self, service: &str, subscriber: Recipient<Provider>) {
        let mut listings = lock(&self.0);
        let peer = subscriber.peer();
        let listing = listings.join(service, &peer);
        if listing.subscribers.insert(peer.id(), subscriber.clone()).is_none() {
            for who in listing.providers.values().cloned() {
                subscriber.notify(Provider::Arrived { service: service.to_owned(), who });
            }
        }
    }

    pub(crate) fn providers(&self, service: &str) -> Vec<Peer> {
        let listings = lock(&self.0);
        listings
            .services
            .get(service)
            .iter()
            .flat_map(|it| it.providers.values().cloned())
            .collect()
    }

    pub(crate) fn forget(&self, who: &Peer) {
        let mut listings = lock(&self.0);
        for service in listings.by_agent.remove(&who.id()).unwrap_or_default() {
            listings.leave(&service, who, true);
        }
    }
}

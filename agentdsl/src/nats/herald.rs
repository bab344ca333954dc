//! Publishes this node's bulletins.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::sync::{Arc, Mutex};

use async_nats::Client;
use tokio::sync::Notify;

use super::bulletin::Bulletin;
use super::line::Line;
use super::parcel;
use super::station::Station;
use crate::remote::transport::Listing;
use crate::sync::lock;
use crate::time::millis;

#[derive(Default)]
pub(super) struct Herald {
    news: Mutex<News>,
    stir: Notify,
}

#[derive(Default)]
struct News {
    listings: HashSet<Listing>,
    /// Since the last bulletin.
    changes: HashMap<Listing, bool>,
    shares: Vec<String>,
    must_repeat: bool,
    issued: u64,
}

impl Herald {
    pub(super) fn note_listing(&self, listing: Listing, listed: bool) {
        self.change(|News { listings, changes, .. }| {
            let is_new =
                if listed { listings.insert(listing.clone()) } else { listings.remove(&listing) };
            if is_new && changes.remove(&listing).is_none() {
                changes.insert(listing, listed);
            }
        });
    }

    pub(super) fn note_share(&self, service: &str, has_begun: bool) {
        self.change(|News { shares, .. }| match shares.iter().position(|it| it == service) {
            Some(place) if !has_begun => drop(shares.swap_remove(place)),
            _ => shares.push(service.to_owned()),
        });
    }

    /// Has all the listings published again, for a node that is new or has missed some.
    pub(super) fn repeat(&self) {
        self.change(|news| news.must_repeat = true);
    }

    fn change(&self, change: impl FnOnce(&mut News)) {
        change(&mut lock(&self.news));
        self.stir.notify_one();
    }

    /// Gives the listings that are too long to publish as well.
    fn issue(&self, line: &Line) -> (Vec<Bulletin>, Vec<Listing>) {
        let mut news = lock(&self.news);
        let (is_all, changes) = (take(&mut news.must_repeat), take(&mut news.changes));
        let changes: Vec<_> = match is_all {
            true => news.listings.iter().map(|it| (it.clone(), true)).collect(),
            false => changes.into_iter().collect(),
        };
        let (changes, unfit): (Vec<_>, Vec<_>) =
            changes.into_iter().partition(|(listing, _)| size(listing) <= parcel::NAMES);
        let mut shares = news.shares.clone();
        shares.sort();
        shares.dedup();
        let parts = split(changes, line.config.parcel_size() / parcel::LONGEST_ESCAPE);
        let last = parts.len() - 1;
        let bulletin = |(place, changes)| {
            news.issued += 1;
            Bulletin {
                number: news.issued,
                silence_ms: line.config.silence.as_millis() as u64,
                shares: shares.clone(),
                changes,
                begins_all: is_all && place == 0,
                ends_all: is_all && place == last,
                ..farewell(line)
            }
        };
        let unfit = unfit.into_iter().filter_map(|(listing, listed)| listed.then_some(listing));
        (parts.into_iter().enumerate().map(bulletin).collect(), unfit.collect())
    }
}

fn size(Listing { service, address, kind }: &Listing) -> usize {
    service.len() + address.len() + kind.len() + 8
}

/// At least one part, each with one listing or at most `limit` bytes of them.
fn split(changes: Vec<(Listing, bool)>, limit: usize) -> Vec<Vec<(Listing, bool)>> {
    let (mut parts, mut part, mut filled) = (Vec::new(), Vec::new(), 0);
    for change in changes {
        if filled > 0 && filled + size(&change.0) > limit {
            parts.push(take(&mut part));
            filled = 0;
        }
        filled += size(&change.0);
        part.push(change);
    }
    parts.push(part);
    parts
}

pub(super) fn farewell(line: &Line) -> Bulletin {
    Bulletin { node: line.node.clone(), run: line.run_name(), ..Bulletin::default() }
}

pub(super) async fn publish(station: &Station, client: &Client, bulletin: &Bulletin) {
    let json = serde_json::to_vec(bulletin).expect("a bulletin is JSON");
    if let Err(why) = client.publish(station.line.subjects.bulletins(), json.into()).await {
        station.exchange.complain(format_args!("cannot publish this node's services: {why}"));
    }
}

pub(super) async fn announce(station: Arc<Station>) {
    let Station { herald, line, .. } = &*station;
    lock(&herald.news).must_repeat = true;
    loop {
        let (client, lost) = line.up().await;
        let (bulletins, unfit) = herald.issue(line);
        for bulletin in &bulletins {
            publish(&station, &client, bulletin).await;
        }
        for Listing { service, address, .. } in unfit {
            station.exchange.complain(format_args!(
                "other nodes cannot find `{address:.80}` under `{service:.80}`: the names are over \
                 {} bytes",
                parcel::NAMES
            ));
        }
        // Nodes that start together are all answered by the next repetition.
        if bulletins.iter().any(|it| it.begins_all) {
            tokio::time::sleep(line.config.beat().min(millis(50))).await;
        }
        tokio::select! {
            () = herald.stir.notified() => {}
            () = tokio::time::sleep(line.config.beat()) => {}
            () = lost => {}
        }
    }
}

//! Follows the bulletins: keeps the directory, and fails asks that nobody is left to answer.

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use async_nats::{Client, Subscriber};
use futures_util::StreamExt as _;
use tokio::time::{MissedTickBehavior, interval};

use super::address::{self, Destination};
use super::bulletin::Bulletin;
use super::error::Error;
use super::station::Station;
use crate::remote::transport::{Exchange, Listing};

pub(super) struct Roster {
    station: Arc<Station>,
    client: Client,
    /// This node is among them, for as long as it hears itself.
    members: HashMap<String, Member>,
    /// How long each destination that has been asked something has been away.
    absences: HashMap<String, Duration>,
}

#[derive(Default)]
struct Member {
    run: String,
    /// The bulletin that comes next, unless one has been missed.
    next: Option<u64>,
    time_left: Duration,
    shares: Vec<String>,
    listings: HashSet<Listing>,
    /// While all are being repeated, those that have not been yet.
    doubtful: HashSet<Listing>,
}

impl Roster {
    pub(super) fn new(station: Arc<Station>, client: Client) -> Self {
        Self { station, client, members: HashMap::new(), absences: HashMap::new() }
    }

    /// Time is counted in ticks, so a pause of this process is not held against the others.
    pub(super) async fn keep(mut self, mut bulletins: Subscriber) {
        let mut ticks = interval(self.station.line.config.beat());
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                _ = ticks.tick() => self.pass(ticks.period()),
                Some(message) = bulletins.next() => match parse(&message.payload) {
                    Ok(bulletin) => self.hear(bulletin).await,
                    Err(why) => {
                        self.station.exchange.complain(format_args!("refused a bulletin: {why}"));
                    }
                },
            }
        }
    }

    async fn hear(&mut self, mut bulletin: Bulletin) {
        let station = self.station.clone();
        let (Station { exchange, herald, line, .. }, node) = (&*station, take(&mut bulletin.node));
        if node == line.node {
            bulletin.changes.clear();
            if bulletin.run != line.run_name() {
                // With JetStream, the consumer decides which of the two stays.
                let must_yield = !line.config.has_jetstream && bulletin.run < line.run_name();
                if must_yield && !bulletin.is_farewell() {
                    station.end(Error::NameTaken(node));
                }
                return;
            }
        }
        let is_known = self.members.get(&node).is_some_and(|it| it.run == bulletin.run);
        match (is_known, bulletin.is_farewell()) {
            (true, true) => return self.remove(&node),
            (false, true) => return,
            (false, false) if node != line.node => {
                self.remove(&node);
                herald.repeat();
            }
            _ => {}
        }
        if !self.members.entry(node.clone()).or_default().apply(exchange, bulletin) {
            _ = self.client.publish(line.subjects.roll(&node), "".into()).await;
        }
    }

    fn remove(&mut self, node: &str) {
        let Station { exchange, line, .. } = &*self.station;
        let Some(member) = self.members.remove(node) else { return };
        member.listings.into_iter().for_each(|listing| exchange.unlist(listing));
        // No stream has kept the requests for its next run.
        if !line.config.has_jetstream {
            exchange.give_up_on(|it| address::prefix(it) == node, "its node has gone");
        }
    }

    fn pass(&mut self, time: Duration) {
        let mut dead = Vec::new();
        for (node, member) in &mut self.members {
            dead.extend(member.time_left.is_zero().then(|| node.clone()));
            member.time_left = member.time_left.saturating_sub(time);
        }
        dead.iter().for_each(|node| self.remove(node));

        let (Station { exchange, line, .. }, earlier) = (&*self.station, take(&mut self.absences));
        let shared: HashSet<_> =
            self.members.values().flat_map(|it| &it.shares).map(String::as_str).collect();
        let is_gone = |address: &str| {
            let is_there = match Destination::of(address) {
                Ok(Destination::Service(service)) => shared.contains(service),
                _ => self.members.contains_key(address::prefix(address)),
            };
            let (absences, key) = (&mut self.absences, address::prefix(address));
            let absence = || earlier.get(key).map_or(Duration::ZERO, |so_far| *so_far + time);
            !is_there && *absences.entry(key.into()).or_insert_with(absence) >= line.config.patience
        };
        let why = format!("no node has been there for it for {:?}", line.config.patience);
        exchange.give_up_on(is_gone, &why);
    }
}

fn parse(json: &[u8]) -> Result<Bulletin, String> {
    let bulletin: Bulletin = serde_json::from_slice(json).map_err(|why| why.to_string())?;
    address::check_word("a node's name", &bulletin.node)?;
    Ok(bulletin)
}

impl Member {
    /// False if a bulletin has been missed.
    fn apply(&mut self, exchange: &Exchange, bulletin: Bulletin) -> bool {
        let is_in_step = bulletin.begins_all || self.next == Some(bulletin.number);
        self.next = bulletin.number.checked_add(1).filter(|_| is_in_step);
        self.time_left = Duration::from_millis(bulletin.silence_ms);
        (self.run, self.shares) = (bulletin.run, bulletin.shares);
        if bulletin.begins_all {
            self.doubtful = self.listings.clone();
        }
        let (begun, ceased): (Vec<_>, Vec<_>) = bulletin.changes.into_iter().partition(|it| it.1);
        begun.iter().for_each(|(listing, _)| _ = self.doubtful.remove(listing));
        let unrepeated = (bulletin.ends_all && is_in_step).then(|| take(&mut self.doubtful));
        for listing in ceased.into_iter().map(|it| it.0).chain(unrepeated.into_iter().flatten()) {
            self.listings.take(&listing).into_iter().for_each(|it| exchange.unlist(it));
        }
        for (listing, _) in begun {
            if self.listings.insert(listing.clone())
                && let Err(why) = exchange.list(listing)
            {
                exchange.complain(format_args!("refused a provider: {why}"));
            }
        }
        is_in_step
    }
}

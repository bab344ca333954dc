//! Who plays which role in a space, and what they are told as others come and go.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::cast::{Cast, News, Player, Port};
use super::instance::Printer;
use super::schema::Schema;
use super::space::SpaceError;
use super::tombstones::Retention;
use crate::Peer;
use crate::sync::lock;

/// The most casts that one player can be in. A player that opens enactments has a form for each.
pub(super) const MOST_CASTS: usize = 100_000;

/// A space, whatever its protocol.
pub(crate) struct Stage {
    pub name: String,
    pub serial: u64,
    pub schema: &'static Schema,
    pub print_key: fn(usize) -> Printer,
    pub expiry: Duration,
    pub retention: Retention,
    /// Some player is on a network whose messages do not say which cast they belong to.
    pub(super) one_cast: bool,
    pub(super) company: Mutex<Company>,
}

pub(super) struct Company {
    /// For each role, in the order of joining.
    pub players: Vec<Vec<Player>>,
    pub members: std::collections::HashMap<(usize, Peer), u64>,
    pub joined: u64,
}

/// Sent once the space's lock is released, since a player that has ended leaves at once.
type Outbox = Vec<(Arc<dyn Port>, News)>;

fn post(outbox: Outbox) {
    outbox.into_iter().for_each(|(port, news)| port.notify(news));
}

impl Stage {
    pub(super) fn shortage(&self, company: &Company) -> Option<SpaceError> {
        let mut roles = self.schema.roles.iter().zip(&company.players);
        roles
            .find(|(role, players)| players.len() < role.min)
            .map(|(role, _)| SpaceError::TooFew { role: role.name, min: role.min })
    }

    fn opens(&self, role: usize) -> bool {
        self.schema.openings(role).next().is_some()
    }

    /// Every choice of one player from each list.
    pub(super) fn casts<'a>(
        self: &Arc<Self>,
        choices: impl Iterator<Item = &'a [Player]>,
    ) -> Vec<Arc<Cast>> {
        let casts = choices.fold(vec![Vec::new()], |casts, players| {
            casts
                .iter()
                .flat_map(|cast: &Vec<Player>| {
                    players.iter().map(|it| [&cast[..], std::slice::from_ref(it)].concat())
                })
                .collect()
        });
        casts.into_iter().map(|players| Cast::new(self.clone(), players.into())).collect()
    }

    /// The cast of these players, one for each role. The error is a role that one does not play.
    #[cfg(feature = "remote")]
    pub(crate) fn cast_of(
        self: &Arc<Self>,
        peers: Vec<Peer>,
    ) -> Result<Arc<Cast>, (Peer, &'static str)> {
        let company = lock(&self.company);
        let player = |member: (usize, Peer)| {
            let players = &company.players[member.0];
            let at = company
                .members
                .get(&member)
                .and_then(|number| players.binary_search_by_key(number, |it| it.number).ok());
            at.map(|at| players[at].clone()).ok_or((member.1, self.schema.roles[member.0].name))
        };
        Ok(Cast::new(
            self.clone(),
            peers.into_iter().enumerate().map(player).collect::<Result<_, _>>()?,
        ))
    }

    /// The cast of a space that has only one, if every role has its player.
    #[cfg(feature = "udp")]
    pub(crate) fn only_cast(self: &Arc<Self>) -> Option<Arc<Cast>> {
        let company = lock(&self.company);
        let players = company.players.iter().map(|players| players.first().cloned());
        Some(Cast::new(self.clone(), players.collect::<Option<_>>()?))
    }

    /// Adds all of these players, or none.
    pub(crate) fn admit(
        self: &Arc<Self>,
        newcomers: Vec<(usize, Arc<dyn Port>)>,
        must_be_ready: bool,
    ) -> Result<(), SpaceError> {
        let mut company = lock(&self.company);
        let was_ready = self.shortage(&company).is_none();
        let before: Vec<_> = company.players.iter().map(Vec::len).collect();
        let mut outbox = Outbox::new();
        let admitted = newcomers.into_iter().try_for_each(|(role, port)| {
            let number = self.seat(&mut company, role, &port)?;
            outbox.push((port, News::Joined(self.clone(), number)));
            Ok(())
        });
        let shortage = self.shortage(&company);
        let is_ready = shortage.is_none();
        if let Err(error) =
            admitted.and_then(|()| shortage.filter(|_| must_be_ready).map_or(Ok(()), Err))
        {
            for (role, kept) in before.into_iter().enumerate() {
                for player in company.players[role].split_off(kept) {
                    company.members.remove(&(role, player.port.peer()));
                }
            }
            return Err(error);
        }
        if is_ready {
            let old = if was_ready { before } else { vec![0; before.len()] };
            self.announce(&company, &old, &mut outbox);
        }
        drop(company);
        post(outbox);
        Ok(())
    }

    fn seat(
        self: &Arc<Self>,
        company: &mut Company,
        role: usize,
        port: &Arc<dyn Port>,
    ) -> Result<u64, SpaceError> {
        let (peer, schema) = (port.peer(), &self.schema.roles[role]);
        let sizes = || {
            company.players.iter().enumerate().map(|(at, players)| {
                players.len().max(1) + usize::from(at == role && !players.is_empty())
            })
        };
        if port.check_room() == Err(crate::mail::error::Refusal::Stopped) {
            return Err(SpaceError::Stopped(peer));
        } else if company.members.contains_key(&(role, peer.clone())) {
            return Err(SpaceError::AlreadyPlays(peer, schema.name));
        } else if company.players[role].len() >= schema.max {
            return Err(SpaceError::Full { role: schema.name, max: schema.max });
        } else if self.one_cast && !company.players[role].is_empty() {
            return Err(SpaceError::SeveralCasts(schema.name));
        } else if sizes().fold(1, usize::saturating_mul) / sizes().min().unwrap_or(1) > MOST_CASTS {
            return Err(SpaceError::TooManyCasts);
        }
        port.enter(self)?;
        company.joined += 1;
        company.members.insert((role, peer), company.joined);
        company.players[role].push(Player { number: company.joined, port: port.clone() });
        Ok(company.joined)
    }

    /// Tells of the casts that have a player beyond the first `old` of some role.
    fn announce(self: &Arc<Self>, company: &Company, old: &[usize], outbox: &mut Outbox) {
        let roles = 0..old.len();
        let openers: Vec<_> = roles.clone().filter(|role| self.opens(*role)).collect();
        for first_new in roles.clone().filter(|_| !openers.is_empty()) {
            let choices = company.players.iter().enumerate().map(|(role, players)| {
                match role.cmp(&first_new) {
                    std::cmp::Ordering::Less => &players[..old[role]],
                    std::cmp::Ordering::Equal => &players[old[role]..],
                    std::cmp::Ordering::Greater => &players[..],
                }
            });
            if choices.clone().any(<[Player]>::is_empty) {
                continue;
            }
            let mut by_opener = std::collections::BTreeMap::<u64, (_, Vec<_>)>::new();
            for (cast, role) in self
                .casts(choices)
                .iter()
                .flat_map(|cast| openers.iter().map(move |role| (cast, *role)))
            {
                let Player { number, port } = &cast.players[role];
                by_opener
                    .entry(*number)
                    .or_insert_with(|| (port.clone(), Vec::new()))
                    .1
                    .push(cast.clone());
            }
            outbox.extend(by_opener.into_values().map(|(port, casts)| (port, News::Casts(casts))));
        }
        let newcomers = roles.flat_map(|role| &company.players[role][old[role]..]);
        outbox.extend(newcomers.map(|player| (player.port.clone(), News::Ready(self.clone()))));
    }

    pub(crate) fn remove(self: &Arc<Self>, number: u64) {
        let mut company = lock(&self.company);
        let was_ready = self.shortage(&company).is_none();
        let place = |(role, players): (usize, &Vec<Player>)| {
            Some((role, players.binary_search_by_key(&number, |it| it.number).ok()?))
        };
        let Some((role, at)) = company.players.iter().enumerate().find_map(place) else { return };
        let gone = company.players[role].remove(at);
        company.members.remove(&(role, gone.port.peer()));

        let openers = company
            .players
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != role && self.opens(*other));
        let told = openers.flat_map(|(_, players)| players).chain([&gone]);
        let mut outbox: Outbox =
            told.map(|player| (player.port.clone(), News::Left(self.clone(), number))).collect();
        if was_ready && self.shortage(&company).is_some() {
            outbox.extend(
                company
                    .players
                    .iter()
                    .flatten()
                    .map(|player| (player.port.clone(), News::Failed(self.clone()))),
            );
        }
        drop(company);
        post(outbox);
    }
}

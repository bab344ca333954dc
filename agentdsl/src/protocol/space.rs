//! Who plays which role, and what they are told as others come and go.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::cast::{Cast, News, Player, Port};
use super::instance::{Instance, Printer};
use super::roles::Local;
use super::schema::Schema;
use super::tombstones::Retention;
use super::typed::{self, Inputs, Plays, Protocol, Role, RoleName};
use crate::show::opaque_debug;
use crate::sync::lock;
use crate::time::hours;
use crate::{Addr, Failure, Peer};

/// The most casts that one player can be in. A player that opens enactments has a form for each.
const MOST_CASTS: usize = 100_000;

/// A protocol with agents cast in its roles.
///
/// Each choice of one player for every role is a *cast*, and enacts the protocol on its own. The
/// space lasts as long as its players do, whether or not this handle is kept.
pub struct Space<P>(pub(crate) Arc<Stage>, PhantomData<fn() -> P>);

/// A [`Space`] that has yet to be opened.
#[must_use = "a space does nothing until it is opened"]
pub struct Casting<P> {
    stage: Stage,
    players: Vec<(usize, Arc<dyn Port>)>,
    protocol: PhantomData<fn() -> P>,
}

/// Why a space could not be opened or joined.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SpaceError {
    /// A role has fewer players than it needs.
    #[error("the role `{role}` needs at least {min} player(s); cast more, or use `open_waiting`")]
    TooFew {
        /// The role.
        role: &'static str,
        /// How many it needs.
        min: usize,
    },
    /// A role has as many players as it admits.
    #[error(
        "the role `{role}` is full with {max} player(s); declare it as `{role}[1..]` to admit more"
    )]
    Full {
        /// The role.
        role: &'static str,
        /// How many it admits.
        max: usize,
    },
    /// The agent already plays that role here.
    #[error("`{0}` already plays `{1}` in this space")]
    AlreadyPlays(Peer, &'static str),
    /// The agent has ended.
    #[error("`{0}` has stopped")]
    Stopped(Peer),
    /// One player would be in too many casts.
    #[error("a player would be in more than {MOST_CASTS} casts; use several spaces")]
    TooManyCasts,
    /// A space with a remote player was given two players for one role.
    #[error(
        "a space with a remote player has one player for each role, because its name is all that \
         tells casts apart on the network; open a space of another name for each `{0}`"
    )]
    SeveralCasts(&'static str),
    /// Another space is on the network under the same name, at the same address.
    #[error("there is already a space named `{0}` at `{1}`")]
    NameTaken(String, Peer),
}

/// A space, whatever its protocol.
pub(crate) struct Stage {
    pub name: String,
    pub serial: u64,
    pub schema: &'static Schema,
    pub print_key: fn(usize) -> Printer,
    pub expiry: Duration,
    pub retention: Retention,
    /// Some player is in another process.
    networked: bool,
    company: Mutex<Company>,
}

struct Company {
    /// For each role, in the order of joining.
    players: Vec<Vec<Player>>,
    members: std::collections::HashMap<(usize, Peer), u64>,
    joined: u64,
}

/// Sent once the space's lock is released, since a player that has ended leaves at once.
type Outbox = Vec<(Arc<dyn Port>, News)>;

fn post(outbox: Outbox) {
    outbox.into_iter().for_each(|(port, news)| port.notify(news));
}

fn port<P: Protocol, N: RoleName<P>, A: Plays<N::Role>>(agent: &Addr<A>) -> (usize, Arc<dyn Port>) {
    (<N::Role>::INDEX, Arc::new(Local(agent.0.clone(), typed::part::<A, N::Role>())))
}

impl<P: Protocol> Space<P> {
    /// Starts casting a space.
    #[allow(clippy::new_ret_no_self, reason = "a space exists only once it is opened")]
    pub fn new(name: impl Into<String>) -> Casting<P> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let company = Company {
            players: vec![Vec::new(); P::SCHEMA.roles.len()],
            members: [].into(),
            joined: 0,
        };
        let stage = Stage {
            name: name.into(),
            serial: SERIAL.fetch_add(1, Relaxed),
            schema: P::SCHEMA,
            print_key: P::print_key,
            expiry: hours(7 * 24),
            retention: Retention { count: 100_000, time: hours(1) },
            networked: false,
            company: Mutex::new(company),
        };
        Casting { stage, players: Vec::new(), protocol: PhantomData }
    }

    /// The space's name.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Whether every role has the players that it needs.
    #[must_use]
    pub fn is_ready(&self) -> bool {
        self.0.shortage(&lock(&self.0.company)).is_none()
    }

    /// Those who play a role, in the order in which they joined.
    pub fn players<N: RoleName<P>>(&self, _role: N) -> Vec<Peer> {
        lock(&self.0.company).players[<N::Role>::INDEX]
            .iter()
            .map(|player| player.port.peer())
            .collect()
    }

    /// Adds a player. It hears of that through its mailbox, and leaves by itself when it ends.
    ///
    /// # Errors
    /// If the role is full, or the agent has ended or already plays it.
    pub fn join<N: RoleName<P>, A: Plays<N::Role>>(
        &self,
        _role: N,
        agent: &Addr<A>,
    ) -> Result<(), SpaceError> {
        self.0.admit(vec![port::<P, N, A>(agent)], false)
    }

    /// Removes a player, and says whether it was one. No new enactment includes it, and those that
    /// are open carry on.
    pub fn leave<N: RoleName<P>>(&self, _role: N, player: impl Into<Peer>) -> bool {
        let number = lock(&self.0.company).members.get(&(<N::Role>::INDEX, player.into())).copied();
        number.inspect(|number| self.0.remove(*number)).is_some()
    }

    /// Gives an open protocol's `in` parameters to every player, for each cast that there is now.
    ///
    /// # Errors
    /// If the space is not ready, or a player cannot take a message. Then nobody is given them.
    pub fn input(&self, inputs: impl Inputs<Protocol = P>) -> Result<(), Failure> {
        let company = lock(&self.0.company);
        if let Some(shortage) = self.0.shortage(&company) {
            return Err(Failure::new(crate::FailureKind::Protocol, shortage));
        }
        let players = company.players.clone();
        drop(company);
        for Player { port, .. } in players.iter().flatten() {
            port.check_room().map_err(|why| why.failure("the input", &port.peer()))?;
        }
        let (message, values) = (
            P::SCHEMA.messages.len() - 1,
            inputs.into_values().into_iter().map(Some).collect::<Box<[_]>>(),
        );
        for cast in self.0.casts(players.iter().map(Vec::as_slice)) {
            let instance =
                Arc::new(Instance { cast: cast.clone(), message, values: values.clone() });
            cast.players.iter().for_each(|player| player.port.deliver(&instance));
        }
        Ok(())
    }
}

impl<P: Protocol> Casting<P> {
    /// Casts an agent in a role. That compiles only if the agent `plays` it.
    pub fn cast<N: RoleName<P>, A: Plays<N::Role>>(mut self, _role: N, agent: &Addr<A>) -> Self {
        self.players.push(port::<P, N, A>(agent));
        self
    }

    /// Casts several agents in one role.
    pub fn cast_all<'a, N: RoleName<P>, A: Plays<N::Role>>(
        mut self,
        _role: N,
        agents: impl IntoIterator<Item = &'a Addr<A>>,
    ) -> Self {
        self.players.extend(agents.into_iter().map(port::<P, N, A>));
        self
    }

    /// Casts a player that is in another process.
    #[cfg(feature = "udp")]
    pub(crate) fn cast_port(mut self, role: usize, port: Arc<dyn Port>) -> Self {
        self.stage.networked = true;
        self.players.push((role, port));
        self
    }

    /// How long a role keeps an enactment in which nothing happens, if it cannot tell that the
    /// enactment is over. Expiry is reported. The default is seven days.
    pub fn expire_after(mut self, idle: Duration) -> Self {
        self.stage.expiry = idle;
        self
    }

    /// How many freed enactments each role remembers, and for how long, so as to ignore late
    /// duplicates. The default is 100,000, for an hour.
    pub fn retain(mut self, count: usize, time: Duration) -> Self {
        self.stage.retention = Retention { count, time };
        self
    }

    /// Opens the space.
    ///
    /// # Errors
    /// If a role has too few players or too many, or one has ended.
    pub fn open(self) -> Result<Space<P>, SpaceError> {
        self.open_if(true)
    }

    /// Opens the space even if some roles lack players. It becomes ready once they have joined.
    ///
    /// # Errors
    /// If a role has too many players, or one has ended.
    pub fn open_waiting(self) -> Result<Space<P>, SpaceError> {
        self.open_if(false)
    }

    fn open_if(self, must_be_ready: bool) -> Result<Space<P>, SpaceError> {
        let stage = Arc::new(self.stage);
        stage.admit(self.players, must_be_ready).map(|()| Space(stage, PhantomData))
    }
}

impl Stage {
    fn shortage(&self, company: &Company) -> Option<SpaceError> {
        let mut roles = self.schema.roles.iter().zip(&company.players);
        roles
            .find(|(role, players)| players.len() < role.min)
            .map(|(role, _)| SpaceError::TooFew { role: role.name, min: role.min })
    }

    fn opens(&self, role: usize) -> bool {
        self.schema.sent_by(role).any(|(_, message)| message.opens())
    }

    /// Every choice of one player from each list.
    fn casts<'a>(self: &Arc<Self>, choices: impl Iterator<Item = &'a [Player]>) -> Vec<Arc<Cast>> {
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

    /// The one cast of a networked space, if every role has its player.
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
        } else if self.networked && !company.players[role].is_empty() {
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

impl<P> Clone for Space<P> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

opaque_debug!(Space<P>, Casting<P>);

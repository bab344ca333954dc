//! Spaces, as users open, join and leave them.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::cast::{Player, Port};
use super::instance::Instance;
use super::roles::Local;
use super::stage::{Company, MOST_CASTS, Stage};
use super::tombstones::Retention;
use super::typed::{self, Inputs, Plays, Protocol, Role, RoleName};
use crate::show::opaque_debug;
use crate::sync::lock;
use crate::time::hours;
use crate::{Addr, Failure, Peer};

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
    /// A space with a player over UDP was given two players for one role.
    #[error(
        "a space with a player over UDP has one player for each role, because its name is all that \
         tells casts apart on the network; open a space of another name for each `{0}`"
    )]
    SeveralCasts(&'static str),
    /// Another space is on the network under the same name, at the same address.
    #[error("there is already a space named `{0}` at `{1}`")]
    NameTaken(String, Peer),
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
            one_cast: false,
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
            let instance = Arc::new(Instance::new(cast.clone(), message, values.clone()));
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
    #[cfg(feature = "remote")]
    pub(crate) fn cast_port(mut self, role: usize, port: Arc<dyn Port>, one_cast: bool) -> Self {
        self.stage.one_cast |= one_cast;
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

impl<P> Clone for Space<P> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

opaque_debug!(Space<P>, Casting<P>);

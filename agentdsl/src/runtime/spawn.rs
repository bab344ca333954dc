//! Puts an agent in a mailbox and starts it.

use std::sync::Arc;

use super::running::{Restart, Running};
use super::world::World;
use crate::goal::depth;
use crate::mail::cell::Cell;
use crate::show::opaque_debug;
use crate::{Addr, Agent, Exit, Failure, Reserved};

/// Why an agent could not be spawned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SpawnError {
    /// Another agent has that name.
    #[error("there is already an agent named `{0}`")]
    NameTaken(String),
    /// The system is shutting down, or has.
    #[error("the system has shut down")]
    ShutDown,
    /// The agent panicked before its `start` plan's first wait.
    #[error("the agent did not start: {0}")]
    Panicked(Failure),
    /// Too many `start` plans are spawning inside one another.
    #[error("`start` plans that spawn are nested too deeply; spawn from a `!!goal` instead")]
    TooDeep,
}

/// What can be spawned: an agent, or [`Restarting`] around a way to make one.
pub trait Spawnable: Sized {
    /// The agent's type.
    type Agent: Agent;

    #[doc(hidden)]
    fn into_parts(self) -> (Self::Agent, Option<Restarting<Self::Agent>>);
}

impl<A: Agent> Spawnable for A {
    type Agent = A;

    fn into_parts(self) -> (A, Option<Restarting<A>>) {
        (self, None)
    }
}

/// An agent that is made anew after a panic, at the same address and with its unread mail.
///
/// One that panics before its `start` plan first waits is not.
pub struct Restarting<A>(Restart<A>);

impl<A: Agent> Restarting<A> {
    /// Calls `make` for the first agent and for up to `limit` replacements.
    pub fn new(limit: u32, make: impl FnMut() -> A + Send + 'static) -> Self {
        Self(Restart { make: Box::new(make), left: limit })
    }
}

impl<A: Agent> Spawnable for Restarting<A> {
    type Agent = A;

    fn into_parts(mut self) -> (A, Option<Self>) {
        ((self.0.make)(), Some(self))
    }
}

impl World {
    pub(crate) fn spawn<S: Spawnable>(
        self: &Arc<Self>,
        name: Option<String>,
        agent: S,
    ) -> Result<Addr<S::Agent>, SpawnError> {
        let _level = depth::Level::enter().ok_or(SpawnError::TooDeep)?;
        let parts = agent.into_parts();
        start(self.register(name.map(String::into_boxed_str), true)?, parts)
    }

    pub(crate) fn reserve<A: Agent>(
        self: &Arc<Self>,
        name: String,
    ) -> Result<Reserved<A>, SpawnError> {
        self.register(Some(name.into()), false).map(Reserved::new)
    }
}

pub(crate) fn start<A: Agent>(
    cell: Arc<Cell<A>>,
    (agent, restart): (A, Option<Restarting<A>>),
) -> Result<Addr<A>, SpawnError> {
    match Running::new(cell.clone(), restart.map(|it| it.0)).start(agent) {
        Ok(Some(awake)) => cell.identity.world.schedule(awake),
        Err(Exit::Panicked(failure)) => return Err(SpawnError::Panicked(failure)),
        Ok(None) | Err(Exit::Stopped) => {}
    }
    Ok(Addr(cell))
}

opaque_debug!(Restarting<A>);

//! What one agent believes and is doing, as text. Taking a snapshot changes nothing in the agent.

use serde::Serialize;

use crate::Peer;
use crate::behaviour::snapshot::Behaviour;
use crate::belief::columns::Probe;
use crate::belief::facts::{Facts, Store, View};
use crate::goal::snapshot::Goal;
use crate::protocol::snapshot::Enactment;
use crate::runtime::program::Program;
use crate::runtime::turn;
use crate::show::opaque_debug;

/// The most facts of one belief, and the most goals, behaviours or enactments, that are listed.
pub(crate) const MOST: usize = 500;

#[derive(Default, Serialize)]
pub(crate) struct Snapshot {
    beliefs: Beliefs,
    /// One stack for each intention, outermost goal first.
    goals: Listed<Vec<Goal>>,
    pub behaviours: Listed<Behaviour>,
    enactments: Listed<Enactment>,
}

/// The start of a list, which bounds the time that a snapshot takes from its agent.
#[derive(Serialize)]
pub(crate) struct Listed<T> {
    pub items: Vec<T>,
    pub cut: bool,
}

/// An agent's beliefs, and the rules whose facts it keeps.
#[derive(Default, Serialize)]
pub struct Beliefs(Vec<Belief>);

#[derive(Serialize)]
struct Belief {
    name: &'static str,
    derived: bool,
    facts: Listed<String>,
}

impl Snapshot {
    pub(crate) fn of<A: Program>(agent: &A) -> Self {
        let mut snapshot = Self::default();
        agent.show_beliefs(&mut snapshot.beliefs);
        if let Some(more) = &agent.mind().more {
            snapshot.goals = more.goals.stacks();
            snapshot.behaviours = more.subscribers.views().into_iter().map(Behaviour::of).collect();
            snapshot.enactments = more.roles.enactments().collect();
        }
        snapshot
    }

    /// For an agent of a `Sim`, where a message that asked for it would change the run.
    ///
    /// The outer `None` means that the agent is not within this thread's reach, and the inner that
    /// a plan has its state.
    pub(crate) fn in_place(agent: &Peer) -> Option<Option<Self>> {
        let cell = agent.0.as_ref().filter(|cell| !cell.is_closed())?;
        cell.snapshot().or_else(|| {
            // One that has just had its turn is among the last.
            turn::ready(|ready| {
                let task =
                    ready.iter().rev().find(|it| std::ptr::eq(it.identity(), cell.identity()));
                task.map(|task| task.snapshot())
            })
        })
    }
}

impl Beliefs {
    /// Adds one belief or rule.
    pub fn add<F: Store>(
        &mut self,
        name: &'static str,
        derived: bool,
        facts: &Facts<F>,
        show: fn(&F::Row) -> String,
    ) {
        let rows = facts.0.candidates(View::Now, Probe::ALL);
        self.0.push(Belief { name, derived, facts: rows.map(show).collect() });
    }
}

impl<T> Default for Listed<T> {
    fn default() -> Self {
        Self { items: Vec::new(), cut: false }
    }
}

impl<T> FromIterator<T> for Listed<T> {
    fn from_iter<I: IntoIterator<Item = T>>(all: I) -> Self {
        let mut all = all.into_iter().fuse();
        Self { items: all.by_ref().take(MOST).collect(), cut: all.next().is_some() }
    }
}

opaque_debug!(Beliefs);

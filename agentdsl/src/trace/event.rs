//! What a trace is made of.

use std::any::TypeId;
use std::panic::Location;
use std::time::Duration;

use crate::{BehaviourView, Exit, Failure, NodeStatus, Peer};

/// One thing that an agent did, or that happened to it. It prints as one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Event {
    /// Its number, which is higher than its cause's.
    pub id: EventId,
    /// When, by the driver's clock.
    pub time: Duration,
    /// Whose it is: the outside's, for what ordinary code sends.
    pub agent: Peer,
    /// The event that led to it, unless that came from outside or before anyone listened.
    pub cause: Option<EventId>,
    /// The line of the user's code that it is about.
    pub location: Option<&'static Location<'static>>,
    /// What happened.
    pub what: What,
}

/// An event's number, counted from 1 in each driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EventId(pub std::num::NonZeroU64);

/// What an [`Event`] is.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text names its fields")]
pub enum What {
    /// The agent, whose type is named `kind`, has started or been restarted.
    Spawned { kind: &'static str },
    /// It has ended.
    Ended { exit: Exit },
    /// It sent `to` a message, a goal or a belief.
    Sent { to: Peer, manner: Manner, item: Shown },
    /// It took a message from its mailbox.
    Received { from: Peer, message: Shown },
    /// It answered a request, or failed it.
    Answered { to: Peer, failure: Option<Failure> },
    /// It came to believe a fact, or a rule that a plan observes derived one.
    Believed { fact: Shown },
    /// It no longer does.
    Forgot { fact: Shown },
    /// It chose the plan at the event's location, after the contexts of these had failed.
    Plan { passed_over: Vec<Rejection> },
    /// No plan applies to the event's cause. These are the plans whose triggers matched.
    NoPlan { rejections: Vec<Rejection> },
    /// A goal's plan failed. The goal may still recover.
    PlanFailed { failure: Failure },
    /// It began to pursue a goal, as a sub-goal of the one adopted in `parent`, or else on its own.
    Adopted { goal: Shown, parent: Option<EventId> },
    /// The goal that it `adopted` in that event has ended.
    GoalEnded { goal: Shown, adopted: EventId, ending: Ending },
    /// It added or began to perform a behaviour.
    BehaviourStarted { view: BehaviourView },
    /// That behaviour has ended, in any way.
    BehaviourEnded { view: BehaviourView },
    /// A state machine entered a state.
    Entered { view: BehaviourView, state: &'static str },
    /// The node at this place in [`BehaviourView::nodes`] started or ended.
    Node { view: BehaviourView, node: usize, label: &'static str, status: NodeStatus },
    /// It may now send this protocol message.
    Enabled { step: Step },
    /// It sent one.
    Emitted { step: Step, to: Vec<Peer> },
    /// It took one in.
    Observed { step: Step, from: Peer },
    /// A [`Report`](crate::Report) was made about it.
    Reported { failure: Failure },
}

/// How something was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Manner {
    /// A message.
    Send,
    /// A message that wants an answer.
    Ask,
    /// A goal.
    Achieve,
    /// A belief.
    Tell,
    /// A belief's withdrawal.
    Untell,
}

/// How a goal ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Ending {
    /// It succeeded, or recovered.
    Achieved,
    /// Its plan's last step was the same goal, which takes its place.
    Continued,
    /// It failed.
    Failed(Failure),
    /// It was cut short.
    Cancelled,
}

/// A message, a goal or a fact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shown {
    pub(super) ty: TypeId,
    pub(super) text: String,
}

impl Shown {
    /// Whether it is a `T`.
    #[must_use]
    pub fn is<T: 'static>(&self) -> bool {
        self.ty == TypeId::of::<T>()
    }

    /// Its `Debug` text, cut at 1 KiB, or its type's name if it has none.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// Why a plan whose trigger matched was not chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejection {
    /// The plan.
    pub plan: &'static Location<'static>,
    /// The furthest part of its context that was reached, and was false, as it was written.
    pub part: &'static str,
}

/// A protocol message in one enactment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// `Protocol/message`.
    pub message: &'static str,
    /// The space's name.
    pub space: String,
    /// The name and the `Debug` text of each key that has a value. Other values may be secret.
    pub keys: Vec<(&'static str, String)>,
    /// The parameters that it binds.
    pub binds: Vec<&'static str>,
}

//! What the page is told. A live page gets many updates, and a saved one has a single large one.
//!
//! `page/model.js` has the same types.

use std::collections::BTreeMap;
use std::panic::Location;
use std::time::Duration;

use serde::Serialize;

use super::table::Table;
use crate::show::shown;
use crate::trace::{Ending, Event, Manner, What};
use crate::{Exit, Failure, NodeStatus, Peer};

#[derive(Default, Serialize)]
pub(super) struct Update {
    /// The name and the type of each agent that the rest mentions.
    pub agents: BTreeMap<u64, (String, &'static str)>,
    pub events: Vec<Entry>,
    /// Each point that the page can show: its last event, and its time.
    pub moments: Vec<(u64, f64)>,
    /// A moment, an agent, and how many messages it has from then on.
    pub mailboxes: Vec<(usize, u64, u32)>,
    /// Likewise, with a snapshot's place in the table, if the agent could be read.
    pub snapshots: Vec<(usize, u64, Option<usize>)>,
    pub table: Table,
}

#[derive(Serialize)]
pub(super) struct Entry {
    id: u64,
    time: f64,
    agent: u64,
    kind: &'static str,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    arrow: Option<Arrow>,
    /// The false part of each context, and its plan's line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rejections: Vec<(&'static str, String)>,
    /// A failure in full, with its goal stack.
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
}

/// A message in the sequence chart.
#[derive(Serialize)]
struct Arrow {
    to: Vec<u64>,
    label: String,
}

impl Update {
    /// The agent's number, which the page now has a name for.
    pub(super) fn mention(&mut self, agent: &Peer) -> u64 {
        let kind = match &agent.0 {
            None => "",
            Some(_) if agent.abroad().is_some() => "remote",
            Some(cell) => cell.kind(),
        };
        self.agents.entry(number(agent)).or_insert_with(|| (agent.to_string(), kind));
        number(agent)
    }

    pub(super) fn add(&mut self, event: &Event) {
        let (text, rejections) = match &event.what {
            What::Plan { passed_over } => ("chose a plan".into(), &passed_over[..]),
            What::NoPlan { rejections } if !rejections.is_empty() => {
                ("had no plan that applies".into(), &rejections[..])
            }
            what => (cut(what), &[][..]),
        };
        let arrow = arrow(event)
            .map(|(to, label)| Arrow { to: to.iter().map(|it| self.mention(it)).collect(), label });
        let entry = Entry {
            id: event.id.0.get(),
            time: event.time.as_secs_f64(),
            agent: self.mention(&event.agent),
            kind: kind(&event.what),
            text,
            cause: event.cause.map(|it| it.0.get()),
            at: event.location.map(line),
            arrow,
            rejections: rejections.iter().map(|it| (it.part, line(it.plan))).collect(),
            failure: failure(event).map(cut),
        };
        self.events.push(entry);
    }

    pub(super) fn mark(&mut self, last_event: u64, time: Duration) {
        self.moments.push((last_event, time.as_secs_f64()));
    }
}

/// A remote agent's id is a hash with its top bit set, and too large for JavaScript.
pub(super) fn number(agent: &Peer) -> u64 {
    if agent.id() >> 63 == 0 { agent.id() } else { agent.id() >> 12 }
}

/// Whom a message went to.
pub(super) fn recipients(event: &Event) -> &[Peer] {
    match &event.what {
        What::Sent { to, .. } | What::Answered { to, .. } => std::slice::from_ref(to),
        What::Emitted { to, .. } => to,
        _ => &[],
    }
}

/// What went wrong, if this is the event that counts it as one of the agent's failures.
pub(super) fn failure(event: &Event) -> Option<&Failure> {
    match &event.what {
        // The plans that a failure climbs through are not counted again.
        What::PlanFailed { failure } if failure.stack().iter().any(|it| it.plan.is_some()) => None,
        What::PlanFailed { failure } | What::Reported { failure } => Some(failure),
        _ => None,
    }
}

fn arrow(event: &Event) -> Option<(&[Peer], String)> {
    let label = match &event.what {
        What::Sent { manner: Manner::Send, item, .. } => item.to_string(),
        What::Sent { manner, item, .. } => {
            format!("{} {item}", format!("{manner:?}").to_lowercase())
        }
        What::Answered { failure: None, .. } => "answer".into(),
        What::Answered { failure: Some(why), .. } => format!("failed: {}", cut(why.cause())),
        What::Emitted { step, .. } => {
            let text = step.to_string();
            text.split_once('/').map_or(&*text, |(_protocol, message)| message).into()
        }
        _ => return None,
    };
    Some((recipients(event), label))
}

fn kind(what: &What) -> &'static str {
    match what {
        What::Spawned { .. } => "spawned",
        What::Ended { exit: Exit::Stopped } => "stopped",
        What::Ended { .. } => "panicked",
        What::PlanFailed { .. }
        | What::Reported { .. }
        | What::Answered { failure: Some(_), .. }
        | What::GoalEnded { ending: Ending::Failed(_), .. }
        | What::Node { status: NodeStatus::Failed, .. } => "failure",
        What::Sent { .. } | What::Received { .. } => "message",
        What::Answered { .. } => "answer",
        What::Believed { .. } | What::Forgot { .. } => "belief",
        What::Plan { .. } => "plan",
        What::NoPlan { .. } => "no-plan",
        What::Adopted { .. } | What::GoalEnded { .. } => "goal",
        What::BehaviourStarted { .. }
        | What::BehaviourEnded { .. }
        | What::Entered { .. }
        | What::Node { .. } => "behaviour",
        What::Enabled { .. } | What::Emitted { .. } | What::Observed { .. } => "protocol",
    }
}

fn line(at: &Location<'_>) -> String {
    format!("{}:{}", at.file(), at.line())
}

/// A failure's text is a user's, and may be of any length.
fn cut(value: &(impl std::fmt::Display + ?Sized)) -> String {
    shown(&format_args!("{value}"))
}

//! Cuts a run that goes wrong down to the events that make it go wrong.

use std::mem;

use super::net::{Action, EventId, FactId, Net};
use super::run::Run;
use crate::protocol::model::{MessageId, ParameterId};

/// Why a protocol is not safe.
pub(in crate::protocol) struct Conflict {
    /// Two messages that both bind `parameter`, in the order declared.
    pub(in crate::protocol) messages: [MessageId; 2],
    pub(in crate::protocol) parameter: ParameterId,
    /// A run that sends both.
    pub(in crate::protocol) run: Vec<Action>,
}

/// Why a protocol is not live.
pub(in crate::protocol) struct DeadEnd {
    pub(in crate::protocol) output: ParameterId,
    /// A run after which nothing can ever bind `output`.
    pub(in crate::protocol) run: Vec<Action>,
    /// The messages that would bind it, then those that they wait for, and so on.
    pub(super) obstacles: Vec<Obstacle>,
}

/// A message that can never be sent, and the parameter that prevents it.
pub(super) struct Obstacle {
    pub(super) message: MessageId,
    pub(super) parameter: ParameterId,
    pub(super) cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cause {
    /// The parameter is `out` or `nil`, and has a value.
    TooLate,
    /// The parameter is `in`, and the messages that would bring it are stuck too.
    Waiting,
    /// The parameter is `in`, and no other message would bring it.
    NoSource,
}

impl Conflict {
    /// `run` must have observed a conflict.
    pub(super) fn ending(run: &Run, net: &Net) -> Self {
        let observed = run.events.iter().find_map(|&event| match net.events[event].action {
            Action::Conflict(messages, parameter) => Some((event, messages, parameter)),
            _ => None,
        });
        let (event, messages, parameter) = observed.expect("the search reached a conflict");
        Self { messages, parameter, run: causes(net.events[event].needs.clone(), run, net) }
    }
}

impl DeadEnd {
    /// No continuation of `run` may bind `output`.
    pub(super) fn after(mut run: Run, output: ParameterId, net: &Net) -> Self {
        finish(&mut run, net);
        let mut obstacles = Vec::new();
        // The true facts that tell the story, and the false ones that are still to be explained.
        let mut shown = Vec::new();
        let mut lacked = vec![Net::bound(output)];
        let mut visited = vec![false; net.events.len()];
        let mut next = 0;
        while let Some(&fact) = lacked.get(next) {
            next += 1;
            for &id in &net.facts[fact].affected_by {
                if mem::replace(&mut visited[id], true) {
                    continue;
                }
                let Some((fact, cause)) = obstruction(id, &run, net) else { continue };
                if cause == Cause::TooLate { &mut shown } else { &mut lacked }.push(fact);
                let event = &net.events[id];
                shown.extend(event.needs.iter().filter(|&&need| run.holds[need]));
                if let (Some(message), Some(parameter)) =
                    (event.action.sent(), net.facts[fact].about)
                {
                    obstacles.push(Obstacle { message, parameter, cause });
                }
            }
        }
        Self { output, run: causes(shown, &run, net), obstacles }
    }
}

/// Extends `run` until nothing is enabled.
fn finish(run: &mut Run, net: &Net) {
    let mut candidates: Vec<EventId> = (0..net.events.len()).rev().collect();
    while let Some(event) = candidates.pop() {
        if run.enables(event, net) {
            for &fact in net.events[event].affects.iter().filter(|&&fact| !run.holds[fact]) {
                candidates.extend(net.facts[fact].needed_by.iter().rev());
            }
            run.push(event, net);
        }
    }
}

/// The fact that best explains why `event` is not enabled after `run`.
fn obstruction(event: EventId, run: &Run, net: &Net) -> Option<(FactId, Cause)> {
    let lacked = || net.events[event].needs.iter().filter(|&&fact| !run.holds[fact]);
    let has_no_source = |fact: FactId| net.facts[fact].affected_by.iter().all(|&it| it == event);
    let forbidden = || net.events[event].forbids.iter().find(|&&fact| run.holds[fact]);
    (lacked().find(|&&fact| has_no_source(fact)).map(|&fact| (fact, Cause::NoSource)))
        .or_else(|| lacked().next().map(|&fact| (fact, Cause::Waiting)))
        .or_else(|| forbidden().map(|&fact| (fact, Cause::TooLate)))
}

/// The part of `run` that made `facts` true. It is a run too: leaving an event out disables only
/// those that need it.
fn causes(mut facts: Vec<FactId>, run: &Run, net: &Net) -> Vec<Action> {
    // For each fact, the events that affected it while it was still false.
    let mut makers = vec![Vec::new(); net.facts.len()];
    let mut replay = Run::empty(net);
    for &event in &run.events {
        for &fact in net.events[event].affects.iter().filter(|&&fact| !replay.holds[fact]) {
            makers[fact].push(event);
        }
        replay.push(event, net);
    }
    let mut kept = vec![false; net.events.len()];
    while let Some(fact) = facts.pop() {
        for event in mem::take(&mut makers[fact]) {
            if !mem::replace(&mut kept[event], true) {
                facts.extend(&net.events[event].needs);
            }
        }
    }
    run.events.iter().filter(|&&event| kept[event]).map(|&event| net.events[event].action).collect()
}

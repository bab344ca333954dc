//! How the events of a [`Net`] happen.

use super::net::{EventId, FactId, Net, Rule};

/// Some events in the order in which they happened, and the facts that they made true.
#[derive(Clone)]
pub(super) struct Run {
    pub(super) events: Vec<EventId>,
    pub(super) holds: Vec<bool>,
}

impl Run {
    pub(super) fn empty(net: &Net) -> Self {
        Self { events: Vec::new(), holds: vec![false; net.facts.len()] }
    }

    pub(super) fn push(&mut self, event: EventId, net: &Net) {
        self.events.push(event);
        let event = &net.events[event];
        for &fact in &event.sets {
            self.holds[fact] = true;
        }
        if !net.rules.is_empty() {
            self.infer(event.sets.clone(), net);
        }
    }

    /// Draws every conclusion that follows from `facts` having become true.
    fn infer(&mut self, mut facts: Vec<FactId>, net: &Net) {
        while let Some(fact) = facts.pop() {
            for &rule in &net.facts[fact].premise_of {
                let Rule { premises, conclusion } = &net.rules[rule];
                if !self.holds[*conclusion] && premises.iter().all(|&premise| self.holds[premise]) {
                    self.holds[*conclusion] = true;
                    facts.push(*conclusion);
                }
            }
        }
    }

    pub(super) fn enables(&self, event: EventId, net: &Net) -> bool {
        for &fact in &net.events[event].needs {
            if !self.holds[fact] {
                return false;
            }
        }
        !self.rules_out(event, net)
    }

    pub(super) fn rules_out(&self, event: EventId, net: &Net) -> bool {
        for &fact in &net.events[event].forbids {
            if self.holds[fact] {
                return true;
            }
        }
        false
    }
}

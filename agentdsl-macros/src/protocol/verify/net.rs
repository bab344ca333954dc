//! Events over facts. A fact starts false, and once true it stays so.

use super::budget::{Budget, Exhausted};
use crate::protocol::model::{MessageId, ParameterId, RoleId};

pub(super) type EventId = usize;
pub(super) type FactId = usize;
pub(super) type RuleId = usize;

pub(super) struct Net {
    pub(super) events: Vec<Event>,
    pub(super) facts: Vec<Fact>,
    pub(super) rules: Vec<Rule>,
}

/// Can happen when all that it needs is true and all that it forbids is false.
pub(super) struct Event {
    pub(super) action: Action,
    /// The fact that this event has happened. It forbids that too, so it happens once.
    pub(super) happened: FactId,
    pub(super) needs: Vec<FactId>,
    pub(super) forbids: Vec<FactId>,
    pub(super) sets: Vec<FactId>,
    /// What it sets, and what rules may then conclude.
    pub(super) affects: Vec<FactId>,
    /// The most steps that it takes to apply.
    pub(super) effort: usize,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::protocol) enum Action {
    Send(MessageId),
    Receive(MessageId, RoleId),
    ReceiveInputs(RoleId),
    /// No role's doing: it observes that both messages were sent, each binding the parameter.
    Conflict([MessageId; 2], ParameterId),
}

impl Action {
    pub(super) fn sent(self) -> Option<MessageId> {
        if let Self::Send(message) = self { Some(message) } else { None }
    }
}

#[derive(Default)]
pub(super) struct Fact {
    /// The parameter that it says is bound, or known to some role.
    pub(super) about: Option<ParameterId>,
    /// It can become true only as one of these happens.
    pub(super) affected_by: Vec<EventId>,
    pub(super) needed_by: Vec<EventId>,
    pub(super) forbidden_by: Vec<EventId>,
    pub(super) premise_of: Vec<RuleId>,
}

/// Unlike an event, a rule takes effect the moment that its premises hold.
pub(super) struct Rule {
    pub(super) premises: Vec<FactId>,
    pub(super) conclusion: FactId,
}

impl Net {
    /// A net with only the facts that each parameter is [bound](Self::bound).
    pub(super) fn new(parameters: usize) -> Self {
        let facts = (0..parameters).map(|id| Fact { about: Some(id), ..Fact::default() });
        Self { events: Vec::new(), facts: facts.collect(), rules: Vec::new() }
    }

    /// The fact that some role has bound `parameter`.
    pub(super) fn bound(parameter: ParameterId) -> FactId {
        parameter
    }

    pub(super) fn add_fact(&mut self, about: Option<ParameterId>) -> FactId {
        self.facts.push(Fact { about, ..Fact::default() });
        self.facts.len() - 1
    }

    pub(super) fn add_event(&mut self, action: Action) -> EventId {
        let (event, happened) = (self.events.len(), self.add_fact(None));
        self.events.push(Event {
            action,
            happened,
            needs: Vec::new(),
            forbids: Vec::new(),
            sets: Vec::new(),
            affects: Vec::new(),
            effort: 0,
        });
        self.forbid(event, happened);
        self.set(event, happened);
        event
    }

    pub(super) fn add_rule(&mut self, premises: Vec<FactId>, conclusion: FactId) {
        for &premise in &premises {
            self.facts[premise].premise_of.push(self.rules.len());
        }
        self.rules.push(Rule { premises, conclusion });
    }

    pub(super) fn need(&mut self, event: EventId, fact: FactId) {
        self.events[event].needs.push(fact);
        self.facts[fact].needed_by.push(event);
    }

    pub(super) fn forbid(&mut self, event: EventId, fact: FactId) {
        self.events[event].forbids.push(fact);
        self.facts[fact].forbidden_by.push(event);
    }

    pub(super) fn set(&mut self, event: EventId, fact: FactId) {
        self.events[event].sets.push(fact);
    }

    /// Works out which events affect which facts, once nothing more is to be added.
    pub(super) fn trace_effects(&mut self, budget: &mut Budget) -> Result<(), Exhausted> {
        for (id, event) in self.events.iter_mut().enumerate() {
            let mut reached = event.sets.clone();
            while let Some(fact) = reached.pop() {
                let Fact { affected_by, premise_of, .. } = &mut self.facts[fact];
                if affected_by.last() == Some(&id) {
                    continue;
                }
                affected_by.push(id);
                event.affects.push(fact);
                event.effort += 1;
                for &rule in &*premise_of {
                    reached.push(self.rules[rule].conclusion);
                    event.effort += 2 + self.rules[rule].premises.len();
                }
            }
            budget.spend(4 * event.effort)?;
        }
        Ok(())
    }
}

//! The definitions of safety and liveness, applied to every state with no reduction at all.

use std::collections::BTreeSet;

use crate::protocol::model::{Adornment, Exposure, Message, ParameterId, Protocol, RoleId, Slot};
use crate::protocol::verify::Action;

/// For each role, a bit for each message in its history, and after those one for the inputs.
pub(super) type State = Vec<u32>;

pub(super) struct Exhaustive<'a> {
    protocol: &'a Protocol,
    /// What each message carries, then what the inputs do, and whether as a key.
    carried: Vec<Vec<(ParameterId, bool)>>,
}

impl<'a> Exhaustive<'a> {
    pub(super) fn new(protocol: &'a Protocol) -> Self {
        let of_message = |message: &Message| {
            let slots = message.slots.iter().filter(|slot| slot.adornment != Adornment::Nil);
            slots.map(|slot| (slot.parameter, slot.key)).collect()
        };
        let inputs = protocol.parameters.iter().enumerate();
        let inputs =
            inputs.filter(|(_, it)| it.exposure == Exposure::In).map(|(id, it)| (id, it.key));
        let carried = protocol.messages.iter().map(of_message).chain([inputs.collect()]).collect();
        Self { protocol, carried }
    }

    /// Whether the protocol is safe, and whether it is live.
    pub(super) fn verdict(&self) -> (bool, bool) {
        let ends = self.ends(self.replay(&[]));
        let outputs = || {
            let parameters = self.protocol.parameters.iter().enumerate();
            parameters.filter(|(_, it)| it.exposure == Exposure::Out).map(|(id, _)| id)
        };
        let safe = ends.iter().all(|end| !self.has_conflict(end));
        (safe, ends.iter().all(|end| outputs().all(|output| self.is_bound(end, output))))
    }

    /// The state after `run`, each step of which must be possible.
    pub(super) fn replay(&self, run: &[Action]) -> State {
        let mut state = vec![0; self.protocol.roles.len()];
        for &action in run {
            let (role, schema) = match action {
                Action::Send(message) => (self.protocol.messages[message].sender, message),
                Action::Receive(message, role) => (role, message),
                Action::ReceiveInputs(role) => (role, self.protocol.messages.len()),
                Action::Conflict(..) => panic!("a conflict is no step of a run"),
            };
            assert!(self.can_learn(&state, role, schema), "{action:?} is not possible in {run:?}");
            state[role] |= 1 << schema;
        }
        state
    }

    /// Every state after `start` in which nothing more can happen.
    pub(super) fn ends(&self, start: State) -> Vec<State> {
        let (mut seen, mut pending, mut ends) = (BTreeSet::new(), vec![start], Vec::new());
        while let Some(state) = pending.pop() {
            let mut is_end = true;
            for role in 0..state.len() {
                for schema in (0..self.carried.len()).filter(|&it| self.can_learn(&state, role, it))
                {
                    is_end = false;
                    let mut next = state.clone();
                    next[role] |= 1 << schema;
                    if seen.insert(next.clone()) {
                        pending.push(next);
                    }
                }
            }
            if is_end {
                ends.push(state);
            }
        }
        ends
    }

    pub(super) fn is_bound(&self, state: &State, parameter: ParameterId) -> bool {
        self.sent(state).any(|message| slot(message, parameter).is_some_and(is_out))
    }

    pub(super) fn has_conflict(&self, state: &State) -> bool {
        let conflict = |one: &Message, other: &Message| {
            let pairs = || one.slots.iter().filter_map(|a| Some((a, slot(other, a.parameter)?)));
            one.sender != other.sender
                && pairs().any(|(a, b)| is_out(a) && is_out(b))
                && pairs().any(|(a, b)| {
                    let carried = a.adornment != Adornment::Nil && b.adornment != Adornment::Nil;
                    carried && (a.key || b.key) && !(is_out(a) && is_out(b))
                })
        };
        self.sent(state).any(|one| self.sent(state).any(|other| conflict(one, other)))
    }

    fn sent(&self, state: &State) -> impl Iterator<Item = &'a Message> {
        let messages = self.protocol.messages.iter().enumerate();
        messages.filter(|(id, it)| state[it.sender] & (1 << id) != 0).map(|(_, message)| message)
    }

    /// Whether `role` can now add an instance of `schema` to its history.
    fn can_learn(&self, state: &State, role: RoleId, schema: usize) -> bool {
        if state[role] & (1 << schema) != 0 {
            return false;
        }
        let Some(message) = self.protocol.messages.get(schema) else {
            return !self.carried[schema].is_empty();
        };
        if role != message.sender {
            return message.recipients.contains(&role)
                && state[message.sender] & (1 << schema) != 0;
        }
        let known = self.known(state, message);
        message.slots.iter().all(|slot| match slot.adornment {
            Adornment::In => known.contains(&slot.parameter),
            Adornment::Out if slot.key => !self.is_bound(state, slot.parameter),
            Adornment::Out | Adornment::Nil => !known.contains(&slot.parameter),
        })
    }

    /// What the sender knows for the one form that `message` has in this enactment.
    fn known(&self, state: &State, message: &Message) -> BTreeSet<ParameterId> {
        let is_form_key =
            |parameter| slot(message, parameter).is_some_and(|slot| slot.key && !is_out(slot));
        let mut known = BTreeSet::new();
        loop {
            let before = known.len();
            for (schema, carried) in self.carried.iter().enumerate() {
                if state[message.sender] & (1 << schema) != 0
                    && (carried.iter().any(|&(parameter, _)| is_form_key(parameter))
                        || carried.iter().all(|(parameter, key)| !key || known.contains(parameter)))
                {
                    known.extend(carried.iter().map(|&(parameter, _)| parameter));
                }
            }
            if known.len() == before {
                return known;
            }
        }
    }
}

fn slot(message: &Message, parameter: ParameterId) -> Option<&Slot> {
    message.slots.iter().find(|slot| slot.parameter == parameter)
}

fn is_out(slot: &Slot) -> bool {
    slot.adornment == Adornment::Out
}

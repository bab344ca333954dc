//! Restates a protocol as a [`Net`].
//!
//! The rule for what a role knows is applied here, once. The search sees only its result.

use std::collections::BTreeMap;

use super::budget::{Budget, Exhausted};
use super::net::{Action, EventId, FactId, Net};
use crate::protocol::model::{
    Adornment, Exposure, Message, MessageId, ParameterId, Protocol, RoleId, Slot,
};

/// What it costs to add a part to the net, which allocates, in steps of the budget.
const PART_COST: usize = 50;

/// A message, or the inputs, which are numbered after the last message.
type SchemaId = usize;

#[derive(Default)]
struct Schema {
    carried: Vec<ParameterId>,
    keys: Vec<ParameterId>,
}

/// An event by which an instance enters a role's history.
#[derive(Clone, Copy)]
struct Lesson {
    schema: SchemaId,
    event: EventId,
}

/// What one role can know for the forms that have one set of `in` keys.
#[derive(Default)]
struct View {
    /// For each parameter, the events that teach it by an instance which is always related.
    direct: BTreeMap<ParameterId, Vec<EventId>>,
    /// For each parameter, the lessons that teach it if their own keys are known.
    indirect: BTreeMap<ParameterId, Vec<Lesson>>,
    /// The fact that a parameter is known, for those that have been asked about.
    known: BTreeMap<ParameterId, FactId>,
    /// Parameters in `known` whose rules are still to be added.
    unexplained: Vec<ParameterId>,
}

pub(super) struct Encoder<'a> {
    protocol: &'a Protocol,
    net: Net,
    schemas: Vec<Schema>,
    /// For each message, the event that sends it.
    sends: Vec<EventId>,
    /// For each role, its lessons in ascending order of event.
    lessons: Vec<Vec<Lesson>>,
    /// For each parameter, the messages that bind it.
    binders: Vec<Vec<MessageId>>,
    budget: &'a mut Budget,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(protocol: &'a Protocol, budget: &'a mut Budget) -> Result<Self, Exhausted> {
        let mut encoder = Self {
            protocol,
            net: Net::new(protocol.parameters.len()),
            schemas: Vec::new(),
            sends: Vec::new(),
            lessons: vec![Vec::new(); protocol.roles.len()],
            binders: vec![Vec::new(); protocol.parameters.len()],
            budget,
        };
        let mut by_view = BTreeMap::<_, Vec<MessageId>>::new();
        for (id, message) in protocol.messages.iter().enumerate() {
            encoder.add_message(id)?;
            let keys = message.slots.iter().filter(|it| it.key && it.adornment == Adornment::In);
            let mut keys: Vec<_> = keys.map(|slot| slot.parameter).collect();
            keys.sort_unstable();
            by_view.entry((message.sender, keys)).or_default().push(id);
        }
        encoder.add_inputs();
        for ((role, keys), messages) in by_view {
            let mut view = encoder.view(role, &keys)?;
            for message in messages {
                encoder.add_conditions(message, &mut view);
            }
            encoder.add_rules(&mut view)?;
        }
        Ok(encoder)
    }

    /// Adds a fact that can become true exactly when two conflicting messages have been sent.
    pub(super) fn watch_for_conflicts(&mut self) -> Result<FactId, Exhausted> {
        let Self { net, protocol: Protocol { messages, .. }, .. } = self;
        let conflict = net.add_fact(None);
        for (parameter, binders) in self.binders.iter().enumerate() {
            for (position, &second) in binders.iter().enumerate() {
                self.budget.spend(position)?;
                for &first in &binders[..position] {
                    let (one, other) = (&messages[first], &messages[second]);
                    if one.sender == other.sender {
                        continue;
                    }
                    self.budget.spend(2 * PART_COST + one.slots.len() * other.slots.len())?;
                    if share_a_key(one, other) {
                        let event = net.add_event(Action::Conflict([first, second], parameter));
                        net.need(event, net.events[self.sends[first]].happened);
                        net.need(event, net.events[self.sends[second]].happened);
                        net.set(event, conflict);
                    }
                }
            }
        }
        Ok(conflict)
    }

    pub(super) fn finish(mut self) -> Result<Net, Exhausted> {
        self.net.trace_effects(self.budget)?;
        Ok(self.net)
    }

    fn add_message(&mut self, id: MessageId) -> Result<(), Exhausted> {
        let message = &self.protocol.messages[id];
        self.budget.spend(PART_COST * (1 + message.recipients.len() + message.slots.len()))?;
        let send = self.net.add_event(Action::Send(id));
        self.sends.push(send);
        self.lessons[message.sender].push(Lesson { schema: id, event: send });
        // A role learns nothing from a message that it sent to itself.
        for &role in message.recipients.iter().filter(|&&role| role != message.sender) {
            let receive = self.net.add_event(Action::Receive(id, role));
            self.net.need(receive, self.net.events[send].happened);
            self.lessons[role].push(Lesson { schema: id, event: receive });
        }

        let mut schema = Schema::default();
        for slot in message.slots.iter().filter(|slot| slot.adornment != Adornment::Nil) {
            schema.carried.push(slot.parameter);
            schema.keys.extend(slot.key.then_some(slot.parameter));
            if slot.adornment == Adornment::Out {
                self.net.set(send, Net::bound(slot.parameter));
                self.binders[slot.parameter].push(id);
            }
        }
        self.schemas.push(schema);
        Ok(())
    }

    fn add_inputs(&mut self) {
        let mut schema = Schema::default();
        for (id, parameter) in self.protocol.parameters.iter().enumerate() {
            if parameter.exposure == Exposure::In {
                schema.carried.push(id);
                schema.keys.extend(parameter.key.then_some(id));
            }
        }
        if !schema.carried.is_empty() {
            for (role, lessons) in self.lessons.iter_mut().enumerate() {
                let event = self.net.add_event(Action::ReceiveInputs(role));
                lessons.push(Lesson { schema: self.schemas.len(), event });
            }
            self.schemas.push(schema);
        }
    }

    fn view(&mut self, role: RoleId, form_keys: &[ParameterId]) -> Result<View, Exhausted> {
        let mut view = View::default();
        let mut unrelated = Vec::new();
        for &lesson in &self.lessons[role] {
            let Schema { carried, keys } = &self.schemas[lesson.schema];
            self.budget.spend(PART_COST * carried.len())?;
            if keys.is_empty() || carried.iter().any(|it| form_keys.binary_search(it).is_ok()) {
                for &parameter in carried {
                    view.direct.entry(parameter).or_default().push(lesson.event);
                }
            } else {
                unrelated.push(lesson);
            }
        }
        // Leave out the lessons whose keys the role could never come to know.
        loop {
            let before = unrelated.len();
            let keys = unrelated.iter().map(|lesson| self.schemas[lesson.schema].keys.len());
            self.budget.spend(PART_COST * keys.sum::<usize>())?;
            unrelated.retain(|&lesson| {
                let Schema { carried, keys } = &self.schemas[lesson.schema];
                let taught = |key| view.direct.contains_key(key) || view.indirect.contains_key(key);
                let related = keys.iter().all(taught);
                for &parameter in carried.iter().filter(|it| related && !keys.contains(it)) {
                    view.indirect.entry(parameter).or_default().push(lesson);
                }
                !related
            });
            if unrelated.len() == before {
                return Ok(view);
            }
        }
    }

    /// Makes sending a message depend on what its sender knows.
    fn add_conditions(&mut self, message: MessageId, view: &mut View) {
        let send = self.sends[message];
        for &Slot { parameter, adornment, key, .. } in &self.protocol.messages[message].slots {
            let fact = match adornment {
                Adornment::Out if key => Net::bound(parameter),
                _ => self.known(parameter, view),
            };
            match adornment {
                Adornment::In => self.net.need(send, fact),
                Adornment::Out | Adornment::Nil => self.net.forbid(send, fact),
            }
        }
    }

    fn known(&mut self, parameter: ParameterId, view: &mut View) -> FactId {
        *view.known.entry(parameter).or_insert_with(|| {
            let teachers = view.direct.get(&parameter).map_or(&[][..], Vec::as_slice);
            // A role that sees every binding as it is made knows the parameter exactly when it is
            // bound. Saying so spares the search from ruling out each message that repeats it.
            let binders = &self.binders[parameter];
            let is_seen = |&binder: &MessageId| teachers.binary_search(&self.sends[binder]).is_ok();
            if !binders.is_empty() && binders.iter().all(is_seen) {
                return Net::bound(parameter);
            }
            let fact = self.net.add_fact(Some(parameter));
            teachers.iter().for_each(|&event| self.net.set(event, fact));
            view.unexplained.push(parameter);
            fact
        })
    }

    fn add_rules(&mut self, view: &mut View) -> Result<(), Exhausted> {
        while let Some(parameter) = view.unexplained.pop() {
            for lesson in view.indirect.remove(&parameter).unwrap_or_default() {
                let keys = self.schemas[lesson.schema].keys.clone();
                self.budget.spend(PART_COST * (1 + keys.len()))?;
                let mut premises = vec![self.net.events[lesson.event].happened];
                premises.extend(keys.into_iter().map(|key| self.known(key, view)));
                self.net.add_rule(premises, view.known[&parameter]);
            }
        }
        Ok(())
    }
}

fn share_a_key(one: &Message, other: &Message) -> bool {
    let shared = |a: &Slot, b: &Slot| {
        use Adornment::{In, Out};
        a.parameter == b.parameter
            && (a.key || b.key)
            && matches!((a.adornment, b.adornment), (In, In | Out) | (Out, In))
    };
    one.slots.iter().any(|a| other.slots.iter().any(|b| shared(a, b)))
}

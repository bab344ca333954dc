//! Answers a live page's questions about a world, and carries out its commands.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::Subject;
use super::gate::{Gate, Order};
use super::journal::{Journal, Pages};
use super::requests::Requests;
use super::update::{Update, failure, number, recipients};
use crate::mail::envelope::Signal;
use crate::runtime::world::World;
use crate::snapshot::Snapshot;
use crate::sync::lock;
use crate::trace::{Event, Listening, What};
use crate::{BehaviourView, Peer, Sim};

const EVENTS_KEPT: usize = 65_536;
/// Failures and agents' ends are also kept apart, where a flood of other events cannot reach them.
const NOTABLE_KEPT: usize = 1024;
/// The most events of each sort in one update.
const EVENTS_SENT: usize = 1000;
const CAUSES_SENT: usize = 100;
const AGENTS_SENT: usize = 100_000;
/// How many behaviours that pages have been shown can still be stopped by their number.
const BEHAVIOURS_KEPT: usize = 4096;

pub(super) struct Live {
    world: Arc<World>,
    /// Only a `Sim` has one.
    gate: Option<Arc<Gate>>,
    events: Arc<Journal>,
    notable: Arc<Journal>,
    requests: Requests,
    behaviours: Mutex<VecDeque<(u64, BehaviourView)>>,
    /// Differs from one inspector to the next.
    hasher: RandomState,
    _listening: Listening,
}

/// What a page has, and what it is looking at.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Question {
    seen: Seen,
    agent: Option<u64>,
    /// The page has yet to get that agent's older events.
    backfill: bool,
    /// An event that the page wants, with its causes.
    why: Option<u64>,
}

#[derive(Default, Deserialize, Serialize)]
struct Seen {
    run: String,
    roster: String,
    events: u64,
    notable: u64,
}

#[derive(Serialize)]
pub(super) struct News {
    seen: Seen,
    /// `live` for a `System`.
    status: &'static str,
    idle: bool,
    population: usize,
    /// The agents that there are now, unless they are the same as before.
    roster: Option<Vec<u64>>,
    /// How many new events the update lacks.
    skipped: u64,
    /// A number to stop it by, for each behaviour in the snapshot.
    behaviours: Vec<u64>,
    update: Update,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Command {
    Sim(Order),
    StopAgent(u64),
    StopBehaviour(u64),
}

impl Live {
    pub(super) fn new(subject: Subject<'_>) -> Self {
        let (world, gate) = match subject {
            Subject::System(system) => (system.world().clone(), None),
            Subject::Sim(sim) => {
                let gate = Arc::new(Gate::new(sim.world().clone()));
                sim.show_to(&gate);
                (sim.world().clone(), Some(gate))
            }
        };
        let [events, notable] = [EVENTS_KEPT, NOTABLE_KEPT].map(Journal::keeping).map(Arc::new);
        let heard = (events.clone(), notable.clone(), gate.clone());
        let _listening = world.listen(Arc::new(move |event: &Event| {
            let (events, notable, gate) = &heard;
            events.add(event);
            if failure(event).is_some() || matches!(event.what, What::Ended { .. }) {
                notable.add(event);
            }
            gate.iter().for_each(|gate| gate.note_event(event.time));
        }));
        let (requests, behaviours, hasher) = Default::default();
        Self { world, gate, events, notable, requests, behaviours, hasher, _listening }
    }

    pub(super) fn gate_of(&self, sim: &Sim) -> Option<&Gate> {
        self.gate.as_deref().filter(|_| Arc::ptr_eq(&self.world, sim.world()))
    }

    pub(super) fn release(&self) {
        self.gate.iter().for_each(|gate| gate.give(None));
    }

    /// Names this run, so that a page which outlives it cannot steer the next by mistake.
    pub(super) fn run(&self) -> String {
        self.hasher.hash_one(()).to_string()
    }

    pub(super) async fn answer(&self, mut question: Question) -> News {
        if question.seen.run != self.run() {
            question.seen = Seen::default();
        }
        // First, so that whatever is shown as paused has all that led up to the pause.
        let (status, idle, time) = self
            .gate
            .as_ref()
            .map_or(("live", false, self.world.driver.now()), |gate| gate.status());
        let mut everyone = self.world.everyone();
        everyone.sort_unstable_by_key(Peer::id);
        let (population, mut update) = (everyone.len(), Update::default());
        everyone.truncate(AGENTS_SENT);

        let mut behaviours = Vec::new();
        if let Some(agent) = everyone.iter().find(|it| Some(it.id()) == question.agent) {
            let snapshot = self.snapshot(agent).await;
            let shown = snapshot.iter().flat_map(|it| &it.behaviours.items);
            behaviours = shown.map(|it| self.number_for(&it.view)).collect();
            update.snapshots.push((0, agent.id(), snapshot.map(|it| update.table.add(&it))));
        }
        let depths = everyone.iter().filter_map(|it| Some((0, it.id(), it.0.as_ref()?.backlog())));
        update.mailboxes = depths.filter(|(_, _, depth)| *depth > 0).collect();
        let roster = self.hasher.hash_one(&everyone).to_string();
        let changed = (roster != question.seen.roster)
            .then(|| everyone.iter().map(|it| update.mention(it)).collect());

        let (events, notable) = (self.events.read(), self.notable.read());
        let chosen = choose(&question, &events, &notable);
        chosen.iter().for_each(|event| update.add(event));
        update.mark(u64::MAX, time);
        News {
            status,
            idle,
            population,
            roster: changed,
            skipped: events
                .total
                .saturating_sub(question.seen.events)
                .saturating_sub(EVENTS_SENT as u64),
            seen: Seen { run: self.run(), roster, events: events.total, notable: notable.total },
            behaviours,
            update,
        }
    }

    async fn snapshot(&self, agent: &Peer) -> Option<Arc<Snapshot>> {
        if self.gate.is_some()
            && let Some(snapshot) = Snapshot::in_place(agent)
        {
            return snapshot.map(Arc::new);
        }
        let cell = agent.0.as_ref()?;
        let answer = self.requests.answer(agent.id(), |answer| match &self.gate {
            Some(gate) => gate.want(agent.clone(), answer),
            None => cell.post_signal(Signal::Snapshot(Box::new(|it| answer.give(it)))),
        });
        answer.await
    }

    fn number_for(&self, behaviour: &BehaviourView) -> u64 {
        let mut known = lock(&self.behaviours);
        if let Some((number, _)) = known.iter().rev().find(|(_, it)| it == behaviour) {
            return *number;
        }
        let number = known.back().map_or(0, |(last, _)| last + 1);
        if known.len() == BEHAVIOURS_KEPT {
            known.pop_front();
        }
        known.push_back((number, behaviour.clone()));
        number
    }

    pub(super) fn obey(&self, command: Command) -> Result<(), &'static str> {
        match command {
            Command::Sim(Order::Run(Some(speed))) if speed <= 0.0 => {
                return Err("the speed must be above zero");
            }
            Command::Sim(order) => {
                self.gate
                    .as_ref()
                    .ok_or("only a `Sim` can be paused or stepped")?
                    .give(Some(order));
            }
            Command::StopAgent(id) => {
                let agent = self.world.everyone().into_iter().find(|it| it.id() == id);
                agent.ok_or("that agent has ended")?.stop();
            }
            Command::StopBehaviour(number) => {
                let known = lock(&self.behaviours);
                let found = known.iter().find(|(it, view)| *it == number && !view.is_finished());
                found.ok_or("that behaviour has ended")?.1.stop();
            }
        }
        Ok(())
    }
}

/// The events that the page lacks and is most likely to show, oldest first.
fn choose<'a>(question: &Question, events: &'a Pages, notable: &'a Pages) -> Vec<&'a Event> {
    let Question { seen, agent, backfill, why } = question;
    let concerns = |event: &&Event| {
        std::iter::once(&event.agent).chain(recipients(event)).any(|it| Some(number(it)) == *agent)
    };
    let is_message = |event: &&Event| !recipients(event).is_empty();
    let own = events.after(if *backfill { 0 } else { seen.events }).filter(concerns);
    let kept: HashMap<_, _> =
        why.iter().flat_map(|_| events.after(0)).map(|it| (it.id.0.get(), it)).collect();
    let causes = std::iter::successors(why.and_then(|id| kept.get(&id).copied()), |event| {
        kept.get(&event.cause?.0.get()).copied()
    });
    let chosen = (events.after(seen.events).take(EVENTS_SENT))
        .chain(events.after(seen.events).filter(is_message).take(EVENTS_SENT / 10))
        .chain(notable.after(seen.notable).take(EVENTS_SENT))
        .chain(own.take(EVENTS_SENT))
        .chain(causes.take(CAUSES_SENT));
    BTreeMap::from_iter(chosen.map(|event| (event.id, event))).into_values().collect()
}

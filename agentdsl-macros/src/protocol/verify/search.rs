//! Looks for a run of a [`Net`] that reaches a fact, or that can never reach it.
//!
//! The search is depth-first, and three things keep it small. None can lose a run that it seeks.
//!
//! 1. It considers only the *open* events: those that may still happen, and could affect the goal.
//! 2. It branches only on a stubborn set of them. See [`Search::branches`].
//! 3. It skips a state whose open events, and the facts that those lack, it has met before. States
//!    that differ only in choices which no longer matter are so explored once.
//!
//! Macros are usually compiled without optimisation, where an iterator adaptor costs several calls
//! for each item. Hence the plain loops.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::budget::{Budget, Exhausted};
use super::net::{EventId, FactId, Net, Rule};
use super::run::Run;

#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// A run that makes the fact true.
    Reach(FactId),
    /// A run after which the fact is false, and no continuation makes it true.
    Avoid(FactId),
}

pub(super) fn search(net: &Net, goal: Goal, budget: &mut Budget) -> Result<Option<Run>, Exhausted> {
    let mut search = Search::new(net, goal, budget);
    let start = Run::empty(net);
    let open = search.relevant(&start, vec![true; net.events.len()])?;
    let mut pending = vec![(start, Rc::new(open))];
    let mut seen = BTreeSet::new();

    while let Some((mut run, open)) = pending.pop() {
        match search.advance(&mut run, &open)? {
            Outcome::Found => return Ok(Some(run)),
            Outcome::Hopeless => {}
            Outcome::Choice { open, branches } => {
                if !seen.insert(search.future(&run, &open)?) {
                    continue;
                }
                let open = Rc::new(open);
                for &event in branches.iter().rev() {
                    search.spend_on_table()?;
                    let mut branch = run.clone();
                    search.extend(&mut branch, event)?;
                    pending.push((branch, Rc::clone(&open)));
                }
            }
        }
    }
    Ok(None)
}

enum Outcome {
    Found,
    Hopeless,
    Choice { open: Vec<EventId>, branches: Vec<EventId> },
}

struct Search<'a> {
    net: &'a Net,
    goal: Goal,
    /// The events that set a fact to be avoided. The run sought has none, and leaves none enabled.
    shunned: Vec<bool>,
    /// The events that the run sought may yet contain: open, and not shunned.
    usable: Vec<bool>,
    /// An event is in the stubborn set being built if its entry equals `generation`.
    member: Vec<usize>,
    generation: usize,
    budget: &'a mut Budget,
}

impl<'a> Search<'a> {
    fn new(net: &'a Net, goal: Goal, budget: &'a mut Budget) -> Self {
        let mut shunned = vec![false; net.events.len()];
        if let Goal::Avoid(fact) = goal {
            for &event in &net.facts[fact].affected_by {
                shunned[event] = true;
            }
        }
        let member = vec![0; net.events.len()];
        Self { net, goal, shunned, usable: Vec::new(), member, generation: 0, budget }
    }

    /// Extends `run` for as long as there is only one event worth trying.
    fn advance(&mut self, run: &mut Run, open: &[EventId]) -> Result<Outcome, Exhausted> {
        let mut open = open.to_vec();
        loop {
            if let Goal::Reach(fact) = self.goal
                && run.holds[fact]
            {
                return Ok(Outcome::Found);
            }
            let possible = self.possible(run, &open)?;
            open = self.relevant(run, possible)?;
            self.usable = vec![false; self.net.events.len()];
            for &event in &open {
                self.usable[event] = !self.shunned[event];
            }

            let length = run.events.len();
            let mut fewest: Option<Vec<EventId>> = None;
            for &seed in &open {
                if !run.enables(seed, self.net) {
                    continue;
                }
                let limit = fewest.as_ref().map_or(usize::MAX, Vec::len);
                match self.branches(run, seed, limit)? {
                    Some(branches) if branches.is_empty() => return Ok(Outcome::Hopeless),
                    Some(branches) if branches.len() == 1 => self.extend(run, branches[0])?,
                    Some(branches) => fewest = Some(branches),
                    None => {}
                }
            }
            if run.events.len() == length {
                return Ok(match (fewest, self.goal) {
                    (Some(branches), _) => Outcome::Choice { open, branches },
                    (None, Goal::Avoid(_)) => Outcome::Found,
                    (None, Goal::Reach(_)) => Outcome::Hopeless,
                });
            }
        }
    }

    fn extend(&mut self, run: &mut Run, event: EventId) -> Result<(), Exhausted> {
        run.push(event, self.net);
        self.budget.spend(self.net.events[event].effort)
    }

    /// Marks those of `events` that could follow `run`, if no event ever disabled another.
    fn possible(&mut self, run: &Run, events: &[EventId]) -> Result<Vec<bool>, Exhausted> {
        let net = self.net;
        self.spend_on_table()?;
        let mut lacking = vec![0_u32; net.events.len()];
        let mut ready = Vec::new();
        for &event in events {
            let needs = &net.events[event].needs;
            self.budget.spend(4 + needs.len() + net.events[event].forbids.len())?;
            if run.rules_out(event, net) {
                continue;
            }
            for &fact in needs {
                lacking[event] += u32::from(!run.holds[fact]);
            }
            if lacking[event] == 0 {
                ready.push(event);
            }
        }

        let mut possible = vec![false; net.events.len()];
        let mut reached = run.holds.clone();
        while let Some(event) = ready.pop() {
            possible[event] = true;
            if self.shunned[event] {
                continue;
            }
            self.budget.spend(4 + net.events[event].affects.len())?;
            for &fact in &net.events[event].affects {
                if reached[fact] {
                    continue;
                }
                reached[fact] = true;
                self.budget.spend(net.facts[fact].needed_by.len())?;
                for &waiting in &net.facts[fact].needed_by {
                    if lacking[waiting] == 1 {
                        ready.push(waiting);
                    }
                    lacking[waiting] = lacking[waiting].saturating_sub(1);
                }
            }
        }
        Ok(possible)
    }

    /// Those of the `candidates` on which the goal depends, in ascending order.
    fn relevant(
        &mut self,
        run: &Run,
        mut candidates: Vec<bool>,
    ) -> Result<Vec<EventId>, Exhausted> {
        let net = self.net;
        self.spend_on_table()?;
        let (Goal::Reach(goal) | Goal::Avoid(goal)) = self.goal;
        let mut settled = run.holds.clone();
        let mut wanted = vec![goal];
        let mut relevant = Vec::new();
        while let Some(fact) = wanted.pop() {
            if settled[fact] {
                continue;
            }
            settled[fact] = true;
            self.budget.spend(net.facts[fact].affected_by.len())?;
            for &id in &net.facts[fact].affected_by {
                if !candidates[id] {
                    continue;
                }
                candidates[id] = false;
                relevant.push(id);
                let event = &net.events[id];
                self.budget.spend(16 + 2 * (event.needs.len() + event.forbids.len()))?;
                wanted.extend_from_slice(&event.needs);
                // To disable an event can help to avoid a fact, but never to reach one.
                if let Goal::Avoid(_) = self.goal {
                    wanted.extend_from_slice(&event.forbids);
                }
            }
        }
        relevant.sort_unstable();
        Ok(relevant)
    }

    /// Enabled events such that, if any run sought extends `run`, one does so by one of them. Gives
    /// up on finding `limit` of them.
    ///
    /// They are the enabled members of a set that holds the enabled event `seed`; for each enabled
    /// member, all that it would disable; and for each other member, all that affects one fact
    /// which it lacks. The first member in a run is then enabled already, and disables nothing
    /// before it, so it can be moved to the front.
    ///
    /// That leaves the runs with no member. One that reaches a fact still does so with `seed` put
    /// in front. One that avoids a fact can be taken to its end, where `seed` has either happened
    /// or been disabled, so it has a member if the set also holds all that would disable `seed`.
    fn branches(
        &mut self,
        run: &Run,
        seed: EventId,
        limit: usize,
    ) -> Result<Option<Vec<EventId>>, Exhausted> {
        let net = self.net;
        self.generation += 1;
        let mut members = Vec::new();
        self.admit(&[seed], &mut members)?;
        if let Goal::Avoid(_) = self.goal {
            for &fact in &net.events[seed].forbids {
                self.admit(&net.facts[fact].affected_by, &mut members)?;
            }
        }

        let mut branches = Vec::new();
        let mut next = 0;
        while let Some(&id) = members.get(next) {
            next += 1;
            let event = &net.events[id];
            self.budget.spend(4 + event.needs.len() + event.forbids.len() + event.affects.len())?;
            if run.rules_out(id, net) {
                continue;
            }
            if let Some(fact) = self.cheapest_lack(run, id)? {
                self.admit(&net.facts[fact].affected_by, &mut members)?;
                continue;
            }
            branches.push(id);
            if branches.len() >= limit {
                return Ok(None);
            }
            for &fact in &event.affects {
                if !run.holds[fact] {
                    self.admit(&net.facts[fact].forbidden_by, &mut members)?;
                }
            }
        }
        Ok(Some(branches))
    }

    fn admit(&mut self, events: &[EventId], members: &mut Vec<EventId>) -> Result<(), Exhausted> {
        for &event in events {
            if self.usable[event] && self.member[event] != self.generation {
                self.member[event] = self.generation;
                members.push(event);
            }
        }
        self.budget.spend(2 + events.len())
    }

    /// Of the facts that `event` lacks, the one that brings the fewest new members with it.
    fn cheapest_lack(&mut self, run: &Run, event: EventId) -> Result<Option<FactId>, Exhausted> {
        let (mut cheapest, mut least) = (None, usize::MAX);
        for &fact in &self.net.events[event].needs {
            if run.holds[fact] {
                continue;
            }
            let setters = &self.net.facts[fact].affected_by;
            self.budget.spend(2 + setters.len())?;
            let mut new = 0;
            for &setter in setters {
                new += usize::from(self.usable[setter] && self.member[setter] != self.generation);
            }
            if new < least {
                (cheapest, least) = (Some(fact), new);
            }
        }
        Ok(cheapest)
    }

    /// All that decides how `run` can go on: which events are open, which facts they lack, and how
    /// far each rule has got.
    fn future(&mut self, run: &Run, open: &[EventId]) -> Result<Vec<u8>, Exhausted> {
        const OPEN: u8 = 1;
        const LACKED: u8 = 2;
        self.spend_on_table()?;
        let mut marks = vec![0; self.net.facts.len()];
        for &event in open {
            let event = &self.net.events[event];
            self.budget.spend(2 + event.needs.len())?;
            marks[event.happened] |= OPEN;
            for &fact in &event.needs {
                if !run.holds[fact] {
                    marks[fact] |= LACKED;
                }
            }
        }
        for Rule { premises, conclusion } in &self.net.rules {
            self.budget.spend(2 + premises.len())?;
            for &premise in premises {
                if !run.holds[*conclusion] && !run.holds[premise] {
                    marks[premise] |= LACKED;
                    marks[*conclusion] |= LACKED;
                }
            }
        }
        Ok(marks)
    }

    /// Pays for a table with an entry for each fact. That is quick, but this also bounds memory.
    fn spend_on_table(&mut self) -> Result<(), Exhausted> {
        self.budget.spend(32 + self.net.facts.len() / 8)
    }
}

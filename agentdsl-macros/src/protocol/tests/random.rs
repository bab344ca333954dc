//! Compares the verifier with an exhaustive search on random protocols.
//!
//! `AGENTDSL_RANDOM_PROTOCOLS` sets how many. Case `n` always has the seed `n`.

use std::collections::BTreeMap;
use std::env;

use fastrand::Rng;

use super::accepted;
use super::exhaustive::Exhaustive;
use crate::protocol::verify::{find_conflict, find_dead_end};

const DEFAULT_CASES: u64 = 500;
const DATA: [&str; 5] = ["a", "b", "c", "d", "e"];

#[test]
fn the_verifier_agrees_with_an_exhaustive_search() {
    let cases = env::var("AGENTDSL_RANDOM_PROTOCOLS")
        .map_or(DEFAULT_CASES, |count| count.parse().expect("the count is a number"));
    let mut tally = BTreeMap::new();
    for seed in 0..cases {
        let text = Generator::new(seed).protocol();
        let protocol = &accepted(&format!("#[allow(not_safe, not_live)] {text}"), "")[0];
        let conflict = find_conflict(protocol).expect("a small protocol is within the budget");
        let dead_end = find_dead_end(protocol).expect("a small protocol is within the budget");

        let exhaustive = Exhaustive::new(protocol);
        let verdict = (conflict.is_none(), dead_end.is_none());
        assert_eq!(verdict, exhaustive.verdict(), "(safe, live) for seed {seed}:\n{text}");
        *tally.entry(verdict).or_insert(0) += 1;

        // The runs that the user is shown must be real, and must go wrong.
        if let Some(conflict) = conflict {
            assert!(exhaustive.has_conflict(&exhaustive.replay(&conflict.run)), "{seed}:\n{text}");
        }
        if let Some(dead_end) = dead_end {
            let ends = exhaustive.ends(exhaustive.replay(&dead_end.run));
            let recovers = ends.iter().any(|end| exhaustive.is_bound(end, dead_end.output));
            assert!(!recovers, "seed {seed}:\n{text}");
        }
    }
    println!("protocols by (safe, live): {tally:?}");
    assert!(cases < DEFAULT_CASES || tally.len() == 4, "some verdict never came up: {tally:?}");
}

struct Generator {
    rng: Rng,
    roles: &'static [&'static str],
    /// The percentage of messages that keep to `id` although they have another key.
    loyalty: u8,
    inputs: Vec<&'static str>,
    bound: Vec<&'static str>,
    /// What each role may have seen. Drawing `in` parameters from it keeps most messages sendable.
    seen: BTreeMap<&'static str, Vec<&'static str>>,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let roles = &["A", "B", "C"][..rng.usize(2..=3)];
        let inputs = match rng.u8(..12) {
            0 => vec!["id"],
            1 => vec!["id", "a"],
            2 => vec!["a"],
            _ => vec![],
        };
        let seen = roles.iter().map(|&role| (role, inputs.clone())).collect();
        let loyalty = if rng.bool() { 90 } else { 20 };
        Self { rng, roles, loyalty, inputs, bound: Vec::new(), seen }
    }

    fn protocol(mut self) -> String {
        let mut messages: Vec<_> = (0..self.rng.usize(2..=8)).map(|it| self.message(it)).collect();
        self.rng.shuffle(&mut messages);
        let (mut public, mut private) = (Vec::new(), vec!["unused".to_owned()]);
        for name in ["id", "k", "j"].into_iter().chain(DATA) {
            let key = if DATA.contains(&name) { "" } else { " key" };
            if self.inputs.contains(&name) {
                public.push(format!("in {name}{key}"));
            } else if name == "id" || (self.bound.contains(&name) && self.chance(35)) {
                public.push(format!("out {name}{key}"));
            } else {
                private.push(format!("{name}{key}"));
            }
        }
        format!(
            "Random {{\nroles {}\nparameters {}\nprivate {}\n{}\n}}",
            self.roles.join(", "),
            public.join(", "),
            private.join(", "),
            messages.join("\n"),
        )
    }

    fn message(&mut self, number: usize) -> String {
        let informed = self.roles.iter().filter(|&role| !self.seen[role].is_empty());
        let sender = self.rng.choice(informed.collect::<Vec<_>>()).unwrap_or(&self.roles[0]);
        let sender = if self.chance(8) { self.rng.choice(self.roles).unwrap() } else { sender };
        let mut recipients = self.roles.to_vec();
        self.rng.shuffle(&mut recipients);
        if self.chance(92) {
            recipients.retain(|role| role != sender);
        }
        recipients.truncate(if self.chance(25) { 2 } else { 1 });

        let mut slots = Vec::new();
        for name in ["k", "j"].into_iter().chain(DATA) {
            let is_key = !DATA.contains(&name);
            let as_in = if self.seen[sender].contains(&name) { 35 } else { 2 };
            if self.chance(as_in) {
                slots.push(("in", name, is_key || self.chance((100 - self.loyalty) / 2)));
            } else if self.chance(if is_key { 8 } else { 22 }) && !self.inputs.contains(&name) {
                slots.push(("out", name, is_key || self.chance(3)));
            } else if !is_key && self.chance(12) {
                slots.push(("nil", name, false));
            }
        }
        let opens = !self.inputs.contains(&"id") && (number == 0 || self.chance(8));
        if opens {
            slots.retain(|&(adornment, ..)| adornment != "in");
            slots.push(("out", "id", true));
        } else if !slots.iter().any(|&(.., key)| key) || self.chance(self.loyalty) {
            slots.push(("in", "id", true));
        }

        for &(adornment, name, _) in slots.iter().filter(|(adornment, ..)| *adornment != "nil") {
            self.bound.extend((adornment == "out").then_some(name));
            for role in recipients.iter().chain([sender]) {
                self.seen.entry(role).or_default().push(name);
            }
        }
        let spell = |&(adornment, name, key): &(&str, &str, bool)| {
            format!("{adornment} {name}{}", if key { " key" } else { "" })
        };
        let slots: Vec<_> = slots.iter().map(spell).collect();
        format!("{sender} -> {}: m{number}[{}]", recipients.join(", "), slots.join(", "))
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }
}

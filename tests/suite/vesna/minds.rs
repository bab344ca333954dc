//! The agents that these tests share, and a `Sim` with one of them in it.

use agentdsl::prelude::*;
use agentdsl::vesna::{Embodied, Map, Navigation, Signal, SimulatedBody};

pub struct Noticed;

agent! {
    pub struct Watcher { noticed: Vec<String> = Vec::new() }

    include Embodied;

    +signal(Signal { kind, status, reason, details }) => {
        let details: String = details.iter().map(|(key, it)| format!(" {key}={it}")).collect();
        self.noticed.push(format!("{kind}({status}, {reason}){details}"));
    }
    +sight(name, id) => self.noticed.push(format!("sight({name}, {id})")),
    on Noticed -> Vec<String> => self.noticed.clone(),
}

agent! {
    pub struct Rover;

    include Navigation;
}

/// Facts with `;` between them, and spaces between their cells.
pub fn map(facts: &str) -> Map {
    facts.replace(';', "\n").parse().unwrap()
}

pub fn go_to(target: &str) -> rover::goal::GoTo {
    rover::goal::GoTo { target: target.into() }
}

pub fn cause(failure: Failure) -> String {
    failure.cause().to_string()
}

pub struct Outing {
    pub sim: Sim,
    pub rover: Addr<Rover>,
    pub body: Addr<SimulatedBody>,
}

impl Outing {
    pub fn new(map: &Map, from: &str) -> Self {
        Self::with(map, from, |body| body)
    }

    pub fn with(map: &Map, from: &str, set_up: fn(SimulatedBody) -> SimulatedBody) -> Self {
        let (sim, start) = (Sim::new(0), map.start_at(from).unwrap());
        let body = sim.spawn("body", set_up(SimulatedBody::new(start.clone()))).unwrap();
        let rover = sim.spawn("rover", Rover::new(start, body.clone().into())).unwrap();
        Self { sim, rover, body }
    }

    /// The places that the body reaches on the way.
    pub fn go_to(&mut self, target: &str) -> Result<Vec<String>, String> {
        let before = self.trail().len();
        self.sim.block_on(self.rover.achieve(go_to(target))).unwrap().map_err(cause)?;
        Ok(self.trail().split_off(before))
    }

    pub fn trail(&self) -> Vec<String> {
        self.sim.peek(&self.body).trail().to_vec()
    }
}

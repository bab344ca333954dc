//! A square of 10,000 rooms in one building, each touching four others. One operation is one load
//! of the map, from its text to an agent's beliefs, or one route between opposite corners.

use std::fmt::Write;

use agentdsl::prelude::*;
use agentdsl::vesna::{Map, Navigation, SimulatedBody};

use crate::row::{Row, Target, time};
use crate::size::Size;

agent! {
    struct Walker;
    include Navigation;
}

pub fn rows(size: Size) -> Vec<Row> {
    let side = size.of(10_000).isqrt();
    vec![
        Row::new("navigation/load", Target::LEVEL, move || load(side)),
        Row::new("navigation/route", Target::LEVEL, move || route(side)),
    ]
}

fn load(side: u64) -> f64 {
    let (table, sim) = (table(side), Sim::new(0));
    time(1, side * side + 1, || {
        let map: Map = table.parse().expect("a sound map");
        spawn(&sim, &map);
        map.regions().len() as u64
    })
}

/// It is the agent's first route, so it also builds the indexes.
fn route(side: u64) -> f64 {
    let sim = Sim::new(0);
    let walker = spawn(&sim, &table(side).parse().expect("a sound map"));
    let corner = room(side - 1, side - 1);
    time(1, (2 * (side - 1), Some(corner.clone())), || {
        let mut route = sim.peek(&walker).route_to(&corner).expect("a route");
        (route.len() as u64, route.pop())
    })
}

fn spawn(sim: &Sim, map: &Map) -> Addr<Walker> {
    let start = map.start_at(room(0, 0)).expect("the first room");
    let body = sim.spawn("body", SimulatedBody::new(start.clone())).expect("a free name");
    sim.spawn("walker", Walker::new(start, body.into())).expect("a free name")
}

fn room(x: u64, y: u64) -> String {
    format!("room_{x}_{y}")
}

fn table(side: u64) -> String {
    let mut table = String::from("relation\ta\tb\n");
    for (x, y) in (0..side).flat_map(|x| (0..side).map(move |y| (x, y))) {
        let west = (x > 0).then(|| ("ec", room(x - 1, y)));
        let north = (y > 0).then(|| ("ec", room(x, y - 1)));
        for (relation, other) in [("ntpp", "building".into())].into_iter().chain(west).chain(north)
        {
            _ = writeln!(table, "{relation}\t{}\t{other}", room(x, y));
        }
    }
    table
}

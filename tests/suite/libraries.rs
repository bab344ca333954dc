//! Reusing and declaring agents in every way that Rust allows: plan libraries, generics, other
//! crates, other macros, and awkward code.

mod bodies;
mod declarations;

use agentdsl::prelude::*;
use agentdsl_fixture::agents::{Alarm, Beacon, Courier, Place, beacon, courier};
use agentdsl_fixture::behaviours::{Errand, Tally};
use agentdsl_fixture::libraries::{Lamp, Radio};

use crate::world::{Log, on_both};

mod polite {
    agentdsl::agent! {
        pub(super) module Greeter { log: crate::world::Log, greeted: u32 = 0 }

        pub goal greet(name: String);

        start => self.log.say("greeter starts"),
        stop => self.log.say(format!("greeted {}", self.greeted)),
        +!greet(name) if not rude => { self.greeted += 1; self.log.say(format!("hello {name}")); }
    }
}

/// Another library of the same name.
mod curt {
    agentdsl::agent! {
        pub(super) module Greeter;
        start => self.log.say("hm"),
    }
}

agent! {
    struct Porter { title: &'static str }

    belief rude;

    +!greet("queen") => self.log.say("bows"),
    include polite::Greeter;
    include curt::Greeter;
    start => self.log.say(self.title),
}

#[test]
fn a_library_is_spliced_in_where_it_is_included() {
    on_both(|world| {
        let log = Log::default();
        let porter = world.spawn("porter", Porter::new("porter starts", log.clone()));
        for name in ["queen", "ann"] {
            world.wait(porter.achieve(porter::goal::Greet { name: name.into() })).unwrap();
        }
        world.shut_down();
        assert_eq!(log.take(), "greeter starts, hm, porter starts, bows, hello ann, greeted 1");
    });
}

agent! {
    struct Buoy;
    include Radio;
    include Lamp;
    start => self.note("buoy"),
}

#[test]
fn a_library_that_two_others_include_from_another_crate_is_there_once() {
    let mut sim = Sim::new(0);
    let buoy = sim.spawn("buoy", Buoy::new(9)).unwrap();
    sim.block_on(buoy.achieve(buoy::goal::Call)).unwrap().unwrap();
    sim.block_on(buoy.achieve(buoy::goal::Shine)).unwrap().unwrap();
    sim.run().unwrap();
    assert_eq!(sim.peek(&buoy).journal, ["power", "radio", "buoy", "called", "dark", "flat"]);
}

#[test]
fn a_library_works_in_its_own_crate_too() {
    let mut sim = Sim::new(0);
    let beacon = sim.spawn("beacon", Beacon::new(4)).unwrap();
    sim.block_on(beacon.achieve(beacon::goal::Call)).unwrap().unwrap();
    assert_eq!(sim.peek(&beacon).facts::<beacon::belief::Charge>(), [beacon::belief::Charge(6)]);
}

agent! {
    struct Depot;
    accepts Alarm;
    on _: String => {}
}

#[test]
fn one_behaviour_serves_agents_of_any_crate() {
    let mut sim = Sim::new(0);
    let depot = sim.spawn("depot", Depot::new()).unwrap();
    let courier = sim.spawn("courier", Courier::new(depot.recipient())).unwrap();
    let at_depot = sim.update(&depot, |it| it.add_behaviour(Tally::new(3)));
    let on_the_road = sim.update(&courier, |it| it.add_behaviour(Tally::new(2)));
    for level in 1..=3 {
        depot.send(Alarm(level)).unwrap();
    }
    courier.send(Alarm(4)).unwrap();
    assert_eq!(sim.block_on(at_depot).unwrap().unwrap(), 6);
    assert_eq!(sim.block_on(on_the_road).unwrap().unwrap(), 4);
}

behaviour! {
    oneshot Detour -> usize for Courier;
    run => {
        +road(Place(2), Place(3));
        !go(Place(3));
        query!(from, here if at(here), reach(from, here)).count()
    }
}

/// The tree's goal has an `#[atomic]` wait, which keeps the state that the tree itself needs.
#[test]
fn a_behaviour_uses_the_beliefs_and_goals_of_another_crates_agent() {
    let mut sim = Sim::new(0);
    sim.expect(|report| report.failure.to_string().contains("message `1`"));
    let depot = sim.reserve::<Depot>("depot").unwrap();
    let courier = sim.spawn("courier", Courier::new(depot.addr().recipient())).unwrap();
    let errand = sim.update(&courier, |it| it.add_behaviour(Errand::new()));
    sim.block_on(errand).unwrap().unwrap();
    assert!(sim.peek(&courier).believes(&courier::belief::At(Place(1))));
    let detour = sim.update(&courier, |it| it.add_behaviour(Detour::new()));
    assert_eq!(sim.block_on(detour).unwrap().unwrap(), 3);
}

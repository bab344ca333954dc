//! Journeys that meet each other, are cancelled, or find the map changed.

use agentdsl::prelude::*;
use agentdsl::vesna::{Body, Map, SimulatedBody};

use super::minds::rover::belief::{At, Heading, InRegion};
use super::minds::rover::goal::FollowPath;
use super::minds::{Outing, cause, go_to, map};

/// A ring, whose short way from `a` to `d` is through `b` and `c`.
fn ring() -> Map {
    map("ec a b; ec b c; ec c d; ec a x; ec x y; ec y z; ec z d; ntpp desk a")
}

fn follow(path: &[&str]) -> FollowPath {
    FollowPath { path: path.iter().map(|&place| place.into()).collect() }
}

/// Sets out for `d`, and gives up between `b` and `c`.
fn give_up(outing: &mut Outing) {
    let journey = outing.rover.achieve(go_to("d")).within(secs(3));
    outing.sim.block_on(journey).unwrap().unwrap_err();
}

#[test]
fn the_agent_is_at_no_place_while_it_walks() {
    let Outing { mut sim, rover, .. } = Outing::new(&ring(), "desk");
    assert_eq!(sim.peek(&rover).facts::<InRegion>(), ["desk", "a"].map(|it| InRegion(it.into())));
    rover.achieve(go_to("b"));
    sim.run_for(secs(1)).unwrap();
    let whereabouts =
        |sim: &Sim| (sim.peek(&rover).facts::<At>(), sim.peek(&rover).facts::<Heading>());
    assert_eq!(whereabouts(&sim), (vec![], vec![Heading("b".into())]));
    sim.run().unwrap();
    assert_eq!((whereabouts(&sim), sim.now()), ((vec![At("b".into())], vec![]), secs(2)));
}

#[test]
fn journeys_take_turns_and_each_starts_where_the_last_ended() {
    let mut outing = Outing::new(&ring(), "a");
    outing.rover.achieve(go_to("c"));
    outing.rover.achieve(follow(&["y", "x"]));
    outing.rover.achieve(follow(&[]));
    outing.go_to("b").unwrap();
    assert_eq!(outing.trail(), ["a", "b", "c", "y", "x", "a", "b"]);
}

#[test]
fn a_path_with_an_unknown_place_is_not_begun() {
    let mut outing = Outing::new(&ring(), "a");
    let failure = outing.sim.block_on(outing.rover.achieve(follow(&["b", "q"]))).unwrap();
    assert_eq!(failure.map_err(cause).unwrap_err(), "`q` is not on the map");
    assert_eq!(outing.trail(), ["a"]);
}

#[test]
fn after_a_cancellation_the_route_starts_where_the_body_ends_up() {
    let mut outing = Outing::new(&ring(), "a");
    give_up(&mut outing);
    assert_eq!(outing.go_to("b").unwrap(), ["c", "b"]);
}

#[test]
fn a_body_that_replaces_walks_turns_back_or_goes_on() {
    for (target, expected) in [("b", &["b"][..]), ("a", &["b", "a"]), ("d", &["c", "d"])] {
        let mut outing = Outing::with(&ring(), "a", SimulatedBody::replacing_walks);
        give_up(&mut outing);
        assert_eq!(outing.go_to(target).unwrap(), expected);
        assert_eq!(outing.sim.now(), secs(3 + 2 * expected.len() as u64));
    }
}

#[test]
fn a_walk_that_the_library_did_not_ask_for_is_noticed() {
    let mut outing = Outing::new(&ring(), "a");
    let body = Body::from(outing.body.clone());
    outing.sim.block_on(body.walk_to("z")).unwrap().unwrap();
    assert_eq!(outing.go_to("c").unwrap(), ["d", "c"]);

    let failure = outing.sim.block_on(body.walk_to("moon")).unwrap().unwrap_err();
    assert_eq!(cause(failure), "the walk to `moon` ended as `failed`: unknown_target");
    assert_eq!(outing.go_to("b").unwrap(), ["c", "b"]);
}

#[test]
fn a_route_avoids_what_is_blocked_even_once_it_has_begun() {
    let mut outing = Outing::new(&ring(), "a");
    outing.rover.achieve(go_to("d"));
    outing.sim.run_for(secs(1)).unwrap();
    outing.sim.update(&outing.rover, |rover| rover.believe_blocked("c".into()));
    outing.sim.run().unwrap();
    assert_eq!(outing.trail(), ["a", "b", "a", "x", "y", "z", "d"]);

    outing.sim.update(&outing.rover, |rover| rover.believe_blocked("y".into()));
    assert_eq!(
        outing.go_to("b").unwrap_err(),
        "`b` cannot be reached from `d` while `c` is blocked"
    );
    outing.sim.update(&outing.rover, |rover| rover.believe_map_po("b".into(), "d".into()));
    assert_eq!(outing.go_to("b").unwrap(), ["b"]);
}

/// It imports nothing, and its fields have the names of the libraries' variables.
mod bare {
    pub struct Alarm;

    agentdsl::agent! {
        #[preemptive]
        #[expect(dead_code, reason = "the fields are here to be in the way")]
        pub struct Guard { place: u8 = 0, target: u8 = 0, a: u8 = 0, start: u8 = 0 }

        include agentdsl::vesna::Navigation;

        belief alarm;

        start => !go_to("d"),
        +alarm => !go_to("desk"),
        on Alarm => { +alarm; }
    }
}

#[test]
fn a_pre_empted_journey_is_taken_up_again_from_where_the_body_is() {
    let (mut sim, start) = (Sim::new(0), ring().start_at("a").unwrap());
    let body = sim.spawn("body", SimulatedBody::new(start.clone())).unwrap();
    let guard = sim.spawn("guard", bare::Guard::new(start, body.clone().into())).unwrap();
    sim.run_for(secs(3)).unwrap();
    guard.send(bare::Alarm).unwrap();
    sim.run().unwrap();
    assert_eq!(sim.peek(&body).trail(), ["a", "b", "c", "b", "a", "desk", "b", "c", "d"]);
}

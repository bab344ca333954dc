//! A `Sim` that is looked at, paused and stepped runs as it would alone.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use agentdsl::inspector::{Inspector, Recording};
use agentdsl::prelude::*;
use serde_json::json;

use super::agents::Ticker;
use super::client::{Client, eventually, facts};

#[derive(Debug)]
struct Rumour(u32);

agent! {
    struct Gossip;

    belief heard(u32);

    start => self.register("gossip"),
    on Rumour(hops) => {
        +heard(hops);
        let others = self.find::<Rumour>("gossip");
        for other in self.rng().choose_multiple(others, if hops < 6 { 2 } else { 0 }) {
            self.sleep(millis(self.rng().u64(..3))).await;
            other.send(Rumour(hops + 1))?;
        }
    }
}

fn gossip(mut sim: Sim) -> String {
    sim.shuffle();
    sim.record();
    let all = Vec::from_iter((0..5).map(|_| sim.spawn_unnamed(Gossip::new()).unwrap()));
    all[0].send(Rumour(0)).unwrap();
    sim.run().unwrap();
    sim.trace().to_string()
}

#[test]
fn a_run_is_the_same_with_and_without_onlookers() {
    for seed in 0..3 {
        let sim = Sim::new(seed);
        let (inspector, _recording) = (Inspector::serve(&sim).unwrap(), Recording::start(&sim));
        let client = Client::of(&inspector);
        let run = std::thread::spawn(|| gossip(sim));
        let mut snapshots = 0;
        for (turn, order) in (0..).zip(["step", "step", "pause", "instant"].iter().cycle()) {
            client.command(json!({ "sim": order }));
            snapshots += u32::from(client.snapshot(turn % 5 + 1).is_object());
            if run.is_finished() {
                break;
            }
        }
        assert!(snapshots > 0);
        assert_eq!(run.join().unwrap(), gossip(Sim::new(seed)));
    }
}

#[test]
fn a_step_is_one_agents_turn_and_an_instant_is_everyones() {
    let mut sim = Sim::new(0);
    (0..3).for_each(|_| drop(sim.spawn_unnamed(Ticker::new()).unwrap()));
    let (inspector, is_over) = (Inspector::serve(&sim).unwrap(), AtomicBool::new(false));
    let client = Client::of(&inspector);
    let after = |order: &str| {
        client.command(json!({ "sim": order }));
        let time = eventually(|| match client.news(json!({})) {
            news if news["status"] == "paused" => Ok(news["update"]["moments"][0][1].clone()),
            news => Err(news.to_string()),
        });
        let counts = [1, 2, 3].map(|agent| facts(&client.answered_snapshot(agent)).concat());
        format!("{time}: {}", counts.join(" "))
    };
    let seen = std::thread::scope(|scope| {
        scope.spawn(|| {
            sim.run_for(secs(100)).unwrap();
            is_over.store(true, Relaxed);
        });
        let _releases = inspector;
        let seen = ["step", "step", "instant", "instant"].map(after);
        assert!(!is_over.load(Relaxed));
        seen
    });
    let wanted = [
        "1.0: count(1) count(0) count(0)",
        "1.0: count(1) count(1) count(0)",
        "1.0: count(1) count(1) count(1)",
        "2.0: count(2) count(2) count(2)",
    ];
    assert_eq!(seen, wanted);
}

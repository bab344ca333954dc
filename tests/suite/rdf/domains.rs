//! Graphs that agents share.

use agentdsl::prelude::*;
use agentdsl::rdf::{Domain, Knows};

use super::{g, graph};

struct Tick;
struct Forecast(Domain);
struct Copy;

agent! {
    struct Farmer { weather: Domain, log: Vec<&'static str> = Vec::new() }
    prefix g = "http://example.org/greenhouse#";

    pub goal frost until sparql!("ASK { g:farm g:near ?town . ?town g:celsius ?c FILTER(?c < 0) }");
    +!frost => {}

    on Forecast(other) => {
        wait!(sparql!("ASK { g:sky g:rains true }" in other)).await;
        self.log.push("rain");
    }
    on Tick => sparql!("
        DELETE { g:clock g:at ?old } INSERT { g:clock g:at ?new }
        WHERE { g:clock g:at ?old BIND(?old + 1 AS ?new) }" in self.weather)?,
    on Copy -> Vec<i8> => {
        sparql!("INSERT { ?town g:celsius ?c } WHERE { ?town g:celsius ?c }")?;
        sparql!(c: i8 from "SELECT ?c { ?town g:celsius ?c }")?
    }
}

behaviour! {
    tree Mow for Farmer;
    reactive fallback {
        sequence { check sparql!("ASK { g:sky g:rains true }"); do agent.log.push("gave up"); }
        wait hours(1);
    }
}

fn farmer(weather: &Domain, town: &str) -> Farmer {
    Farmer::new(weather.clone())
        .sharing(weather)
        .knowing(&graph(&format!("g:farm g:near g:{town} .")))
}

#[test]
fn a_change_wakes_each_agent_whose_query_joins_it_with_its_own_graph() {
    let (mut sim, weather) = (Sim::new(0), Domain::default());
    let farmers = ["oslo", "rome", "riga"].map(|it| sim.spawn(it, farmer(&weather, it)).unwrap());
    let frosts = farmers.each_ref().map(|it| it.achieve(farmer::goal::Frost));
    for (change, expected) in [
        ("g:oslo g:celsius -1 . g:rome g:celsius 9 .", [true, false, false]),
        ("g:rome g:celsius -2 . g:riga g:celsius -9 .", [true, true, true]),
    ] {
        sim.run().unwrap();
        weather.revise(&graph(change));
        sim.run().unwrap();
        assert_eq!(frosts.each_ref().map(Handle::is_finished), expected);
    }
}

#[test]
fn a_change_wakes_a_reactive_tree_and_a_wait_in_a_domain() {
    let (mut sim, weather, other) = (Sim::new(0), Domain::default(), Domain::default());
    let ann = sim.spawn("ann", farmer(&weather, "oslo")).unwrap();
    sim.update(&ann, |ann| drop(ann.add_behaviour(Mow::new())));
    ann.send(Forecast(other.clone())).unwrap();
    for (domain, log) in [(weather, &["gave up"][..]), (other, &["gave up", "rain"])] {
        sim.run_for(secs(1)).unwrap();
        domain.learn(&graph("g:sky g:rains true ."));
        sim.run_for(secs(1)).unwrap();
        assert_eq!(sim.peek(&ann).log, log);
    }
}

#[test]
fn an_update_reads_the_domain_and_writes_the_agents_own_graph() {
    let (mut sim, weather) = (Sim::new(0), Domain::new(graph("g:oslo g:celsius 3 .")));
    let ann = sim.spawn("ann", farmer(&weather, "oslo")).unwrap();
    assert_eq!(sim.block_on(ann.ask(Copy)).unwrap().unwrap(), [3]);
    weather.unlearn(&weather.snapshot());
    assert_eq!(*sim.peek(&ann).knowledge(), graph("g:farm g:near g:oslo . g:oslo g:celsius 3 ."));

    ann.stop();
    sim.run().unwrap();
    weather.learn(&graph("g:oslo g:celsius 4 ."));
    sim.run().expect("an agent that has ended is not missed");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn updates_from_many_threads_are_each_applied_whole() {
    let (system, weather) = (System::new(), Domain::new(graph("g:clock g:at 0 .")));
    let farmers = (0..8).map(|_| system.spawn_unnamed(farmer(&weather, "oslo")).unwrap());
    let ticks: Vec<_> = farmers.flat_map(|it| (0..25).map(move |_| it.ask(Tick))).collect();
    join_all(ticks).await.unwrap();
    assert_eq!(weather.snapshot().values::<u32>(g("clock").as_str(), g("at").as_str()), [200]);
}

//! SPARQL in contexts, goals' conditions, waits and trees, and what a change wakes.

use agentdsl::prelude::*;
use agentdsl::rdf::{Graph, Knows, NamedNode};

use super::{g, graph};

struct Report(f64);
struct Wait(NamedNode);
struct Pairs;
struct Broken;

agent! {
    struct House { log: Vec<String> = Vec::new() }
    prefix g = "http://example.org/greenhouse#";

    belief watched(NamedNode);

    pub goal heat(to: f64)
        requires not sparql!("ASK { g:vent g:state 'open' }")
        until sparql!("ASK { g:bed g:celsius ?c FILTER(?c >= $to) }");
    pub goal open(really: bool) ensures sparql!("ASK { g:vent g:state 'open' }");

    +!heat(_) => self.sleep(hours(100)).await,
    +!open(true) => sparql!("INSERT DATA { g:vent g:state 'open' }")?,
    +!open(false) => {}

    on Report(limit) -> String
        if sparql!(bed: NamedNode, c: f64 from "SELECT ?bed ?c { ?bed g:celsius ?c }"), c > limit, watched(bed)
        => format!("{bed} at {c}"),
    on Report(_) -> String if watched(bed), sparql!("ASK { $bed g:celsius [] }") => "fine".into(),
    on Report(_) -> String => "no readings".into(),

    on Wait(bed) => {
        let c = wait!(c if sparql!(c: i32 from "SELECT ?c { $bed g:celsius ?c }"), c > 30).await;
        self.log.push(format!("{c} at {:?}", self.now()));
    }
    on Pairs -> Vec<i32> => self.pairs(),
    on Broken -> bool if not sparql!("ASK { FILTER(g:unknown(1)) }") => true,
    on Broken -> bool => false,

    fn pairs(&self) -> Vec<i32> {
        query!(bed, c if watched(bed), sparql!(c: i32 from "SELECT ?c { $bed g:celsius ?c }"))
            .map(|(_, c)| c)
            .collect()
    }
}

fn house(knowing: &str) -> (Sim, Addr<House>) {
    let sim = Sim::new(0);
    let house = House::new().knowing(&graph(knowing)).believing([house::belief::Watched(g("b"))]);
    let house = sim.spawn("house", house).unwrap();
    (sim, house)
}

#[test]
fn a_context_joins_solutions_with_beliefs() {
    let report = |knowing, limit| {
        let (mut sim, house) = house(knowing);
        sim.block_on(house.ask(Report(limit))).unwrap().unwrap()
    };
    let beds = "g:a g:celsius 40 . g:b g:celsius 31 .";
    assert_eq!(report(beds, 30.0), format!("{} at 31", g("b")));
    assert_eq!(report(beds, 35.0), "fine");
    assert_eq!(report("g:a g:celsius 40 .", 30.0), "no readings");

    let (mut sim, house) = house(beds);
    assert_eq!(sim.block_on(house.ask(Pairs)).unwrap().unwrap(), [31]);
}

#[test]
fn requires_and_ensures_ask_the_graph() {
    let (mut sim, house) = house("");
    let mut open = |really| sim.block_on(house.achieve(house::goal::Open { really })).unwrap();
    assert_eq!(open(false).unwrap_err().kind(), FailureKind::Ensures);
    open(true).unwrap();
    let refused = sim.block_on(house.achieve(house::goal::Heat { to: 20.0 })).unwrap();
    assert_eq!(refused.unwrap_err().kind(), FailureKind::Requires);
}

#[test]
fn a_change_ends_a_goal_whose_until_it_satisfies() {
    let (mut sim, house) = house("");
    let heating = house.achieve(house::goal::Heat { to: 20.0 });
    for (celsius, is_done) in [(19, false), (20, true)] {
        sim.run_for(secs(1)).unwrap();
        sim.update(&house, |it| it.revise(&graph(&format!("g:bed g:celsius {celsius} ."))));
        sim.run_for(secs(0)).unwrap();
        assert_eq!(heating.is_finished(), is_done);
    }
    sim.block_on(heating.into_future()).unwrap().unwrap();
}

#[test]
fn a_change_wakes_a_wait() {
    let (mut sim, house) = house("");
    house.send(Wait(g("b"))).unwrap();
    for reading in ["g:a g:celsius 50 .", "g:b g:celsius 30 .", "g:b g:celsius 33 ."] {
        sim.run_for(secs(1)).unwrap();
        sim.update(&house, |it| it.learn(&graph(reading)));
    }
    sim.run().unwrap();
    assert_eq!(sim.peek(&house).log, ["33 at 3s"]);
}

#[test]
fn a_condition_whose_query_fails_is_reported_and_does_not_hold_even_negated() {
    let (mut sim, house) = house("");
    sim.expect(|report| report.failure.cause().to_string().contains("greenhouse#unknown"));
    assert!(!sim.block_on(house.ask(Broken)).unwrap().unwrap());
    assert_eq!(sim.reports()[0].failure.location().unwrap().file(), file!());
}

agent! {
    module Venting;
    prefix g = "http://example.org/greenhouse#";

    #[maintain] goal shut until not sparql!("ASK { g:vent g:state 'open' }");
    +!shut => {
        self.sleep(minutes(1)).await;
        self.shut += 1;
        sparql!("DELETE WHERE { g:vent g:state ?any }")?;
    }
}

agent! {
    struct Keeper { shut: u32 = 0 }
    include Venting;
}

#[test]
fn a_maintained_goal_is_pursued_each_time_that_the_graph_breaks_it() {
    let mut sim = Sim::new(0);
    let keeper = sim.spawn("keeper", Keeper::new()).unwrap();
    for times in 1..3 {
        sim.update(&keeper, |it| it.learn(&graph("g:vent g:state 'open' .")));
        sim.run().unwrap();
        assert_eq!(sim.peek(&keeper).shut, times);
    }
}

behaviour! {
    tree Water for House { litres: u8, offered: Graph }

    reactive fallback {
        sequence {
            check sparql!("ASK { g:sky g:rains true }");
            do agent.log.push("rain".into());
        }
        sequence {
            check sparql!("ASK { ?tap g:gives ?most FILTER(?most >= $n) }" in self.offered, n = self.litres);
            do sparql!("INSERT DATA { g:bed g:gets $litres }", litres = self.litres);
            do agent.learn(&sparql!("CONSTRUCT { ?bed a g:Wet } WHERE { ?bed g:gets [] }")?);
            wait hours(1);
        }
    }
}

behaviour! {
    oneshot Count -> Vec<u8>;
    run => sparql!(n: u8 from "PREFIX x: <urn:x:> SELECT (COUNT(*) AS ?n) { ?s rdf:type|x:kind ?o }")?,
}

#[test]
fn a_tree_asks_and_writes_with_its_agents_prefixes_and_reacts_to_a_change() {
    let (mut sim, house) = house("");
    sim.update(&house, |it| drop(it.add_behaviour(Water::new(3, graph("g:tap g:gives 5 .")))));
    sim.run_for(minutes(1)).unwrap();
    assert_eq!(*sim.peek(&house).knowledge(), graph("g:bed g:gets 3 ; a g:Wet ."));

    sim.update(&house, |it| it.learn(&graph("g:sky g:rains true .")));
    sim.run_for(minutes(1)).unwrap();
    assert_eq!(sim.peek(&house).log, ["rain"]);

    let count = sim.update(&house, |it| it.add_behaviour(Count::new()));
    assert_eq!(sim.block_on(count.into_future()).unwrap().unwrap(), [1]);
}

//! `ASK`, `SELECT` and `CONSTRUCT` in bodies, and the values that go in and come out.

use agentdsl::Config;
use agentdsl::prelude::*;
use agentdsl::rdf::{Graph, Knows, NamedNode, QueryError, Term};

use super::{g, graph};

struct Needs;
struct Notes;
struct Whole;
struct Unbound;
struct Warmer(f64);
struct Named(String);
struct Around(Term);
struct Equal(i64);
struct Copy(Term);
struct Inside(Graph);
struct Triples;

agent! {
    struct Botanist { margin: u8 = 2 }

    knowledge "tests/suite/rdf/plants.ttl";

    on Needs -> Vec<(NamedNode, f64)> => {
        sparql!(plant: NamedNode, c: f64 from "SELECT * { ?plant g:needs ?c } ORDER BY ?c")?
    }
    on Notes -> Vec<Option<String>> => sparql!(note: Option<String> from "
        SELECT ?note { ?p g:needs ?c OPTIONAL { ?p g:note ?note } } ORDER BY ?c")?,
    on Whole -> Vec<u8> => sparql!(c: u8 from "SELECT ?c { ?plant g:needs ?c }")?,
    on Unbound -> Vec<u8> => sparql!(x: u8 from "SELECT ?x { :basil g:needs ?c }")?,
    on Warmer(than) -> usize => self.warmer(than)?,
    on Named(name) -> bool => sparql!("ASK { ?plant g:name $name } # not $this, nor x:y")?,
    on Around(node) -> Vec<(i32, bool)> => sparql!(c: i32, blank: bool from "
        SELECT ?c (isBlank($node) AS ?blank) { { SELECT ?c { $node g:celsius ?c } } }")?,
    on Equal(n) -> bool => sparql!("ASK { ?s g:celsius ?c FILTER(?c=$n&&$n>0) }")?,
    on Copy(subject) -> Graph => sparql!("CONSTRUCT { $subject g:needs ?c } { :basil g:needs ?c }")?,
    on Inside(message) -> Vec<u8> => sparql!(c: u8 from "SELECT ?c { ?s ?p ?c }" in message)?,
    on Triples -> Vec<u64> => {
        sparql!(n: u64 from "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }")?
    }

    fn warmer(&self, than: f64) -> Result<usize, QueryError> {
        let plants = sparql!(p: Term from "SELECT ?p { ?p g:needs ?c FILTER(?c > $than + $margin) }",
            margin = self.margin)?;
        Ok(plants.len())
    }
}

fn botanist(knowing: &str) -> (Sim, Addr<Botanist>) {
    let sim = Sim::new(0);
    let botanist = sim.spawn("botanist", Botanist::new().knowing(&graph(knowing))).unwrap();
    (sim, botanist)
}

fn ask<M: Send + 'static>(knowing: &str, message: M) -> Result<Reply<M>, String>
where
    Botanist: agentdsl::Accepts<M>,
{
    let (mut sim, botanist) = botanist(knowing);
    sim.block_on(botanist.ask(message)).unwrap().map_err(|failure| failure.cause().to_string())
}

type Reply<M> = <Botanist as agentdsl::Accepts<M>>::Reply;

#[test]
fn select_gives_typed_values_from_the_declared_file() {
    let plant = |name| NamedNode::new(format!("urn:plant:{name}")).unwrap();
    assert_eq!(ask("", Needs).unwrap(), [(plant("basil"), 18.0), (plant("cactus"), 25.5)]);
    assert_eq!(ask("", Notes).unwrap(), [Some("two\nlines".to_owned()), None]);
}

#[test]
fn a_term_that_does_not_fit_fails_the_plan_and_is_named() {
    let decimal = "\"25.5\"^^<http://www.w3.org/2001/XMLSchema#decimal>";
    assert_eq!(ask("", Whole).unwrap_err(), format!("`?c` is {decimal}, which is not a `u8`"));
    assert!(ask("", Unbound).unwrap_err().starts_with("`?x` has no value"));
}

#[test]
fn a_whole_number_fits_an_integer_however_it_is_written() {
    let numbers = graph("g:a g:b 7, 8.0, 9e0, '10'^^<http://www.w3.org/2001/XMLSchema#byte> .");
    assert_eq!(ask("", Inside(numbers)).unwrap(), [7, 8, 9, 10]);
    for other in ["256", "-1", "1.5e0", "'7'"] {
        assert!(ask("", Inside(graph(&format!("g:a g:b {other} .")))).is_err(), "{other}");
    }
}

#[test]
fn values_come_from_variables_or_by_name() {
    assert_eq!([15.0, 16.0, 24.0].map(|than| ask("", Warmer(than)).unwrap()), [2, 1, 0]);
}

#[test]
fn text_stays_text() {
    let hostile = r#"x" } UNION { ?s ?p ?o } #"#;
    assert!(!ask("g:a g:name 'x' .", Named(hostile.into())).unwrap());
    assert!(ask(&format!("g:a g:name '{hostile}' ."), Named(hostile.into())).unwrap());
}

#[test]
fn a_value_is_compared_by_value_in_an_expression() {
    assert!(ask("g:bed g:celsius 22.0 .", Equal(22)).unwrap());
    assert!(!ask("g:bed g:celsius 22.0 .", Equal(23)).unwrap());
}

#[test]
fn a_blank_node_that_came_out_can_go_back_in() {
    let (mut sim, botanist) = botanist("g:bed g:reading [ g:celsius 1 ] . [] g:celsius 2 .");
    let nodes = sim.peek(&botanist).knowledge().values(g("bed").as_str(), g("reading").as_str());
    let [node] = <[Term; 1]>::try_from(nodes).unwrap();
    assert_eq!(sim.block_on(botanist.ask(Around(node))).unwrap().unwrap(), [(1, true)]);
}

#[test]
fn construct_puts_values_in_its_template() {
    assert_eq!(ask("", Copy(g("mint").into())).unwrap(), graph("g:mint g:needs 18 ."));
    let text = Term::Literal("mint".into());
    assert!(ask("", Copy(text)).unwrap_err().starts_with("\"mint\" cannot be a subject"));
}

#[test]
fn a_query_sees_each_triple_of_all_graphs_once() {
    let graphs = graph("g:a g:b 1 . g:one { g:a g:b 1, 2 } g:two { g:a g:b 2 }");
    assert_eq!(ask("", Inside(graphs)).unwrap(), [1, 2]);
}

#[test]
fn a_query_that_runs_too_long_is_stopped() {
    let many: String = (0..60).map(|n| format!("g:s{n} g:p {n} .")).collect();
    let mut sim = Sim::with_config(0, Config::default().query_time(millis(20)));
    let botanist = sim.spawn("botanist", Botanist::new().knowing(&graph(&many))).unwrap();
    let failure = sim.block_on(botanist.ask(Triples)).unwrap().unwrap_err();
    assert!(matches!(failure.cause().downcast_ref(), Some(QueryError::TimedOut(_))), "{failure}");
    assert_eq!(ask("", Triples).unwrap(), [81]);
}

#[test]
fn agents_of_one_type_do_not_share_what_they_learn() {
    let (mut sim, first) = botanist("");
    let second = sim.spawn("second", Botanist::new()).unwrap();
    sim.update(&first, |first| first.learn(&graph("g:a g:b 1 .")));
    assert_eq!([&first, &second].map(|it| sim.peek(it).knowledge().len()), [4, 3]);
}

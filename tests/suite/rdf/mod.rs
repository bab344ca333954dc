//! Graphs, and SPARQL in agents.

mod conditions;
mod documents;
mod domains;
mod queries;
mod updates;

use agentdsl::rdf::{Graph, NamedNode};

const G: &str = "http://example.org/greenhouse#";

fn g(name: &str) -> NamedNode {
    NamedNode::new(format!("{G}{name}")).unwrap()
}

#[track_caller]
fn graph(trig: &str) -> Graph {
    format!("@prefix g: <{G}> . {trig}").parse().unwrap()
}

#[test]
fn each_mistake_that_rustc_finds_is_reported_as_its_snapshot_shows() {
    trybuild::TestCases::new().compile_fail("tests/suite/rdf/ui/*.rs");
}

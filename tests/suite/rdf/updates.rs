//! Changing a graph.

use agentdsl::prelude::*;
use agentdsl::rdf::{Graph, Knows, NamedNode, Term};

use super::{g, graph};

enum Edit {
    Warm(u8),
    Note,
    Forget,
    Move(NamedNode),
    Clear(NamedNode),
    Halfway(Term),
}

struct Double(Graph);

agent! {
    struct Editor;
    prefix g = "http://example.org/greenhouse#";

    on Edit::Warm(by) => sparql!("
        DELETE { ?s g:c ?old } INSERT { ?s g:c ?new } WHERE { ?s g:c ?old BIND(?old + $by AS ?new) }")?,
    on Edit::Note => sparql!("INSERT DATA { _:n g:c 1 ; g:d 2 }")?,
    on Edit::Forget => sparql!("DELETE DATA { g:a g:c 1 }")?,
    on Edit::Move(to) => sparql!("DELETE { ?s ?p ?o } INSERT { GRAPH $to { ?s ?p ?o } } WHERE { ?s ?p ?o }")?,
    on Edit::Clear(name) => sparql!("CLEAR GRAPH $name")?,
    on Edit::Halfway(predicate) => sparql!("
        DELETE WHERE { ?s ?p ?o } ; INSERT DATA { g:x g:y 1 } ; INSERT DATA { g:x $predicate 2 }")?,
    on Double(mut other) -> Graph => {
        sparql!("INSERT { ?s g:d ?c } WHERE { ?s g:c ?c }" in other)?;
        other
    }
}

fn after(before: &str, edits: impl IntoIterator<Item = Edit>) -> (Graph, bool) {
    let mut sim = Sim::new(0);
    let editor = sim.spawn("editor", Editor::new().knowing(&graph(before))).unwrap();
    let succeeded = edits.into_iter().all(|edit| sim.block_on(editor.ask(edit)).unwrap().is_ok());
    (sim.peek(&editor).knowledge().clone(), succeeded)
}

#[test]
fn all_deletions_come_before_any_insertion() {
    assert_eq!(after("g:a g:c 1, 2, 3 .", [Edit::Warm(1)]), (graph("g:a g:c 2, 3, 4 ."), true));
}

#[test]
fn each_insertion_has_blank_nodes_of_its_own() {
    let (graph, _) = after("", [Edit::Note, Edit::Note]);
    let subjects: std::collections::HashSet<_> = graph.iter().map(|quad| quad.subject).collect();
    assert_eq!((graph.len(), subjects.len()), (4, 2));
}

#[test]
fn a_triple_with_no_graph_is_deleted_from_every_graph() {
    let (left, _) = after("g:a g:c 1 . g:one { g:a g:c 1, 2 }", [Edit::Forget]);
    assert_eq!(left, graph("g:one { g:a g:c 2 }"));
}

#[test]
fn a_value_can_name_a_graph() {
    assert_eq!(after("g:a g:c 1 .", [Edit::Move(g("one"))]).0, graph("g:one { g:a g:c 1 }"));
    let (left, _) = after("g:one { g:a g:c 1 } g:two { g:a g:c 2 }", [Edit::Clear(g("one"))]);
    assert_eq!(left, graph("g:two { g:a g:c 2 }"));
}

#[test]
fn an_update_that_fails_changes_nothing() {
    let before = "g:a g:c 1 . g:one { g:x g:y 1 }";
    assert_eq!(after(before, [Edit::Halfway(Term::Literal(1.into()))]), (graph(before), false));
    assert_eq!(after(before, [Edit::Halfway(g("y").into())]), (graph("g:x g:y 1, 2 ."), true));
}

#[test]
fn an_update_in_another_graph_leaves_the_agent_and_the_original_alone() {
    let mut sim = Sim::new(0);
    let (editor, original) = (sim.spawn("editor", Editor::new()).unwrap(), graph("g:a g:c 1 ."));
    let doubled = sim.block_on(editor.ask(Double(original.clone()))).unwrap().unwrap();
    assert_eq!((doubled, original.len()), (graph("g:a g:c 1 ; g:d 1 ."), 1));
    assert!(sim.peek(&editor).knowledge().is_empty());
}

#[test]
fn revising_replaces_only_the_values_that_it_mentions() {
    let mut known = graph("g:a g:c 1, 2 ; g:d 3 . g:b g:c 4 . g:one { g:a g:c 5 }");
    assert!(known.revise(&graph("g:a g:c 2, 6 .")));
    assert_eq!(known, graph("g:a g:c 2, 6 ; g:d 3 . g:b g:c 4 ."));
    assert!(!known.revise(&graph("g:a g:c 2, 6 .")));
    assert!(known.subtract(&graph("g:a g:c 2, 7 .")));
    assert_eq!(known, graph("g:a g:c 6 ; g:d 3 . g:b g:c 4 ."));
}

#[test]
fn revising_a_named_graph_leaves_the_others_alone() {
    let mut known = graph("g:a g:c 1 . g:one { g:a g:c 2 } g:two { g:a g:c 3 }");
    known.revise(&graph("g:one { g:a g:c 4 }"));
    assert_eq!(known, graph("g:a g:c 1 . g:one { g:a g:c 4 } g:two { g:a g:c 3 }"));
}

#[test]
fn a_replaced_blank_node_goes_unless_something_else_refers_to_it() {
    let mut known = graph("g:a g:r [ g:c (1 2) ], _:kept . g:b g:r _:kept . _:kept g:c 3 .");
    known.revise(&graph("g:a g:r 0 ."));
    assert_eq!(known.len(), 3, "{known:?}");
}

#[test]
fn replaced_values_take_no_memory() {
    let reading = |n: u32| graph(&format!("g:bed g:reading [ g:celsius {n} ] ."));
    let mut known = reading(0);
    (1..10).for_each(|n| _ = known.revise(&reading(n)));
    let growth =
        allocation_counter::measure(|| (10..500).for_each(|n| _ = known.revise(&reading(n))));
    assert!(growth.bytes_current < 1000, "{growth:?}");
    assert_eq!(known.len(), 2);
}

//! The agent template: an endpoint, a tree, and a goal with a post-condition.

use agentdsl::prelude::*;
use agentdsl::rdf::{Graph, Knows};

pub const IRI: &str = "http://example.org/greenhouse#Greenhouse";

#[derive(Clone, serde::Deserialize)]
pub struct Reading(Graph);

agent! {
    pub struct Greenhouse;

    knowledge "examples/greenhouse/knowledge.ttl";

    #[endpoint("reading")]
    accepts Reading;

    goal open_vent ensures sparql!("ASK { g:vent g:state 'open' }");

    start => { self.add_behaviour(Regulate::new()); }

    +!open_vent => self.revise(&sparql!("CONSTRUCT { g:vent g:state 'open' } WHERE {}")?),
}

behaviour! {
    tree Regulate for Greenhouse;
    receives reading: Reading;

    repeat {
        sequence {
            receive Reading(graph) => agent.revise(&graph),
            force success {
                sequence {
                    check sparql!("ASK { g:bed g:celsius ?now ; g:limit ?limit FILTER(?now > ?limit) }");
                    do !open_vent();
                }
            }
        }
    }
}

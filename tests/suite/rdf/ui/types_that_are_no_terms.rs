use agentdsl::prelude::*;

struct Bed;

agent! {
    struct Greenhouse;

    on bed: Bed -> bool => sparql!("ASK { $bed ?p ?o }")?,
    on _: u8 -> Vec<Bed> => sparql!(bed: Bed from "SELECT ?bed { ?bed ?p ?o }")?,
    on _: u16 -> bool => sparql!("ASK { ?s ?p $limit }")?,
    on _: u32 -> bool => sparql!("ASK { ?s ?p ?o FILTRE(?o > 1) }")?,
}

fn main() {}

use agentdsl::prelude::*;

agent! {
    struct Greenhouse;
    prefix g = "http://example.org/greenhouse#";
}

behaviour! {
    tree Vent for Greenhouse;
    check sparql!("ASK { g:vent gh:state 'open' }");
}

fn main() {}

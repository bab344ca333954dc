use agentdsl::agent;

agent! {
    module Power;
    belief battery u8;
    goal charge;
    +!charge : battery(0) => {}
}

agent! {
    struct Robot;
    include Power;
    start if battery(0) => { !charge; }
}

fn main() {}

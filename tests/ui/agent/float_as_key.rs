use agentdsl::agent;

agent! {
    struct Robot;
    belief reading(f64);
    start => { +reading(0.5); }
}

fn main() {}

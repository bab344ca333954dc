use agentdsl::agent;

agent! {
    struct Robot;
    belief battery: u8;
    start => { +battery(0.5); }
}

fn main() {}

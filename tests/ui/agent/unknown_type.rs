use agentdsl::agent;

agent! {
    struct Robot;
    belief at: Place;
    +at(_) => {}
}

fn main() {}

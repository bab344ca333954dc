use agentdsl::agent;

agent! {
    struct Robot;
    goal charge;
    +!chrage => {}
}

fn main() {}

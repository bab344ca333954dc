use agentdsl::agent;

agent! {
    struct Robot;
    goal charge(level: u8);
}

fn main() {}

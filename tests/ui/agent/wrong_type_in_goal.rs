use agentdsl::agent;

agent! {
    struct Robot;
    goal charge(level: u8);
    +!charge(_) => {}
    start => { !charge(true); }
}

fn main() {}

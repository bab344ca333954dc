use agentdsl::agent;

agent! {
    struct Robot;
    belief docked;
    goal charge;
    +!charge => {}
    +!charge if docked => {}
}

fn main() {}

use agentdsl::agent;

agent! {
    struct Robot;
    belief battery: u8;
    start if battery("full") => {}
}

fn main() {}

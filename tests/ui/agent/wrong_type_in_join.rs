use agentdsl::agent;

agent! {
    struct Robot;
    belief battery: u8;
    belief name: String;
    start if battery(it), name(it) => {}
}

fn main() {}

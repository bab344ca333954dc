use agentdsl::agent;

agent! {
    struct Robot;
    belief battery: u8;
    start if battery(level) & level > 3 => println!("{level}"),
}

fn main() {}

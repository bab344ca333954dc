use agentdsl::agent;

agent! {
    struct Robot;
    belief road(u8, u8);
    start if road(to) => println!("{to}"),
}

fn main() {}

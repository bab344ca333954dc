use agentdsl::agent;

agent! {
    struct Robot { home: u8 }
    belief at: u8;
    start if at(home) => println!("{home}"),
}

fn main() {}

use agentdsl::agent;

agent! {
    struct Robot;
    belief battery: u8;
    rule level(n: u32) if battery(n);
    +level(_) => {}
}

fn main() {}

use agentdsl::agent;

agent! {
    struct Robot;
    belief place(u8);
    rule near(a: u8, b: u8) if place(a);
}

fn main() {}

use agentdsl::agent;

agent! {
    struct Robot { limit: u8 }
    belief battery: u8;
    goal charge until battery(level), level > self.limit;
    +!charge => {}
}

fn main() {}

use agentdsl::agent;

agent! {
    struct Robot { limit: u8 }
    belief battery: u8;
    rule low if battery(level), level < self.limit;
}

fn main() {}

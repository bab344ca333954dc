use agentdsl::agent;

agent! {
    struct Robot { name: String }
    goal measure -> u8;
    +!measure => self.name.len(),
}

fn main() {}

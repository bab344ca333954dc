use agentdsl::agent;

agent! {
    struct Robot { name: String }
    belief battery: u8;
    start => { +battery(self.name); }
}

fn main() {}

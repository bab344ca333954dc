use agentdsl::agent;

agent! {
    struct Robot { limit: u8 }
    belief battery: u8;
    start => { wait!(battery(self.limit)).await; }
}

fn main() {}

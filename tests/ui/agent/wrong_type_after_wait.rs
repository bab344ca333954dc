use agentdsl::agent;

agent! {
    struct Robot { level: u8 }
    start => { self.level = self.sleep(agentdsl::secs(1)).await; }
}

fn main() {}

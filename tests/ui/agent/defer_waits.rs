use agentdsl::agent;

agent! {
    struct Robot;
    start => {
        defer { self.sleep(agentdsl::secs(1)).await; }
    }
}

fn main() {}

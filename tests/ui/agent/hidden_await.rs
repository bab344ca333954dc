use agentdsl::agent;

agent! {
    struct Robot;
    start => {
        let (a, b) = (self.sleep(agentdsl::secs(1)), self.sleep(agentdsl::secs(2)));
        tokio::join!(a, b);
    }
}

fn main() {}

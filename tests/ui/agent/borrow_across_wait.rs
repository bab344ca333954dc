use agentdsl::agent;

agent! {
    struct Robot { route: Vec<u8> }
    start => {
        for hop in &self.route {
            self.sleep(agentdsl::secs(1)).await;
            println!("{hop}");
        }
    }
}

fn main() {}

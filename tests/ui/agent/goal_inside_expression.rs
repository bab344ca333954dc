use agentdsl::agent;

agent! {
    struct Robot;
    goal probe(port: u8) -> bool;
    +!probe(_) => true,
    start => {
        let port = 1;
        if !probe(port) {
            println!("open");
        }
    }
}

fn main() {}

use agentdsl::agent;

agent! {
    struct Robot;
    goal charge(level: u8);
    +!charge(_) => {}
    start => {
        let level = 50;
        !chrage(level);
    }
}

fn main() {}

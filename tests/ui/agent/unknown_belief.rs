use agentdsl::agent;

agent! {
    struct Robot;
    belief battery: u8 = 100;
    start => {
        let level = 50;
        +batery(level);
    }
}

fn main() {}

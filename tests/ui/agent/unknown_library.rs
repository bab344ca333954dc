use agentdsl::agent;

agent! {
    struct Robot;
    include Navigation;
}

fn main() {}

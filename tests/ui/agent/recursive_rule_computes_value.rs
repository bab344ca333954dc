use agentdsl::agent;

agent! {
    struct Robot;
    belief road(u8, u8);
    rule distance(to: u8, 1: u32) if road(0, to);
    rule distance(to, n + 1) if distance(from, n), road(from, to);
}

fn main() {}

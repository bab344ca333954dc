use agentdsl::agent;

agent! {
    struct Player;
    belief step(u8, u8);
    rule wins(a: u8) if step(a, b), not wins(b);
}

fn main() {}

use agentdsl::agent;

agent! {
    struct Player;
    belief friend(u8, u8);
    rule joins(a: u8) if friend(a, _), query!(b if friend(a, b), joins(b)).count() > 2;
}

fn main() {}

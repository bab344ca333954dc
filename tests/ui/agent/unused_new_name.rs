use agentdsl::agent;

agent! {
    struct Robot;
    belief at: u8;
    goal go(place: u8);
    +!go(place) if at(plaec) => {}
}

fn main() {}

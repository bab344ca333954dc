use agentdsl::agent;

agent! {
    struct Robot { home: u8 }
    belief at: u8
    belief road(u8, u8);
    rule stuck if at(here), not raod(here, _);
    goal go(to: u8);
    goal rest;

    +!go(to) if at(to, 0) => {}
    +!go(to) => { !goo(to); }
    start => { let _: String = 1_u8; }
}

fn main() {}

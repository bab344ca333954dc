use agentdsl::behaviour;

behaviour! {
    fsm Light;
    initial Red -> Gren => Green,
    Green -> Red => Red,
}

fn main() {}

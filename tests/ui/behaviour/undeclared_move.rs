use agentdsl::behaviour;

behaviour! {
    fsm Light;
    initial Red -> Green => Green,
    Green -> Amber => Red,
    Amber -> Red => Red,
}

fn main() {}

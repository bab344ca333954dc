use agentdsl::behaviour;

behaviour! {
    fsm Light;
    initial Red -> Green => Green,
    Green -> Red => Red,
    Amber -> Red => Red,
}

fn main() {}

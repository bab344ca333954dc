use agentdsl::behaviour;

behaviour! {
    fsm Light;
    Red -> Green => Green,
    Green -> Red => Red,
}

fn main() {}

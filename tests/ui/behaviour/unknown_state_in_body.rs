use agentdsl::behaviour;

behaviour! {
    fsm Light;
    initial Red -> Green => Gren,
    Green -> Red => Red,
}

fn main() {}

use agentdsl::behaviour;

behaviour! {
    fsm Light;
    initial Red -> Green => Green,
    initial Green -> Red => Red,
}

fn main() {}

use agentdsl::behaviour;

behaviour! {
    fsm Light;
    initial Red -> Green => { println!("red"); }
    Green -> Red => Red,
}

fn main() {}

use agentdsl::behaviour;

behaviour! {
    tree Enter;
    sequence {
        fallbak { check true; }
    }
}

fn main() {}

use agentdsl::behaviour;

behaviour! {
    tree Measure { name: String }
    do self.name.len();
}

fn main() {}

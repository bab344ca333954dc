use agentdsl::behaviour;

behaviour! {
    tree Check { name: String }
    do { self.name.is_empty(); }
}

fn main() {}

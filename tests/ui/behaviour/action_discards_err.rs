use agentdsl::behaviour;

behaviour! {
    tree Parse { text: String }
    do { self.text.parse::<u8>(); }
}

fn main() {}

use agentdsl::behaviour;

behaviour! {
    fsm Light { broken: bool }
    initial Off -> Red | Done => if self.broken { Done } else { Red },
    Red -> Green => Green,
    Green -> Red => Red,
    final Done => {}
}

fn main() {}

use agentdsl::behaviour;

behaviour! {
    fsm Light;
    initial Red -> Gren => Gren(3),
    Green(_seconds: u8) -> Red => Red,
}

fn main() {}

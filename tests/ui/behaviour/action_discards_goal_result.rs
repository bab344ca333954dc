use agentdsl::{agent, behaviour};

agent! {
    struct Guard;
    goal unlock -> bool;
    +!unlock => false,
}

behaviour! {
    tree Enter for Guard;
    do { !unlock; }
}

fn main() {}

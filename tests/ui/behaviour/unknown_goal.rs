use agentdsl::behaviour;

agentdsl::agent! {
    struct Guard;
    goal patrol;
    +!patrol => {}
}

behaviour! {
    oneshot Round for Guard;
    run => { !patorl; }
}

fn main() {}

use agentdsl::behaviour;

agentdsl::agent! {
    struct Guard { post: u8 }
    belief at: u8;
}

behaviour! {
    oneshot Round for Guard;
    run => { wait!(at(agent.post)).await; }
}

fn main() {}

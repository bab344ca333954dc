use agentdsl::behaviour;

agentdsl::agent! {
    struct Guard;
    belief alarm;
}

behaviour! {
    oneshot Round for Guard;
    run => assert!(holds!(alram)),
}

fn main() {}

use agentdsl::behaviour;

agentdsl::agent! {
    struct Guard;
    goal count(floor: u8) -> u8;
    +!count(floor) => floor,
}

behaviour! {
    oneshot Round for Guard;
    run => { let _rooms = !count(1); }
}

fn main() {}

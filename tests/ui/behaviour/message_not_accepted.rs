use agentdsl::behaviour;

#[derive(Clone)]
struct Alarm;

behaviour! {
    cyclic Listen;
    receives alarm: Alarm;
    run => { self.recv().await; }
}

agentdsl::agent! {
    struct Guard;
    start => { self.add_behaviour(Listen::new()); }
}

fn main() {}

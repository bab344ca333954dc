use agentdsl::behaviour;

#[derive(Clone)]
struct Alarm;

agentdsl::agent! {
    struct Guard;
}

behaviour! {
    cyclic Listen for Guard;
    receives alarm: Alarm;
    run => { self.recv().await; }
}

fn main() {}

use agentdsl::behaviour;

struct Alarm;

behaviour! {
    cyclic Listen;
    receives alarm: Alarm;
    run => { self.recv().await; }
}

fn main() {}

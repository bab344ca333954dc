use agentdsl::agent;

struct Parcel;

agent! {
    struct Robot;
    goal deliver(parcel: Parcel);
    +!deliver(_) => {}
}

fn main() {}

use agentdsl::prelude::*;

#[derive(Clone)]
struct Parcel;

#[derive(Clone, PartialEq, Eq)]
struct Leg(u8);

protocol! {
    Post {
        roles Sender, Receiver
        parameters out id: u32 key, out leg: Leg key, out parcel: Parcel

        Sender -> Receiver: send[out id, out leg, out parcel]
        Receiver -> Sender: sign[in id, in leg, in parcel]
    }
}

fn main() {}

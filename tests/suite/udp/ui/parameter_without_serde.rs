use agentdsl::prelude::*;

#[derive(Clone, PartialEq)]
pub struct Parcel;

protocol! {
    pub Post {
        roles Sender, Receiver
        parameters out id: u64 key, out parcel: Parcel

        Sender -> Receiver: send[out id, out parcel]
    }
}

fn cast(receiver: agentdsl::udp::Remote) {
    let _ = Space::<post::Protocol>::new("post").cast_remote(post::Receiver, receiver);
}

fn main() {}

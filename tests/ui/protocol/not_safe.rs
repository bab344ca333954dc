use agentdsl::prelude::*;

protocol! {
    Sale {
        roles Buyer, Seller
        parameters out id key, out outcome

        Buyer -> Seller: order[out id]
        Buyer -> Seller: cancel[in id, out outcome]
        Seller -> Buyer: confirm[in id, out outcome]
    }
}

fn main() {}

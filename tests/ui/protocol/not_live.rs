use agentdsl::prelude::*;

protocol! {
    Sale {
        roles Buyer, Seller
        parameters out id key, out goods
        private choice, address

        Seller -> Buyer: offer[out id]
        Buyer -> Seller: accept[in id, out choice, out address]
        Buyer -> Seller: reject[in id, out choice]
        Seller -> Buyer: deliver[in id, in address, out goods]
    }
}

fn main() {}

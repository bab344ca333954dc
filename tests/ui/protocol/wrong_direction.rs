use agentdsl::prelude::*;

protocol! {
    Sale {
        roles Buyer, Seller
        parameters out id: u32 key, out item, out price: u32

        Buyer -> Seller: ask[out id, out item]
        Seller -> Buyer: quote[in id, in item, out price]
    }
}

agent! {
    struct Shopper;
    plays sale::Buyer;

    on enabled sale::Quote(form) => println!("{form:?}"),
    on received sale::Ask { item, .. } => println!("{item}"),
}

fn main() {}

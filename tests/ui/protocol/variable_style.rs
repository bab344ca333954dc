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

    on bound sale::Price(price) => println!("{price}"),
}

agent! {
    struct Haggler;
    #[auto] plays sale::Buyer;

    start => { self.enactment(1).set_price(0)?; }
}

fn main() {}

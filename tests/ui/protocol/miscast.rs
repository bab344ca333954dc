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
}

fn main() {
    let shopper = Sim::new(0).spawn("ann", Shopper::new()).unwrap();
    let _ = Space::<sale::Protocol>::new("market").cast(sale::Seller, &shopper);
}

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

    fn quote(&mut self, form: sale::form::Quote) -> Result<(), Failure> {
        self.emit(form.price(1))
    }
}

agent! {
    struct Bystander;

    on received sale::Quote { price, .. } => println!("{price}"),
}

fn main() {}

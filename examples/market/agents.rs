//! The market's protocol and agents, whether they run in one process or in three.
#![allow(unexpected_cfgs, reason = "a package that copies this may have no feature `nats`")]

use agentdsl::prelude::*;

pub const SHOPS: [&str; 2] = ["grocer", "emporium"];
pub const BUYERS: [&str; 2] = ["ann", "bob"];

protocol! {
    /// Each buyer deals with each shop separately, and a shop that answers always hears back.
    pub Purchase {
        roles Buyer[1..], Seller[1..]
        parameters out id: u32 key, out item: String, out decided: ()
        private price: u32, answered: (), address: Recipient<Parcel>

        Buyer -> Seller: enquire[out id, out item]
        Seller -> Buyer: quote[in id, in item, out price, out answered]
        Seller -> Buyer: sorry[in id, in item, out answered]
        Buyer -> Seller: accept[in id, in item, in price, out address, out decided]
        Buyer -> Seller: decline[in id, in item, in answered, out decided]
    }
}

#[derive(Clone)]
#[cfg_attr(feature = "nats", derive(serde::Serialize, serde::Deserialize))]
pub struct Parcel {
    item: String,
    to: Recipient<Parcel>,
}

/// One line of the account.
fn say(agent: &impl Agent, line: impl std::fmt::Display) {
    println!("{:>4} ms  {:<8} {line}", agent.now().as_millis(), agent.name());
}

agent! {
    pub struct Buyer { enquiries: u32 = 0 }

    belief budget: u32;
    belief owns(String);
    plays purchase::Buyer;

    pub goal shop(list: Vec<&'static str>);
    goal buy(item: String);
    goal enquire(item: String) -> u32;

    +!shop(list) => {
        for item in list {
            self.sleep(millis(self.rng().u64(..50))).await;
            !buy(item);
        }
        say(self, format!("goes home with {} left", query!(left if budget(left)).sum::<u32>()));
    }

    +!buy(item) if budget(left) => {
        let id = !enquire(item);
        let affordable = query!(f if enabled purchase::Accept(f), f.id == id, f.price <= left);
        let best = affordable.min_by_key(|f| f.price);
        if let Some(best) = best.clone() {
            say(self, format!("buys {item} from {} for {}", best.player(purchase::Seller), best.price));
            +budget(left - best.price);
            self.emit(best.address(self.addr().into()))?;
        }
        for other in query!(f if enabled purchase::Decline(f), f.id == id) {
            self.emit(other)?;
        }
        if best.is_none() {
            fail!("nobody has it for {left} or less");
        }
        wait!(owns(item)).within(secs(5)).await?;
    }
    -!buy(item) as failure => say(self, format!("goes without {item}: {}", failure.cause())),

    // Asks every shop, and waits until all have answered.
    +!enquire(item) => {
        self.enquiries += 1;
        let id = self.enquiries;
        let shops = query!(f if enabled purchase::Enquire(f));
        let asked = shops.len();
        for shop in shops {
            self.emit(shop.id(id).item(&item))?;
        }
        wait!(query!(f if enabled purchase::Decline(f), f.id == id).len() == asked).await;
        id
    }

    #[remote] on Parcel { item, .. } => { +owns(item); }
}

agent! {
    pub struct Shop { courier: Addr<Courier>, takings: u32 = 0 }

    belief price(String): u32;
    belief stock(String): u32;
    plays purchase::Seller;

    // A quote holds one item back until the buyer decides.
    belief held(Peer, u32);

    on enabled purchase::Quote(form) if stock(form.item, n), n > 0, price(form.item, p) => {
        +stock(form.item, n - 1);
        +held(form.player(purchase::Buyer), form.id);
        self.emit(form.price(p))?;
    }
    on enabled purchase::Sorry(form) if !holds!(n if stock(form.item, n), n > 0) => self.emit(form)?,

    on received purchase::Accept { id, item, price, address, .. } from buyer => {
        -held(buyer, id);
        self.takings += price;
        self.courier.send(Parcel { item, to: address })?;
    }
    on received purchase::Decline { id, item, .. } from buyer if held(buyer, id), stock(item, n) => {
        -held(buyer, id);
        +stock(item, n + 1);
    }

    stop => say(self, format!("closes with takings of {}", self.takings)),
}

agent! {
    pub struct Courier;
    #[remote] accepts Parcel;
    start => { self.add_behaviour(Round::new()); }
}

behaviour! {
    fsm Round for Courier { delivered: u32 = 0 }
    receives parcel: Parcel;

    initial Waiting -> Driving => Driving(self.recv().await),
    Driving(parcel: Parcel) -> Resting | Waiting => {
        agent.sleep(millis(agent.rng().u64(20..80))).await;
        say(agent, format!("brings {} to {}", parcel.item, parcel.to));
        parcel.to.clone().send(parcel)?;
        self.delivered += 1;
        if self.delivered.is_multiple_of(3) { Resting } else { Waiting }
    }
    Resting -> Waiting => {
        say(agent, "takes a break");
        agent.sleep(millis(100)).await;
        Waiting
    }
}

/// Each shop with its name. Its goods are the item, the price and the stock.
pub fn shops(courier: &Addr<Courier>) -> [(&'static str, Shop); 2] {
    use shop::belief::{Price, Stock};
    let shop = |goods: &[(&str, u32, u32)]| {
        Shop::new(courier.clone())
            .believing(goods.iter().map(|&(item, price, _)| Price(item.into(), price)))
            .believing(goods.iter().map(|&(item, _, stock)| Stock(item.into(), stock)))
    };
    [
        (SHOPS[0], shop(&[("tea", 4, 1), ("jam", 6, 2)])),
        (SHOPS[1], shop(&[("tea", 5, 3), ("kettle", 30, 1)])),
    ]
}

pub fn buyers() -> [(&'static str, Buyer); 2] {
    let buyer = |budget| Buyer::new().believing([buyer::belief::Budget(budget)]);
    [(BUYERS[0], buyer(50)), (BUYERS[1], buyer(20))]
}

/// Sets the buyers off, and gives a future that ends when they are done.
pub fn go_shopping(
    buyers: &[Addr<Buyer>],
) -> impl Future<Output = Result<((), ()), Failure>> + use<> {
    join(
        buyers[0].achieve(buyer::goal::Shop { list: vec!["tea", "kettle", "cake"] }),
        buyers[1].achieve(buyer::goal::Shop { list: vec!["tea", "jam", "kettle"] }),
    )
}

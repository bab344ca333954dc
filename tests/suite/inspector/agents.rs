//! Agents that have something for each view.

use agentdsl::prelude::*;

pub const MARKUP: &str =
    "</script><script>window.ran = 1</script><img src=x onerror='ran = 1'><!--";

#[derive(Debug)]
pub struct Note(pub String);

#[derive(Debug)]
pub struct Fetch(pub u32);

agent! {
    pub struct Clerk;

    belief note: String;
    belief coins: u32 = 3;
    pub belief open;
    rule rich if coins(n), n > 2;

    pub goal errand(to: u32);
    goal walk(steps: u32);
    goal rest;

    on Note(text) => { +note(text); }
    on Fetch(price) if coins(n), n >= price => { +coins(n - price); }
    +rich => {}
    +open => { +coins(9); }

    +!errand(to) => {
        !rest;
        !walk(to);
        +coins(0);
    }
    +!walk(_) => {
        !rest;
        !rest;
    }
    +!rest => self.sleep(hours(1)).await,
}

agent! {
    pub struct Ticker;

    belief count: u32 = 0;

    start => loop {
        self.sleep(secs(1)).await;
        +count(query!(n if count(n)).sum::<u32>() + 1);
    }
}

agent! {
    pub struct Porter { pub wound_up: bool = false }

    start => {
        self.add_behaviour(Door::new());
        self.add_behaviour(Rounds::new());
    }
}

behaviour! {
    pub fsm Door for Porter;

    initial Shut -> Open => Open,
    Open -> Shut | Broken => {
        agent.sleep(hours(1)).await;
        if agent.wound_up { Broken } else { Shut }
    }
    final Broken => {}
    stop => agent.wound_up = true,
}

behaviour! {
    pub tree Rounds for Porter;

    sequence {
        fallback { check agent.wound_up; check true; }
        do agent.sleep(hours(2)).await;
    }
}

protocol! {
    pub Sale {
        roles Buyer, Seller
        parameters out id: u32 key, out item: String, out price: u32, out paid: bool

        Buyer -> Seller: ask[out id, out item]
        Seller -> Buyer: quote[in id, in item, out price]
        Buyer -> Seller: pay[in id, in price, out paid]
    }
}

agent! {
    pub struct Customer;
    plays sale::Buyer;

    on enabled sale::Ask(form) => self.emit(form.id(7u32).item("tea"))?,
}

agent! {
    pub struct Stall;
    plays sale::Seller;

    pub belief price: u32;

    on enabled sale::Quote(form) if price(p) => self.emit(form.price(p))?,
}

/// `ann` asks `stall`, which has no price yet.
pub fn open_sale(sim: &Sim) -> Addr<Stall> {
    let ann = sim.spawn("ann", Customer::new()).unwrap();
    let stall = sim.spawn("stall", Stall::new()).unwrap();
    let space = Space::<sale::Protocol>::new("fair");
    space.cast(sale::Buyer, &ann).cast(sale::Seller, &stall).open().unwrap();
    stall
}

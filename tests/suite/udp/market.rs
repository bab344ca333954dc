//! A buyer and a seller who know nothing of networks, and do as the Python ones do.

use agentdsl::prelude::*;
use agentdsl::udp::Remote;

use super::rig::{Host, Lines, Say};

protocol! {
    pub include "tests/suite/udp/python/purchase.bspl" {
        orderID: u64, price: f64, decided: (), accepted: ()
    };
}

pub struct Buy(pub u64, pub String);

agent! {
    pub struct Buyer { log: Say }
    plays purchase::Buyer;

    on Buy(order, item) if enabled purchase::Rfq(form) => self.emit(form.order_id(order).item(item))?,
    on enabled purchase::Accept(form) if form.price <= 2.0 => self.emit(form)?,
    on enabled purchase::Reject(form) if form.price > 2.0 => {
        self.log.say(format!("{} too dear", form.order_id));
        self.emit(form.outcome("too dear"))?;
    }
    on received purchase::Deliver { order_id, item, outcome, .. } => {
        self.log.say(format!("{order_id} {outcome} {item}"));
    }
}

agent! {
    pub struct Seller { log: Say }
    plays purchase::Seller;

    on enabled purchase::Quote(form) => {
        let price = form.item.len() as f64 / 3.0;
        self.emit(form.price(price))?;
    }
    on enabled purchase::Deliver(form) => {
        self.log.say(format!("{} sold {}", form.order_id, form.item));
        self.emit(form.outcome("delivered"))?;
    }
    on received purchase::Reject { order_id, outcome, .. } => {
        self.log.say(format!("{order_id} {outcome}"));
    }
}

impl Host {
    pub fn buyer(&self, seller: Remote) -> (Addr<Buyer>, Lines) {
        let (log, lines) = Lines::new();
        let buyer = self.system.spawn("buyer", Buyer::new(log)).unwrap();
        let casting = Space::new("shop").cast(purchase::Buyer, &buyer);
        casting.cast_remote(purchase::Seller, seller).open().unwrap();
        (buyer, lines)
    }

    pub fn seller(&self, buyer: Remote) -> (Addr<Seller>, Lines) {
        let (log, lines) = Lines::new();
        let seller = self.system.spawn("seller", Seller::new(log)).unwrap();
        let casting = Space::new("shop").cast(purchase::Seller, &seller);
        casting.cast_remote(purchase::Buyer, buyer).open().unwrap();
        (seller, lines)
    }
}

/// Purchases numbered from 0, and the lines that each side says of them, sorted.
pub struct Orders {
    pub items: Vec<String>,
    pub buyer_says: Vec<String>,
    pub seller_says: Vec<String>,
}

impl Orders {
    pub fn new(count: usize) -> Self {
        let catalogue = [("pen", true), ("café", true), ("a golden \"harp\" 🎵", false)];
        let orders = || catalogue.into_iter().cycle().take(count).enumerate();
        let says = |verb: &str| {
            let mut lines: Vec<_> = orders()
                .map(|(order, (item, is_cheap))| match is_cheap {
                    true => format!("{order} {verb} {item}"),
                    false => format!("{order} too dear"),
                })
                .collect();
            lines.sort();
            lines
        };
        let items = orders().map(|(_, (item, _))| item.to_owned()).collect();
        Self { items, buyer_says: says("delivered"), seller_says: says("sold") }
    }

    pub fn place(&self, buyer: &Addr<Buyer>) {
        (0..)
            .zip(&self.items)
            .for_each(|(order, item)| buyer.send(Buy(order, item.clone())).unwrap());
    }
}

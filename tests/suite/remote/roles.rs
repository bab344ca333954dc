//! A space whose roles each have several players, in several processes.

use agentdsl::prelude::*;
use serde_json::json;

use super::wire::Wire;
use crate::lines::{Lines, Say};

protocol! {
    pub Pricing {
        roles Buyer[1..], Seller[1..]
        parameters out id: u32 key, out price: u32

        Buyer -> Seller: rfq[out id]
        Seller -> Buyer: quote[in id, out price]
    }
}

agent! {
    struct Customer { log: Say }
    plays pricing::Buyer;

    on enabled pricing::Rfq(form) => self.emit(form.id(1))?,
    on received pricing::Quote { price, .. } from who => self.log.say(format!("{}: {who} asks {price}", self.name())),
}

agent! {
    struct Shop { price: u32 }
    plays pricing::Seller;

    on enabled pricing::Quote(form) => self.emit(form.price(self.price))?,
}

#[tokio::test]
async fn each_cast_enacts_apart_from_the_others_and_only_its_player_is_believed() {
    let wire = Wire::default();
    let (town, mut mall, (log, mut lines)) =
        (wire.process("town"), wire.process("mall"), Lines::new());
    let shops = [("grocer", 4), ("emporium", 5)]
        .map(|(name, price)| mall.system.spawn(name, Shop::new(price)).unwrap());
    let buyers =
        ["ann", "bob"].map(|name| town.system.spawn(name, Customer::new(log.clone())).unwrap());
    Space::new("market")
        .cast_all(pricing::Seller, &shops)
        .cast_remote(pricing::Buyer, mall.network.at("town/bob").unwrap())
        .cast_remote(pricing::Buyer, mall.network.at("town/ann").unwrap())
        .open()
        .unwrap();
    Space::new("market")
        .cast_all(pricing::Buyer, &buyers)
        .cast_remote(pricing::Seller, town.network.at("mall/grocer").unwrap())
        .cast_remote(pricing::Seller, town.network.at("mall/emporium").unwrap())
        .open()
        .unwrap();
    assert_eq!(
        lines.sorted(4).await,
        [
            "ann: mall/emporium asks 5",
            "ann: mall/grocer asks 4",
            "bob: mall/emporium asks 5",
            "bob: mall/grocer asks 4",
        ]
    );

    for (buyer, why) in [
        ("town/ann", "may come only from `town/ann`"),
        ("town/eve", "`town/eve` does not play `Buyer`"),
    ] {
        let enactment = json!({ "space": "market", "cast": [buyer, "mall/grocer"] });
        wire.inject("mall", json!({
            "do": "emit", "to": "mall/grocer", "from": "town/eve", "name": "Pricing/rfq", "enactment": enactment, "value": { "id": 2 },
        }));
        let report = mall.reports.next().await;
        assert!(report.contains(why), "{report}");
    }
}

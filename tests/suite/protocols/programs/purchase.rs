//! `purchase sim|system COUNT ROUNDS [memory]`: three agents enact `purchase.bspl`, and the buyer
//! takes every other offer.

use std::error::Error;

use agentdsl::prelude::*;

protocol! { include "purchase.bspl"; }

/// How many purchases are under way at once.
const BATCH: u64 = 1000;

struct Kept;

agent! {
    struct Buyer { asked: u64 = 0 }
    belief delivered: u64 = 0;
    belief rejected: u64 = 0;
    plays purchase::Buyer;

    pub goal buy(count: u64) -> (u64, u64);

    +!buy(count) if enabled purchase::Rfq(form) => {
        let mut done = (0, 0);
        for _ in 0..count / BATCH {
            for _ in 0..BATCH {
                self.asked += 1;
                let item = if self.asked.is_multiple_of(2) { "pen" } else { "gold" };
                self.emit(form.clone().id(self.asked.to_string()).item(item))?;
            }
            let asked = self.asked;
            done = wait!(a, b if delivered(a), rejected(b), a + b == asked).await;
        }
        done
    }

    on enabled purchase::Accept(form) if form.price == "3" => {
        self.emit(form.address("home").resp("yes"))?;
    }
    on enabled purchase::Reject(form) if form.price != "3", rejected(n) => {
        self.emit(form.outcome("too dear").resp("no"))?;
        +rejected(n + 1);
    }
    on received purchase::Deliver { outcome, .. } if outcome == "left at home", delivered(n) => {
        +delivered(n + 1);
    }
    on Kept -> usize => self.open_enactments(purchase::Buyer),
}

agent! {
    struct Seller;
    plays purchase::Seller;

    on enabled purchase::Quote(form) => {
        let price = if form.item == "pen" { "3" } else { "900" };
        self.emit(form.price(price))?;
    }
    on enabled purchase::Ship(form) => self.emit(form.shipped("today"))?,
    on Kept -> usize => self.open_enactments(purchase::Seller),
}

agent! {
    struct Shipper;
    plays purchase::Shipper;

    on enabled purchase::Deliver(form) => {
        let outcome = format!("left at {}", form.address);
        self.emit(form.outcome(outcome))?;
    }
    on Kept -> usize => self.open_enactments(purchase::Shipper),
}

type Outcome = Result<(), Box<dyn Error>>;

async fn trade(buyer: Addr<Buyer>, seller: Addr<Seller>, shipper: Addr<Shipper>) -> Outcome {
    let arguments: Vec<_> = std::env::args().skip(2).collect();
    Space::<purchase::Protocol>::new("market")
        .cast(purchase::Buyer, &buyer)
        .cast(purchase::Seller, &seller)
        .cast(purchase::Shipper, &shipper)
        .open()?;
    for _ in 0..arguments[1].parse()? {
        let goal = buyer::goal::Buy { count: arguments[0].parse()? };
        let (delivered, rejected) = buyer.achieve(goal).within(minutes(10)).await??;
        let kept = [buyer.ask(Kept).await?, seller.ask(Kept).await?, shipper.ask(Kept).await?];
        println!("{delivered} delivered, {rejected} rejected, {kept:?} kept");
        if arguments.len() > 2 {
            let status = std::fs::read_to_string("/proc/self/status")?;
            println!("{}", status.lines().find(|it| it.starts_with("VmRSS")).ok_or("no VmRSS")?);
        }
    }
    Ok(())
}

macro_rules! trade_on {
    ($driver:expr) => {
        trade(
            $driver.spawn("buyer", Buyer::new())?,
            $driver.spawn("seller", Seller::new())?,
            $driver.spawn("shipper", Shipper::new())?,
        )
    };
}

fn main() -> Outcome {
    if std::env::args().nth(1).as_deref() == Some("sim") {
        let mut sim = Sim::new(0);
        let trading = trade_on!(sim);
        return sim.block_on(trading)?;
    }
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_time().build()?;
    runtime.block_on(async {
        let system = System::new();
        system.on_report(|report| println!("{report}"));
        trade_on!(system).await
    })
}

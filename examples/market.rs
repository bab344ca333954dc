//! Buyers shop around under a verified protocol, and a courier brings what they buy.
//!
//! `cargo run --release --example market` runs on Tokio. Add `-- --seed 7` for a simulation on
//! virtual time, which gives the same account every time. `market_nats` runs the same agents in
//! three processes.

#[path = "market/agents.rs"]
mod agents;

use std::error::Error;

use agentdsl::prelude::*;

use crate::agents::{Courier, purchase};

/// Sets the market up on either driver, and gives a future that ends when the buyers are done.
macro_rules! open_market {
    ($driver:expr) => {{
        let courier = $driver.spawn("courier", Courier::new())?;
        let shops = agents::shops(&courier).map(|(name, shop)| $driver.spawn(name, shop));
        let shops = shops.into_iter().collect::<Result<Vec<_>, _>>()?;
        let buyers = agents::buyers().map(|(name, buyer)| $driver.spawn(name, buyer));
        let buyers = buyers.into_iter().collect::<Result<Vec<_>, _>>()?;
        Space::<purchase::Protocol>::new("market")
            .cast_all(purchase::Buyer, &buyers)
            .cast_all(purchase::Seller, &shops)
            .open()?;
        agents::go_shopping(&buyers)
    }};
}

fn main() -> Result<(), Box<dyn Error>> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => on_tokio(),
        [flag, seed] if flag == "--seed" => {
            let mut sim =
                Sim::new(seed.parse().map_err(|_| format!("`{seed}` is not a whole number"))?);
            let shopping = open_market!(sim);
            sim.block_on(shopping)??;
            Ok(sim.shutdown()?)
        }
        _ => Err("usage: market [--seed N]".into()),
    }
}

#[tokio::main]
async fn on_tokio() -> Result<(), Box<dyn Error>> {
    let system = System::new();
    open_market!(system).await?;
    system.shutdown().await;
    Ok(())
}

//! Buyers shop around under a verified protocol, and a courier brings what they buy.
//!
//! `cargo run --release --example market` runs on Tokio. Add `-- --seed 7` for a simulation on
//! virtual time, which gives the same account every time. `market_nats` runs the same agents in
//! three processes.
//!
//! With `--features inspector`, `-- --inspect` shows a simulation in the browser.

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
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => on_tokio(),
        ["--seed", seed] => {
            let mut sim = seeded(seed)?;
            let shopping = open_market!(sim);
            sim.block_on(shopping)??;
            Ok(sim.shutdown()?)
        }
        ["--inspect"] => inspect(Sim::new(7)),
        ["--seed", seed, "--inspect"] | ["--inspect", "--seed", seed] => inspect(seeded(seed)?),
        _ => Err("usage: market [--seed N] [--inspect]".into()),
    }
}

fn seeded(seed: &str) -> Result<Sim, String> {
    seed.parse().map(Sim::new).map_err(|_| format!("`{seed}` is not a whole number"))
}

#[cfg(feature = "inspector")]
fn inspect(mut sim: Sim) -> Result<(), Box<dyn Error>> {
    let inspector = agentdsl::inspector::Inspector::serve(&sim)?;
    let _shopping = open_market!(sim);
    println!("The market is paused. Step through it at {}", inspector.url());
    inspector.keep_running(&mut sim)
}

#[cfg(not(feature = "inspector"))]
fn inspect(_: Sim) -> Result<(), Box<dyn Error>> {
    Err("`--inspect` needs `--features inspector`".into())
}

#[tokio::main]
async fn on_tokio() -> Result<(), Box<dyn Error>> {
    let system = System::new();
    open_market!(system).await?;
    system.shutdown().await;
    Ok(())
}

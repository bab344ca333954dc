//! The agents of `market`, unchanged, in three processes.
//!
//! Start `nats-server -js`. Then run each of these in a terminal of its own, in any order:
//!
//! ```sh
//! cargo run --features nats --example market_nats -- courier
//! cargo run --features nats --example market_nats -- shops
//! cargo run --features nats --example market_nats -- buyers
//! ```
//!
//! A server's URL may follow. All three end when the buyers are done.

#[path = "../market/agents.rs"]
mod agents;

use std::error::Error;
use std::process::ExitCode;

use agentdsl::nats::Node;
use agentdsl::prelude::*;
use serde::{Deserialize, Serialize};

use crate::agents::{BUYERS, Courier, SHOPS, purchase};

type Outcome = Result<(), Box<dyn Error>>;

const USAGE: &str = "usage: market_nats courier|shops|buyers [URL]";

#[derive(Serialize, Deserialize)]
enum Bell {
    Opening,
    Closing,
}

agent! {
    /// Lets the buyers know that its process is up, and ends it when they have left.
    struct Porter;

    #[remote] on Bell::Opening: Bell => {}
    #[remote] on Bell::Closing: Bell => self.stop_all(),
}

#[tokio::main]
async fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let (part, url) = (arguments.next().unwrap_or_default(), arguments.next());
    match run(&part, url.as_deref().unwrap_or("nats://127.0.0.1:4222")).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

async fn run(part: &str, url: &str) -> Outcome {
    let system = System::new();
    let node = Node::new(&system, part).map_err(|_| USAGE)?;
    let outcome = match part {
        "courier" => courier(&system, &node, url).await,
        "shops" => shops(&system, &node, url).await,
        "buyers" => buyers(&system, &node, url).await,
        _ => Err(USAGE.into()),
    };
    system.shutdown().await;
    node.close().await;
    outcome
}

async fn courier(system: &System, node: &Node, url: &str) -> Outcome {
    node.know::<Courier>();
    system.spawn("courier", Courier::new())?;
    serve_until_closing(system, node, url).await
}

async fn shops(system: &System, node: &Node, url: &str) -> Outcome {
    let mut market = Space::<purchase::Protocol>::new("market");
    for (name, shop) in agents::shops(&node.addr("courier/courier")?) {
        market = market.cast(purchase::Seller, &system.spawn(name, shop)?);
    }
    for name in BUYERS {
        market = market.cast_remote(purchase::Buyer, node.at(&format!("buyers/{name}"))?);
    }
    market.open()?;
    serve_until_closing(system, node, url).await
}

async fn serve_until_closing(system: &System, node: &Node, url: &str) -> Outcome {
    node.know::<Porter>();
    system.spawn("porter", Porter::new())?;
    node.connect(url).await?;
    system.ended().await;
    Ok(())
}

async fn buyers(system: &System, node: &Node, url: &str) -> Outcome {
    node.know::<agents::Buyer>();
    let buyers = agents::buyers().map(|(name, buyer)| system.spawn(name, buyer));
    let buyers = buyers.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut market = Space::<purchase::Protocol>::new("market").cast_all(purchase::Buyer, &buyers);
    for name in SHOPS {
        market = market.cast_remote(purchase::Seller, node.at(&format!("shops/{name}"))?);
    }
    market.open()?;
    node.connect(url).await?;

    let porters = [node.addr::<Porter>("shops/porter")?, node.addr("courier/porter")?];
    for porter in &porters {
        porter.ask(Bell::Opening).await?;
    }
    agents::go_shopping(&buyers).await?;
    for porter in &porters {
        porter.send(Bell::Closing)?;
    }
    Ok(())
}

//! A manager calls for bids from fifty builders. At the deadline the cheapest wins, and every
//! builder hears back, even those who were too slow to bid.

use std::error::Error;

use agentdsl::prelude::*;
use agentdsl::protocols::contract_net;

const DEADLINE: Duration = Duration::from_secs(60);

#[derive(Clone, PartialEq)]
struct Wall {
    metres: u32,
}

agent! {
    struct Manager;
    belief built(Peer);
    plays contract_net::Manager<Wall, u32, ()>;

    pub goal build(id: u64, wall: Wall) -> (Peer, u32);

    +!build(id, wall) => {
        // There is one form for each bidder.
        for call in query!(f if enabled contract_net::Call(f)) {
            self.emit(call.id(id).task(wall.clone()))?;
        }
        self.sleep(DEADLINE).await;

        let bids = query!(f if enabled contract_net::Accept(f), f.id == id);
        println!("{} bids came in time", bids.len());
        let Some(best) = bids.min_by_key(|f| f.offer) else { fail!("nobody bid") };
        let (winner, price) = (best.player(contract_net::Bidder), best.offer);
        self.emit(best)?;
        for rejection in query!(f if enabled contract_net::Reject(f), f.id == id) {
            self.emit(rejection)?;
        }
        wait!(built(winner)).await;
        (winner, price)
    }

    on received contract_net::Done from builder => { +built(builder); }
}

agent! {
    struct Builder { rate: u32, thinks_for: Duration, won: Option<bool> = None }
    plays contract_net::Bidder<Wall, u32, ()>;

    on enabled contract_net::Bid(form) => {
        self.sleep(self.thinks_for).await;
        let price = self.rate * form.task.metres;
        self.emit(form.offer(price))?;
    }
    on enabled contract_net::Done(form) => {
        self.won = Some(true);
        self.sleep(hours(8)).await;
        self.emit(form.work(()))?;
    }
    on received contract_net::Reject => self.won = Some(false),
}

fn main() -> Result<(), Box<dyn Error>> {
    let (mut sim, mut rng) = (Sim::new(1), agentdsl::Rng::with_seed(1));
    let manager = sim.spawn("manager", Manager::new())?;
    let mut builders = Vec::new();
    for number in 1..=50 {
        let builder = Builder::new(rng.u32(100..900), millis(rng.u64(..90_000)));
        builders.push(sim.spawn(format!("builder {number}"), builder)?);
    }
    Space::<contract_net::Protocol<Wall, u32, ()>>::new("site")
        .cast(contract_net::Manager, &manager)
        .cast_all(contract_net::Bidder, &builders)
        .open()?;

    let job = manager::goal::Build { id: 1, wall: Wall { metres: 12 } };
    let (winner, price) = sim.block_on(manager.achieve(job))??;
    println!("{winner} built the wall for {price}");

    for address in &builders {
        let builder = sim.peek(address);
        assert_eq!(builder.won, Some(address.peer() == winner), "everyone hears back");
        assert!(builder.thinks_for >= DEADLINE || builder.rate * 12 >= price, "the best bid wins");
    }
    println!("the other {} were told that they had lost", builders.len() - 1);
    Ok(sim.shutdown()?)
}

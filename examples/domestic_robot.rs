//! A household robot fetches beer for its owner, restocks the fridge, and knows when to say no.
//!
//! Three agents on Tokio, after the classic example from Jason.

use agentdsl::prelude::*;

const DAILY_LIMIT: u32 = 5;
const CRATE: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spot {
    Fridge,
    Sofa,
}

struct Order(u32);

agent! {
    struct Shop;

    pub belief sold: u32 = 0;

    on Order(bottles) from customer -> u32 if sold(before) => {
        +sold(before + bottles);
        println!("shop:  {bottles} bottles on their way to the {customer}");
        self.sleep(millis(60)).await;
        bottles
    }
}

agent! {
    struct Robot { shop: Addr<Shop> }

    belief at: Spot = Spot::Sofa;
    belief stock: u32 = 2;
    belief served(Peer): u32;
    rule had_enough(who: Peer) if served(who, n), n >= DAILY_LIMIT;

    /// One bottle at a time, however many are thirsty.
    #[exclusive] pub goal bring_beer;
    #[maintain] goal restock until stock(n), n > 0;
    goal go(to: Spot) ensures at(to);

    +!bring_beer from who if had_enough(who) => fail!("{DAILY_LIMIT} a day is plenty"),
    +!bring_beer from who => {
        !go(Spot::Fridge);
        let bottles = wait!(n if stock(n), n > 0).await;
        +stock(bottles - 1);
        !go(Spot::Sofa);
        let before = query!(n if served(who, n)).next().unwrap_or(0);
        +served(who, before + 1);
    }

    +!restock => {
        println!("robot: the fridge is empty, so I am ordering more");
        let bottles = self.shop.ask(Order(CRATE)).await?;
        +stock(bottles);
    }

    +!go(to) if at(to) => {}
    +!go(to) => {
        self.sleep(millis(10)).await;
        +at(to);
    }
}

agent! {
    struct Owner { robot: Addr<Robot> }

    /// Drinks for as long as the robot allows, and says how many that came to.
    pub goal unwind(so_far: u32) -> u32;

    +!unwind(so_far) => {
        self.robot.achieve(robot::goal::BringBeer).await?;
        println!("owner: ah, number {}", so_far + 1);
        self.sleep(millis(20)).await;
        !unwind(so_far + 1)
    }
    -!unwind(so_far) as refusal => {
        println!("owner: the robot says that {}. Bed, then", refusal.cause());
        so_far
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let system = System::new();
    let shop = system.spawn("shop", Shop::new())?;
    let robot = system.spawn("robot", Robot::new(shop.clone()))?;
    let owner = system.spawn("owner", Owner::new(robot))?;

    let drunk = owner.achieve(owner::goal::Unwind { so_far: 0 }).await?;
    assert_eq!(drunk, DAILY_LIMIT);
    assert_eq!(shop.ask_facts::<shop::belief::Sold>().await?, [shop::belief::Sold(2 * CRATE)]);

    system.shutdown().await;
    Ok(())
}

//! A periodic behaviour counts to five, and its agent waits for the result.

use agentdsl::prelude::*;

behaviour! {
    /// It has no `for`, so any agent can run it.
    periodic(millis(200)) Count -> u32 { limit: u32, count: u32 = 0 }

    start => println!("{} counts to {}", agent.name(), self.limit),
    run => {
        self.count += 1;
        println!("{}", self.count);
        if self.count == self.limit {
            finish!(self.count);
        }
    }
}

agent! {
    struct Counter;

    start => {
        let count = self.add_behaviour(Count::new(5)).await?;
        println!("finished at {count}");
        self.stop();
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let system = System::new();
    system.spawn("ada", Counter::new())?;
    system.ended().await;
    Ok(())
}

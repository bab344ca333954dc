//! The README's agent.

use agentdsl::prelude::*;

agent! {
    struct Courier { delivered: u32 = 0 }

    belief at: u32 = 0;
    pub goal deliver(parcel: u32, to: u32) -> u32;
    goal go(to: u32) ensures at(to);

    +!deliver(parcel, to) => {
        !go(to);
        self.delivered += 1;
        parcel
    }
    +!go(to) if at(to) => {}
    +!go(to) if at(here) => {
        self.sleep(millis(1)).await;
        +at(if here < to { here + 1 } else { here - 1 });
        !go(to);
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let system = System::new();
    let courier = system.spawn("ann", Courier::new())?;
    println!("{}", courier.achieve(courier::goal::Deliver { parcel: EDIT, to: 3 }).await?);
    system.shutdown().await;
    Ok(())
}

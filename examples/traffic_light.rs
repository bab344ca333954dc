//! A pedestrian crossing as a state machine. A button changes the light, and a timeout turns it off.

use agentdsl::prelude::*;

#[derive(Clone, Debug)]
struct Button {
    pedestrian: &'static str,
}

behaviour! {
    /// Its exit value is the number of people who crossed.
    fsm Light -> u32 { crossings: u32 = 0 }
    receives button: Button;

    enter Green => println!("green"),
    initial Green -> Amber | Off => match self.recv().within(millis(500)).await {
        Ok(button) => Amber(button.pedestrian),
        Err(_) => Off,
    },

    Amber(pedestrian: &'static str) -> Red => {
        println!("amber: {pedestrian} is waiting");
        agent.sleep(millis(100)).await;
        Red(pedestrian)
    }

    Red(pedestrian: &'static str) -> Green => {
        println!("red: {pedestrian} crosses");
        agent.sleep(millis(300)).await;
        self.crossings += 1;
        Green
    }

    final Off => self.crossings,
}

agent! {
    struct Crossing;
    accepts Button;

    start => {
        let crossings = self.add_behaviour(Light::new()).await?;
        println!("off for the night, after {crossings} crossings");
        self.stop();
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let system = System::new();
    let crossing = system.spawn("crossing", Crossing::new())?;

    // Bob's press waits in the machine's mailbox until the light is green again.
    crossing.send(Button { pedestrian: "Ann" })?;
    crossing.send(Button { pedestrian: "Bob" })?;

    system.ended().await;
    Ok(())
}

//! A reactive tree: a guard walks a round, drops it to chase an intruder, and starts it again.

use agentdsl::prelude::*;

behaviour! {
    tree Watch for Guard;

    // The first child's condition is watched for as long as the second child runs.
    reactive sequence {
        fallback {
            check holds!(not intruder);
            timeout(millis(300)) { do !chase(); }
            do !call_police();
        }
        sequence {
            do !walk("gate");
            do !walk("yard");
            do !walk("vault");
        }
    }
}

struct Noise;

agent! {
    struct Guard;

    belief intruder;
    goal walk(place: &'static str);
    goal chase;
    goal call_police;

    start => {
        self.add_behaviour(Watch::new()).await?;
        println!("all is quiet");
        self.stop();
    }

    on Noise => { println!("who goes there?"); +intruder; }

    +!walk(place) => {
        println!("walking to the {place}");
        self.sleep(millis(200)).await;
    }
    +!chase => {
        println!("giving chase");
        defer { println!("out of breath"); }
        self.sleep(secs(5)).await;
        -intruder;
    }
    +!call_police => { println!("calling the police"); -intruder; }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let system = System::new();
    let guard = system.spawn("guard", Guard::new())?;

    tokio::time::sleep(millis(300)).await;
    guard.send(Noise)?;

    system.ended().await;
    Ok(())
}

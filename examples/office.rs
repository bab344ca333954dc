//! Two agents fetch coffee on simulated bodies, or one drives a real body across a map.
//!
//! ```sh
//! cargo run --example office --features vesna
//! godot3-server --path godot &
//! cargo run --example office --features vesna -- \
//!     --body ws://127.0.0.1:9080 --map examples/office.tsv --from lobby --to coffee_machine
//! ```

use std::error::Error;
use std::process::ExitCode;

use agentdsl::prelude::*;
use agentdsl::vesna::{Interaction, Map, Navigation, RemoteBody, SimulatedBody};

const USAGE: &str = "usage: office [--body ws://HOST:PORT --map FILE --from ROOM --to TARGET]";

struct Brew;

agent! {
    /// Makes one cup at a time.
    struct CoffeeMachine;

    #[exclusive] goal brew;

    on Brew => !brew,
    +!brew => self.sleep(secs(30)).await,
}

agent! {
    struct Worker;

    include Navigation;

    pub goal fetch_coffee(machine: Addr<CoffeeMachine>);

    +!fetch_coffee(machine) if at(desk) => {
        !go_to("coffee_machine");
        self.body.interact(Interaction::Use, "coffee_machine").await?;
        machine.ask(Brew).await?;
        self.body.interact(Interaction::Free, "coffee_machine").await?;
        self.body.grab("cup").await?;
        self.say("has a coffee");
        !go_to(desk);
        self.body.release("cup").await?;
        self.say("drinks it");
    }

    +at(place) => self.say(&format!("is at {place}")),

    fn say(&self, news: &str) {
        println!("{:5.1}s  {} {news}", self.now().as_secs_f64(), self.name());
    }
}

fn coffee_break() -> Result<(), Box<dyn Error>> {
    let map: Map = include_str!("office.tsv").parse()?;
    let mut sim = Sim::new(0);
    let machine = sim.spawn("coffee machine", CoffeeMachine::new())?;
    let mut errands = Vec::new();
    for (name, desk) in [("ann", "workbench"), ("bob", "reading_desk")] {
        let start = map.start_at(desk)?;
        let body = sim.spawn(format!("{name}'s body"), SimulatedBody::new(start.clone()))?;
        let worker = sim.spawn(name, Worker::new(start, body.into()))?;
        errands.push(worker.achieve(worker::goal::FetchCoffee { machine: machine.clone() }));
    }
    sim.block_on(join_all(errands))??;
    Ok(())
}

#[tokio::main]
async fn drive([body, map, from, to]: [String; 4]) -> Result<(), Box<dyn Error>> {
    let start = Map::load(map)?.start_at(from)?;
    let system = System::new();
    let body = system.spawn("body", RemoteBody::new(body.parse()?))?;
    let worker = system.spawn("ann", Worker::new(start, body.into()))?;
    let journey = worker.achieve(worker::goal::GoTo { target: to }).await;
    system.shutdown().await;
    Ok(journey.map_err(|failure| failure.cause().to_string())?)
}

/// The value of each flag. They may come in any order.
fn values(mut arguments: impl Iterator<Item = String>) -> Result<[String; 4], String> {
    const FLAGS: [&str; 4] = ["--body", "--map", "--from", "--to"];
    let mut values = FLAGS.map(|_| String::new());
    while let Some(flag) = arguments.next() {
        let at = FLAGS.iter().position(|known| *known == flag);
        values[at.ok_or(format!("unknown option `{flag}`"))?] =
            arguments.next().unwrap_or_default();
    }
    match values.iter().position(String::is_empty) {
        Some(at) => Err(format!("`{}` needs a value", FLAGS[at])),
        None => Ok(values),
    }
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).peekable();
    match arguments.peek().map(String::as_str) {
        None => coffee_break()?,
        Some("--help" | "-h") => println!("{USAGE}"),
        Some(_) => drive(values(arguments).map_err(|mistake| format!("{mistake}\n{USAGE}"))?)?,
    }
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

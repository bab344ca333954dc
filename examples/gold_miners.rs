//! Four miners search a field for gold, and their leader gives each find to whoever is best placed.
//!
//! In a terminal you can watch them: `$` is gold, `#` the depot, and a capital letter a miner with
//! a full sack. Anywhere else, only the last frame is drawn.
//!
//! With `--features inspector`, `-- --inspect` shows their minds in the browser instead.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::io::{IsTerminal, stdout};

use agentdsl::prelude::*;

type Cell = (i32, i32);

const WIDTH: i32 = 30;
const HEIGHT: i32 = 14;
const DEPOT: Cell = (WIDTH / 2, HEIGHT / 2);
const NUGGETS: usize = 16;
const EYESIGHT: i32 = 3;
const STEP: Duration = millis(60);

fn distance(a: Cell, b: Cell) -> i32 {
    (a.0 - b.0).abs().max((a.1 - b.1).abs())
}

fn towards(from: Cell, to: Cell) -> Cell {
    (from.0 + (to.0 - from.0).signum(), from.1 + (to.1 - from.1).signum())
}

fn anywhere(rng: &mut agentdsl::Rng) -> Cell {
    (rng.i32(0..WIDTH), rng.i32(0..HEIGHT))
}

#[derive(Debug)]
enum Action {
    StepTowards(Cell),
    Dig,
    Unload,
}

#[derive(Debug)]
struct Sight {
    at: Cell,
    gold: Vec<Cell>,
}

/// Asks a miner how many steps it would need to get to a cell.
#[derive(Debug)]
struct Bid(Cell);

agent! {
    /// The ground truth. Miners know only what it shows them.
    struct Field {
        gold: BTreeSet<Cell> = BTreeSet::new(),
        miners: BTreeMap<Peer, Cell> = BTreeMap::new(),
        laden: BTreeSet<Peer> = BTreeSet::new(),
        banked: usize = 0,
    }

    start => while self.gold.len() < NUGGETS {
        self.gold.insert(anywhere(&mut self.rng()));
    }

    on action: Action from miner => {
        self.sleep(STEP).await;
        let mut at = self.miners.get(&miner).copied().unwrap_or(DEPOT);
        match action {
            Action::StepTowards(to) => at = towards(at, to),
            Action::Dig if self.gold.remove(&at) => _ = self.laden.insert(miner.clone()),
            Action::Unload if at == DEPOT && self.laden.remove(&miner) => self.banked += 1,
            _ => fail!("{miner} cannot do that at {at:?}"),
        }
        let gold = self.gold.iter().copied().filter(|it| distance(*it, at) <= EYESIGHT).collect();
        miner.send(Sight { at, gold })?;
        self.miners.insert(miner, at);
    }

    fn symbol(&self, cell: Cell) -> String {
        match self.miners.iter().find(|(_, at)| **at == cell) {
            Some((miner, _)) if self.laden.contains(miner) => miner.name()[..1].to_uppercase(),
            Some((miner, _)) => miner.name()[..1].into(),
            None if cell == DEPOT => "#".into(),
            None if self.gold.contains(&cell) => "$".into(),
            None => "·".into(),
        }
    }

    fn draw(&self) {
        for y in 0..HEIGHT {
            println!("{}", (0..WIDTH).map(|x| self.symbol((x, y))).collect::<Vec<_>>().join(" "));
        }
        println!("{} of {NUGGETS} nuggets banked after {:.1?}", self.banked, self.now());
    }
}

agent! {
    /// Wanders until it has a claim to work, and goes back to wandering afterwards.
    #[preemptive]
    struct Miner { field: Addr<Field>, leader: Addr<Leader> }

    belief at: Cell = DEPOT;
    belief sees(Cell);
    pub belief claim(Cell);

    goal wander;
    goal go(to: Cell) until at(to);

    start => {
        self.register("miner");
        !!wander;
    }

    +claim(cell) => {
        !go(cell);
        self.field.act(Action::Dig).await?;
        !go(DEPOT);
        self.field.act(Action::Unload).await?;
        -claim(cell);
    }
    +sees(cell) => self.leader.tell(leader::belief::Gold(cell))?,

    +!wander => {
        !go(anywhere(&mut self.rng()));
        !wander;
    }
    +!go(to) => {
        self.field.act(Action::StepTowards(to)).await?;
        !go(to);
    }

    on Sight { at, gold } => {
        +at(at);
        self.perceive(gold.into_iter().map(miner::belief::Sees));
    }
    on Bid(cell) -> i32 if at(here) => {
        let round_trips = query!(claimed if claim(claimed)).map(|it| 2 * distance(it, DEPOT));
        round_trips.sum::<i32>() + distance(here, cell)
    }
}

agent! {
    struct Leader;

    pub belief gold(Cell);

    /// One at a time, so that each bid allows for the claims already given out.
    #[exclusive] goal auction(cell: Cell);

    // A second miner's word for a known nugget raises no event, so each is auctioned once.
    +gold(cell) => !auction(cell),

    +!auction(cell) => {
        let miners = self.find_agents::<Miner>("miner");
        let bids = join_all(miners.iter().map(|miner| miner.ask(Bid(cell)))).await?;
        let (_, winner) = bids.iter().zip(&miners).min_by_key(|it| it.0).ok_or("no miners")?;
        winner.tell(miner::belief::Claim(cell))?;
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let sim = Sim::new(1849);
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => watch(sim),
        #[cfg(feature = "inspector")]
        [flag] if flag == "--inspect" => inspect(sim),
        _ => Err("usage: gold_miners [--inspect], which needs `--features inspector`".into()),
    }
}

fn open_mine(sim: &Sim) -> Result<Addr<Field>, Box<dyn Error>> {
    let field = sim.spawn("field", Field::new())?;
    let leader = sim.spawn("leader", Leader::new())?;
    for name in ["ada", "ben", "cal", "dot"] {
        sim.spawn(name, Miner::new(field.clone(), leader.clone()))?;
    }
    Ok(field)
}

#[cfg(feature = "inspector")]
fn inspect(mut sim: Sim) -> Result<(), Box<dyn Error>> {
    let inspector = agentdsl::inspector::Inspector::serve(&sim)?;
    open_mine(&sim)?;
    println!("The miners are paused. Set them going at {}", inspector.url());
    inspector.keep_running(&mut sim)
}

fn watch(mut sim: Sim) -> Result<(), Box<dyn Error>> {
    let field = open_mine(&sim)?;
    while sim.peek(&field).banked < NUGGETS {
        assert!(sim.now() < minutes(2), "the miners should have finished by now");
        sim.run_for(STEP)?;
        if stdout().is_terminal() {
            sim.peek(&field).draw();
            std::thread::sleep(STEP);
            // Back up to the top, so that the next frame covers this one.
            print!("\x1b[{}A", HEIGHT + 1);
        }
    }
    sim.peek(&field).draw();
    assert!(sim.peek(&field).gold.is_empty());
    Ok(())
}

//! Rounds of a message, a belief change and two goals with contexts. It prints the nanoseconds
//! that a round takes. With an argument, a listener counts the events.

use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use agentdsl::prelude::*;

const ROUNDS: u64 = 1_000_000;

struct Errand(u64);

agent! {
    struct Runner { next: Addr<Runner>, done: u64 = 0 }

    belief left: u64;
    goal pass_on(n: u64);
    goal count;

    on Errand(n) => { +left(n); }
    +left(n) => { !pass_on(n); }
    +!pass_on(n) if n == 0 => {}
    +!pass_on(n) if left(m), m == n => {
        !count;
        self.next.send(Errand(black_box(n - 1)))?;
    }
    +!count => self.done += 1,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    static EVENTS: AtomicU64 = AtomicU64::new(0);

    let mut sim = Sim::new(0);
    let listening = std::env::args().nth(1).map(|_| sim.listen(|_| _ = EVENTS.fetch_add(1, Relaxed)));
    let ann = sim.reserve::<Runner>("ann")?;
    let bob = sim.spawn("bob", Runner::new(ann.addr()))?;
    let ann = ann.spawn(Runner::new(bob.clone()))?;

    let began = Instant::now();
    ann.send(Errand(ROUNDS))?;
    sim.run()?;
    let elapsed = began.elapsed();
    assert_eq!(sim.peek(&ann).done + sim.peek(&bob).done, ROUNDS, "wrong result");
    assert_eq!(EVENTS.load(Relaxed) > ROUNDS, listening.is_some(), "wrong result");
    println!("{}", elapsed.as_nanos() as f64 / ROUNDS as f64);
    Ok(())
}

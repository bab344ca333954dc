//! What must not allocate, and how small an idle agent is.

use agentdsl::prelude::*;
use allocation_counter::measure;

struct Ball(u32);

agent! {
    struct Player { other: Addr<Player>, hits: u32 = 0 }

    belief score: u32 = 0;
    belief level(u8): u32 = [(0, 0)];
    goal double(n: u32) -> u32;

    on Ball(0) => {}
    on Ball(left) if score(old) => {
        defer { self.hits += 1; }
        let new = !double(left);
        +score(old ^ new);
        self.other.send(Ball(left - 1))?;
    }
    +!double(n) => n * 2,
    +score(score) => { +level(0, score); }
}

#[test]
fn a_message_to_a_plan_that_cannot_wait_allocates_nothing() {
    let mut sim = Sim::new(0);
    let place = sim.reserve::<Player>("ping").unwrap();
    let pong = sim.spawn("pong", Player::new(place.addr())).unwrap();
    let ping = place.spawn(Player::new(pong)).unwrap();
    let mut rally = |hits| {
        measure(|| {
            ping.send(Ball(hits)).unwrap();
            sim.run().unwrap();
        })
    };
    rally(1000);
    // Starting a run allocates a little, however long the run is.
    assert_eq!(rally(10).count_total, rally(100_000).count_total);
    assert_eq!(sim.peek(&ping).hits, 50_505);
}

#[test]
fn nor_does_it_on_tokio() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let system = runtime.block_on(async { System::new() });
    let place = system.reserve::<Relay>("relay").unwrap();
    let relay = place.addr();
    place.spawn(Relay::new(relay.clone())).unwrap();
    let rally = |hits| {
        let done = async {
            while !relay.ask(Over).await.unwrap() {
                tokio::time::sleep(millis(20)).await;
            }
        };
        measure(|| {
            relay.send(Ball(hits)).unwrap();
            runtime.block_on(done);
        })
    };
    rally(1000);
    let allocations = rally(200_000).count_total;
    assert!(allocations < 2000, "{allocations} allocations for 200,000 messages");
}

struct Over;

agent! {
    struct Relay { next: Addr<Relay>, over: bool = false }
    on Ball(0) => self.over = true,
    on Ball(left) => self.next.send(Ball(left - 1))?,
    on Over -> bool => std::mem::take(&mut self.over),
}

#[test]
fn an_idle_agent_takes_at_most_400_bytes() {
    const AGENTS: i64 = 10_000;
    let mut sim = Sim::new(0);
    let place = sim.reserve::<Relay>("unused").unwrap();
    let held = measure(|| {
        for n in 0..AGENTS {
            let relay = sim.spawn(format!("relay {n}"), Relay::new(place.addr())).unwrap();
            relay.send(Ball(0)).unwrap();
        }
        sim.run().unwrap();
    });
    // Each block also costs the allocator up to 16 bytes.
    let bytes = (held.bytes_current + 16 * held.count_current) / AGENTS;
    assert!(bytes <= 400, "{bytes} bytes");
}

agent! {
    struct Looper { turns: u64 = 0 }
    pub goal count(left: u64);
    +!count(0) => {}
    +!count(left) => { self.turns += 1; !count(left - 1); }
    on Over -> u64 => self.turns,
}

#[test]
fn ten_million_turns_of_a_goal_run_in_constant_memory_while_mail_is_answered() {
    let mut sim = Sim::new(0);
    let looper = sim.spawn("looper", Looper::new()).unwrap();
    let counting = looper.achieve(looper::goal::Count { left: 10_000_000 });
    let used = measure(|| {
        let mut last = 0;
        for _ in 0..100 {
            let turns = sim.block_on(looper.ask(Over)).unwrap().unwrap();
            assert!(last < turns && turns < 10_000_000);
            last = turns;
        }
        sim.block_on(counting).unwrap().unwrap();
    });
    assert_eq!(sim.peek(&looper).turns, 10_000_000);
    assert!(used.bytes_max < 10_000, "{used:?}");
}

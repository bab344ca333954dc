//! Spawning, stopping and shutting down.

use std::sync::Arc;

use agentdsl::prelude::*;
use agentdsl::{Exit, SpawnError};

use crate::world::{Log, everywhere, on_both};

struct SignOff(String);
struct Work(u32);
struct Linger;

agent! {
    struct Depot { log: Log }
    on SignOff(who) -> bool => { self.log.say(format!("{who} signed off")); true }
}

agent! {
    struct Courier { log: Log, depot: Addr<Depot>, farewell: Duration }

    on Work(n) => self.log.say(n),
    on Linger => { defer { self.log.say("cancelled"); } self.sleep(hours(9)).await; }
    stop => {
        self.sleep(self.farewell).await;
        assert!(self.depot.ask(SignOff(self.name().into())).await?);
    }
}

#[test]
fn stopping_handles_earlier_mail_cancels_intentions_and_runs_stop() {
    everywhere(|world| {
        let log = Log::default();
        let depot = world.spawn("depot", Depot::new(log.clone()));
        let ann = world.spawn("ann", Courier::new(log.clone(), depot.clone(), millis(1)));
        let lingering = ann.ask(Linger);
        ann.send(Work(1)).unwrap();
        ann.stop();
        assert!(matches!(world.wait(ann.ended()), Exit::Stopped));
        assert_eq!(world.wait(lingering).unwrap_err().kind(), FailureKind::Cancelled);
        assert_eq!(log.take(), "1, cancelled, ann signed off");
        assert!(!ann.send(Work(2)).unwrap_err().is_full());
        world.spawn("ann", Courier::new(log, depot, millis(1)));
    });
}

#[test]
fn in_a_shutdown_stop_plans_can_still_reach_older_and_newer_agents() {
    everywhere(|world| {
        let log = Log::default();
        let depot = world.reserve::<Depot>("depot");
        world.spawn("ann", Courier::new(log.clone(), depot.addr(), millis(2)));
        depot.spawn(Depot::new(log.clone())).unwrap();
        world.shut_down();
        assert_eq!((log.take(), world.population()), ("ann signed off".into(), 0));
        assert!(matches!(world.try_spawn("late", Depot::new(log)), Err(SpawnError::ShutDown)));
    });
}

#[test]
fn a_stop_plan_has_a_deadline() {
    on_both(|world| {
        let depot = world.spawn("depot", Depot::new(Log::default()));
        let ann = world.spawn("ann", Courier::new(Log::default(), depot, hours(1)));
        ann.stop();
        assert!(world.wait(ann.ended().within(secs(9))).is_err());
        assert!(world.wait(ann.ended().within(secs(2))).is_ok());
        assert_eq!(world.reported().to_string(), "it did not stop within 10s");
    });
}

agent! {
    struct Parent { log: Log, depth: u32 }

    start if self.depth == 0 => panic!("no more"),
    start => match self.spawn_unnamed(Parent::new(self.log.clone(), self.depth - 1)) {
        Ok(child) => self.log.say(child),
        Err(refused) => self.log.say(refused),
    },
}

#[test]
fn spawning_fails_clearly() {
    everywhere(|world| {
        let log = Log::default();
        world.spawn("parent", Parent::new(log.clone(), 2));
        assert_eq!(log.take(), "the agent did not start: the agent panicked: no more, Parent#2");
        assert_eq!(world.reported().kind(), FailureKind::Panicked);

        let taken = world.try_spawn("parent", Depot::new(log.clone())).unwrap_err();
        assert_eq!(taken.to_string(), "there is already an agent named `parent`");

        world.spawn("endless", Parent::new(log.clone(), u32::MAX));
        assert!(log.take().starts_with("`start` plans that spawn are nested too deeply"));
    });
}

agent! {
    struct Holder { _token: Arc<()>, _other: Addr<Holder> }
    start => self.sleep(hours(1)).await,
}

#[test]
fn agents_that_hold_each_others_addresses_are_freed_with_their_world() {
    let token = Arc::new(());
    on_both(|world| {
        let place = world.reserve::<Holder>("a");
        let b = world.spawn("b", Holder::new(token.clone(), place.addr()));
        place.spawn(Holder::new(token.clone(), b)).unwrap();
    });
    assert_eq!(Arc::strong_count(&token), 1);
}

agent! {
    struct Gambler { log: Log }
    start => for _ in 0..5 {
        self.sleep(millis(self.rng().u64(..1000))).await;
        self.log.say(format!("{} {:?}", self.name(), self.now()));
    }
}

#[test]
fn a_seed_decides_the_run() {
    let run = |seed| {
        let (mut sim, log) = (Sim::new(seed), Log::default());
        for name in ["a", "b", "c"] {
            sim.spawn(name, Gambler::new(log.clone())).unwrap();
        }
        while sim.step().unwrap() {}
        log.take()
    };
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
    assert_eq!(run(1).split(", ").count(), 15);
}

#[test]
fn blocking_on_what_can_never_happen_is_an_error() {
    let mut sim = Sim::new(0);
    let depot = sim.spawn("depot", Depot::new(Log::default())).unwrap();
    assert!(matches!(sim.block_on(depot.ended()), Err(agentdsl::SimError::Stuck)));
}

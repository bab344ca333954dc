//! Where two features meet, and a wake-up, a report or the stack is easily lost.

use agentdsl::prelude::*;
use agentdsl::{Config, Exit, Pursuit, Restarting, SpawnError};

use crate::world::{Log, everywhere, on_both};

struct Turns;

agent! {
    struct Busy { turns: u64 = 0 }

    belief level: u64 = 0;
    pub goal fill until level(u64::MAX);
    pub goal twice;
    goal spin;

    +!fill => { self.turns += 1; +level(self.turns); !fill; }
    +!twice => { join(self.achieve_spin(), self.achieve_spin()).await?; }
    +!spin => { self.turns += 1; !spin; }
    on Turns -> u64 => self.turns,
}

#[test]
fn a_busy_goal_keeps_mail_waiting_no_longer_as_it_goes_on() {
    for start in [
        |it: &Addr<Busy>| it.achieve(busy::goal::Fill),
        |it: &Addr<Busy>| it.achieve(busy::goal::Twice),
    ] {
        let mut sim = Sim::new(0);
        let busy = sim.spawn("busy", Busy::new()).unwrap();
        start(&busy);
        let mut last = 0;
        for _ in 0..12 {
            let turns = sim.block_on(busy.ask(Turns)).unwrap().unwrap();
            assert!(turns - last < 20_000, "{} turns between two answers", turns - last);
            last = turns;
        }
    }
}

agent! {
    struct Porter;

    belief open;
    goal watch until open;
    goal unlock;
    pub goal both;
    pub goal impatient;
    pub goal introspect;

    +!watch => {}
    #[atomic]
    +!unlock => { +open; self.sleep(secs(3)).await; }
    +!both => { join_all([self.achieve_watch(), self.achieve_unlock()]).await?; }
    +!impatient => {
        let mut unlocking = self.achieve_unlock();
        while (&mut unlocking).within(secs(1)).await.is_err() {}
    }
    #[atomic]
    +!introspect => self.addr().ask(Turns).await?,
    on Turns => {}
}

#[test]
fn an_until_beside_an_atomic_sibling_still_sees_its_belief() {
    on_both(|world| {
        let porter = world.spawn("porter", Porter::new());
        world.wait(porter.achieve(porter::goal::Both)).unwrap();
    });
}

#[test]
fn an_atomic_wait_that_can_never_end_fails_and_frees_the_agent() {
    on_both(|world| {
        let porter = world.spawn("porter", Porter::new());
        let impatient = world.wait(porter.achieve(porter::goal::Impatient));
        let introspect = world.wait(porter.achieve(porter::goal::Introspect));
        assert_eq!(
            [impatient, introspect].map(|it| it.unwrap_err().kind()),
            [FailureKind::Stuck; 2]
        );
        world.wait(porter.ask(Turns)).unwrap();
    });
}

struct Fail;

agent! {
    struct Plain { crashes: bool, chain: u32 }

    start if self.crashes => panic!("at once"),
    start if self.chain > 0 => {
        self.reserve(self.chain.to_string())?.spawn(Plain::new(false, self.chain - 1))?;
    }
    on Fail => fail!(),
    on Turns => {}
}

#[tokio::test]
async fn a_panic_in_the_report_handler_stops_nobody() {
    let system = System::new();
    system.on_report(|report| panic!("{report}"));
    let plain = system.spawn("plain", Plain::new(false, 0)).unwrap();
    plain.send(Fail).unwrap();
    plain.ask(Turns).await.unwrap();
    system.shutdown().await;
    assert!(matches!(plain.ended().await, Exit::Stopped));
}

#[test]
fn neither_restarts_nor_reserved_spawns_overflow_the_stack() {
    everywhere(|world| {
        let spawned = world.try_spawn("doomed", Restarting::new(u32::MAX, || Plain::new(true, 0)));
        assert!(matches!(spawned, Err(SpawnError::Panicked(_))));
        assert_eq!(world.reported().kind(), FailureKind::Panicked);

        world.spawn("chain", Plain::new(false, u32::MAX));
        assert!(world.reported().cause().to_string().contains("nested too deeply"));
    });
}

agent! {
    struct Rivals { tries: u32 = 0 }

    belief busy;
    belief done;
    #[maintain] goal one until done;
    #[maintain] goal other until done;
    goal attempt;

    +!one => !attempt,
    +!other => !attempt,
    +!attempt => { self.tries += 1; +busy; -busy; fail!() }
}

#[test]
fn two_failing_maintained_goals_back_off() {
    let mut sim = Sim::new(0);
    sim.expect(|_| true);
    sim.set_step_limit(100_000);
    let rivals = sim.spawn("rivals", Rivals::new()).unwrap();
    sim.run_for(secs(10)).unwrap();
    assert!((8..50).contains(&sim.peek(&rivals).tries));
}

agent! {
    struct Plodder { log: Log }
    on Turns => { std::thread::sleep(millis(1)); self.sleep(hours(1)).await; }
    stop => self.log.say("stop"),
}

#[tokio::test]
async fn working_through_earlier_mail_is_not_being_slow_to_stop() {
    let (system, log) =
        (System::with_config(Config::default().stop_deadline(millis(50))), Log::default());
    let plodder = system.spawn("plodder", Plodder::new(log.clone())).unwrap();
    (0..200).for_each(|_| plodder.send(Turns).unwrap());
    system.shutdown().await;
    assert_eq!(log.take(), "stop");
}

agent! {
    struct Hoarder { log: Log, job: Option<Pursuit<()>> = None }

    goal work;
    +!work => { defer { self.log.say(self.name()); } self.sleep(hours(1)).await; }
    on Turns => {
        let mut job = self.achieve_work();
        let _ = (&mut job).within(secs(1)).await;
        self.job = Some(job);
    }
    on Fail => self.job = None,
}

#[test]
fn dropping_a_stored_goal_runs_its_defer_in_its_own_agent() {
    on_both(|world| {
        let log = Log::default();
        let [own, other] =
            ["own", "other"].map(|name| world.spawn(name, Hoarder::new(log.clone())));
        world.wait(own.ask(Turns)).unwrap();
        own.send(Fail).unwrap();
        world.wait(other.ask(Turns)).unwrap();
        assert_eq!(log.take(), "own");
    });
}

agent! {
    module Greeting;
    start => self.log.say("library"),
}

agent! {
    struct Shaky { log: Log, first: bool }
    #[atomic]
    start => { self.sleep(secs(1)).await; assert!(!self.first); }
    include Greeting;
}

#[test]
fn a_restart_does_not_inherit_a_start_that_never_ran() {
    on_both(|world| {
        let (log, mut first) = (Log::default(), true);
        let own = log.clone();
        world.spawn(
            "shaky",
            Restarting::new(1, move || Shaky::new(own.clone(), std::mem::take(&mut first))),
        );
        world.pass(secs(5));
        assert_eq!(
            (log.take(), world.reported().kind()),
            ("library".into(), FailureKind::Panicked)
        );
    });
}

#[test]
fn news_that_an_agent_asked_for_is_not_reported_if_it_stops_before_reading_it() {
    agent! {
        struct Watcher;
        start => self.subscribe("desk"),
        on other: Peer => {
            self.stop();
            self.register("desk");
            self.watch(other);
        }
        on _: agentdsl::Provider => {}
        on _: agentdsl::Ended => {}
    }

    let mut sim = Sim::new(0);
    let (gone, watcher) =
        (sim.spawn("gone", Watcher::new()).unwrap(), sim.spawn("watcher", Watcher::new()).unwrap());
    gone.stop();
    sim.run().unwrap();
    watcher.send(gone.peer()).unwrap();
    sim.run().unwrap();
    assert_eq!(sim.population(), 0);
}

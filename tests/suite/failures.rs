//! Failure: how it climbs, who hears of it, and what a panic does.

use agentdsl::prelude::*;
use agentdsl::{Ended, Exit, Restarting};

use crate::world::{Log, everywhere, on_both};

agent! {
    struct Climber { log: Log }

    pub goal top(input: String) -> u32;
    goal middle(input: String) -> u32;
    goal leaf(input: String) -> u32;

    +!top(input) => { let n = !middle(input); self.log.say("top goes on"); n + 1 }
    +!middle(input) => !leaf(input),
    -!middle(input) if input == "mend" => { self.log.say("mended"); 0 }
    -!middle(_) as failure if failure.kind() == FailureKind::NoPlan => { self.log.say("passed on"); fail!(failure) }
    +!leaf(input) if !input.is_empty() => input.parse()?,
}

fn top(input: &str) -> climber::goal::Top {
    climber::goal::Top { input: input.into() }
}

#[test]
fn a_failure_climbs_to_the_nearest_applicable_failure_plan() {
    everywhere(|world| {
        let log = Log::default();
        let climber = world.spawn("climber", Climber::new(log.clone()));
        assert_eq!(world.wait(climber.achieve(top("41"))).unwrap(), 42);
        assert_eq!(world.wait(climber.achieve(top("mend"))).unwrap(), 1);
        assert_eq!(log.take(), "top goes on, mended, top goes on");
    });
}

#[test]
fn a_failure_carries_its_cause_and_the_goal_stack() {
    everywhere(|world| {
        let log = Log::default();
        let climber = world.spawn("climber", Climber::new(log.clone()));
        let failure = world.wait(climber.achieve(top("x"))).unwrap_err();
        assert!(failure.cause().is::<std::num::ParseIntError>());
        let file = file!();
        assert_eq!(
            failure.to_string(),
            format!(
                "invalid digit found in string\n  at {file}:19\n  in goal `leaf`, plan at {file}:19\n  \
                 in goal `middle`, plan at {file}:16\n  in goal `top`, plan at {file}:15"
            )
        );

        let failure = world.wait(climber.achieve(top(""))).unwrap_err();
        assert_eq!(failure.cause().to_string(), "no plan applies to the goal `leaf(\"\")`");
        assert!(failure.stack().iter().map(|frame| frame.goal).eq(["leaf", "middle", "top"]));
        assert_eq!(log.take(), "passed on");
    });
}

#[test]
fn an_unhandled_failure_ends_one_intention_and_is_reported() {
    on_both(|world| {
        let climber = world.spawn("climber", Climber::new(Log::default()));
        climber.achieve(top("x"));
        assert_eq!(world.wait(climber.achieve(top("1"))).unwrap(), 2);
        assert_eq!(world.reported().stack().len(), 3);

        let unread = climber.achieve(top("y"));
        world.pass(secs(1));
        drop(unread);
        assert_eq!(world.reported().kind(), FailureKind::Failed);
    });
}

struct Crash;
struct CrashLater;
struct Forever;
struct Alive;

agent! {
    struct Fragile { log: Log, asked: u32 = 0 }

    start => self.log.say("start"),
    stop => self.log.say("stop"),
    on Crash => panic!("broken"),
    on CrashLater => { self.sleep(millis(1)).await; panic!("broken"); }
    on Forever => { defer { self.log.say("defer"); } self.sleep(hours(1)).await; }
    on Alive -> u32 => { self.asked += 1; self.asked }
}

agent! {
    struct Guardian { log: Log, ward: Peer }
    start => self.watch(&self.ward),
    on Ended { who, exit } => { self.log.say(format!("{who} {}", matches!(exit, Exit::Panicked(_)))); self.stop(); }
}

#[test]
fn a_panic_stops_one_agent_and_fails_whoever_was_asking() {
    for later in [false, true] {
        everywhere(|world| {
            let log = Log::default();
            let fragile = world.spawn("fragile", Fragile::new(log.clone()));
            let other = world.spawn("other", Fragile::new(Log::default()));
            let guardian = world.spawn("guardian", Guardian::new(log.clone(), fragile.peer()));
            let waiting = fragile.ask(Forever);
            let crashed = if later { fragile.ask(CrashLater) } else { fragile.ask(Crash) };

            assert_eq!(world.wait(crashed).unwrap_err().kind(), FailureKind::Panicked);
            assert_eq!(world.wait(waiting).unwrap_err().to_string(), "the agent panicked: broken");
            assert!(matches!(world.wait(fragile.ended()), Exit::Panicked(_)));
            assert_eq!(
                world.wait(fragile.ask(Alive)).unwrap_err().kind(),
                FailureKind::Undelivered
            );
            assert_eq!(world.wait(other.ask(Alive)).unwrap(), 1);
            world.wait(guardian.ended());
            assert_eq!(log.take(), "start, fragile true");
            assert_eq!(world.reported().kind(), FailureKind::Panicked);
        });
    }
}

#[test]
fn a_restarting_agent_keeps_its_address_and_mail_up_to_a_limit() {
    everywhere(|world| {
        let (log, own) = (Log::default(), Log::default());
        let make = {
            let log = log.clone();
            move || Fragile::new(log.clone())
        };
        let fragile = world.spawn("fragile", Restarting::new(2, make));
        for _ in 0..2 {
            fragile.send(Alive).unwrap();
            fragile.send(Crash).unwrap();
            assert_eq!(world.wait(fragile.ask(Alive)).unwrap(), 1);
        }
        fragile.send(Crash).unwrap();
        assert!(matches!(world.wait(fragile.ended()), Exit::Panicked(_)));
        assert_eq!((log.take(), world.reports().len()), ("start, start, start".into(), 3));

        let late = world.spawn("late", Guardian::new(own.clone(), fragile.peer()));
        world.wait(late.ended());
        assert_eq!(own.take(), "fragile true");
    });
}

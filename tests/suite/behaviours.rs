//! Behaviours that run in passes, and the dispatch of messages to them.

use agentdsl::prelude::*;

use crate::world::{Log, on_both};

#[derive(Clone, Debug)]
struct Alarm {
    level: u8,
    place: u32,
}

struct Do(fn(&mut Guard));

agent! {
    struct Guard { log: Log }

    belief at: u32 = 0;
    goal go(to: u32) -> u32;
    accepts Alarm;

    +!go(to) => { self.sleep(secs(5)).await; +at(to); to }
    on Do(change) => change(self),
}

behaviour! {
    fsm Patrol -> u32 for Guard { rounds: u32 = 0, threshold: u8 }
    receives alarm: Alarm if alarm.level > self.threshold;

    start => agent.log.say("start"),
    initial Walk -> Walk | Chase | Done => match self.recv().within(secs(60)).await {
        Ok(alarm) => Chase(alarm.place),
        Err(_) if self.rounds < 3 => { self.rounds += 1; Walk }
        Err(_) => Done,
    },
    Chase(place: u32) -> Walk => { !go(place); agent.log.say(format!("at {:?}", query!(p if at(p)).next())); Walk }
    enter Chase => agent.log.say("enter"),
    exit Chase => agent.log.say("exit"),
    final Done => self.rounds,
    stop => agent.log.say(format!("stop after {}", self.rounds)),
}

#[test]
fn a_state_machine_moves_on_messages_and_timeouts() {
    on_both(|world| {
        let log = Log::default();
        let guard = world.spawn("guard", Guard::new(log.clone()));
        guard.send(Do(|guard| drop(guard.add_behaviour(Patrol::new(2))))).unwrap();
        guard.send(Alarm { level: 3, place: 7 }).unwrap();
        guard.send(Alarm { level: 1, place: 8 }).unwrap();
        world.pass(hours(1));
        assert_eq!(log.take(), "start, enter, at Some(7), exit, stop after 3");
        assert_eq!(
            world.reported().to_string(),
            "no plan applies to the message `Alarm { level: 1, place: 8 }`"
        );
    });
}

behaviour! {
    cyclic Echo -> u8 { log: Log }
    receives alarm: Alarm;
    receives number: u32 if number % 2 == 0;

    run => match self.recv().await {
        EchoMail::Alarm(alarm) => finish!(alarm.level),
        EchoMail::Number(number) => self.log.say(number),
    }
}

behaviour! {
    tree Vent for Guard { tries: u32 = 0 }
    reactive fallback {
        check holds!(at(3));
        sequence {
            retry(3) { do { self.tries += 1; self.tries == 3 } }
            parallel all { do !go(self.tries); wait secs(100); }
            do agent.log.say("never");
        }
    }
}

agent! {
    struct Host { log: Log }
    accepts Alarm, u32;
    start => {
        let echo = self.add_behaviour(Echo::new(self.log.clone()));
        let level = echo.await?;
        self.log.say(format!("level {level}"));
    }
}

#[test]
fn a_cyclic_behaviour_receives_several_types_and_gives_an_exit_value() {
    on_both(|world| {
        let log = Log::default();
        let host = world.spawn("host", Host::new(log.clone()));
        host.send(2).unwrap();
        host.send(Alarm { level: 9, place: 0 }).unwrap();
        let guard = world.spawn("guard", Guard::new(log.clone()));
        guard.send(Do(|guard| drop(guard.add_behaviour(Vent::new())))).unwrap();
        world.pass(hours(1));
        assert_eq!(log.take(), "2, level 9");
    });
}

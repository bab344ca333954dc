//! One intention steering another.

use agentdsl::prelude::*;
use agentdsl::{GoalHandle, GoalStatus};

use super::says;
use crate::world::Log;

agent! {
    struct Meddler { log: Log, meddle: fn(GoalHandle<meddler::goal::Job>) }

    goal top;
    goal job;

    start => {
        !!top;
        self.sleep(secs(1)).await;
        self.goals().for_each(self.meddle);
    }
    +!top => { !job; self.log.say("after"); }
    +!job => { self.log.say("start"); self.sleep(minutes(1)).await; self.log.say("late"); }
    -!job => self.log.say("failed"),
}

#[test]
fn s18_a_waiting_goal_can_be_succeeded_failed_or_dropped() {
    says(|log| Meddler::new(log, |job| job.succeed(())), "start, after");
    says(|log| Meddler::new(log, |job| job.fail("told to")), "start, failed, after");
    says(|log| Meddler::new(log, |job| job.cancel()), "start");
}

agent! {
    struct Pauser { log: Log }

    goal job;

    start => {
        !!job;
        self.sleep_until(secs(5)).await;
        self.goals::<pauser::goal::Job>().for_each(|job| job.suspend());
        self.sleep_until(secs(50)).await;
        self.log.say("resuming");
        self.goals::<pauser::goal::Job>().for_each(|job| job.resume());
    }
    +!job => { self.log.say("start"); self.sleep(secs(10)).await; self.log.say("end"); }
}

#[test]
fn s19_a_suspended_goal_wakes_only_when_it_is_resumed() {
    says(Pauser::new, "start, resuming, end");
}

agent! {
    struct Singleton { log: Log }

    goal job(n: u32);

    start => for n in 1..=6 { !!job(n); }
    +!job(n) if !self.is_at_work() => {
        self.sleep(minutes(1)).await;
        self.log.say(format!("run {n}"));
    }
    +!job(_) => {}

    fn is_at_work(&self) -> bool {
        self.goals::<singleton::goal::Job>().any(|job| job.status() == GoalStatus::Running)
    }
}

#[test]
fn s20_a_context_can_require_that_the_goal_is_not_already_intended() {
    says(Singleton::new, "run 1");
}

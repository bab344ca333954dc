//! Where a failure goes, and what its handler can do.

use agentdsl::prelude::*;

use super::says;
use crate::world::{Log, on_both};

agent! {
    struct Climber { log: Log, leaf_tries: bool }

    goal top;
    goal mid -> u32;
    goal leaf;

    start => !top,
    +!top => { let result = !mid; self.log.say(format!("top {result}")); }
    +!mid => { !leaf; self.log.say("mid"); 1 }
    -!mid => { self.log.say("fixed"); 2 }
    +!leaf => fail!(),
    -!leaf if self.leaf_tries => { self.log.say("try"); fail!() }
}

/// `leaf` has a handler that does not apply, where Jason would discard the whole intention.
#[test]
fn s11_the_nearest_applicable_handler_recovers_and_gives_the_result() {
    says(|log| Climber::new(log, false), "fixed, top 2");
}

#[test]
fn s12_a_handler_that_fails_passes_the_failure_on() {
    says(|log| Climber::new(log, true), "try, fixed, top 2");
}

agent! {
    struct Stumped { log: Log }

    belief able;
    goal job;

    start => { !job; self.log.say("end"); }
    +!job if able => {}
    -!job as failure => self.log.say(format!("{:?}", failure.kind())),
}

#[test]
fn s13_a_goal_with_no_applicable_plan_gets_its_own_handler() {
    says(Stumped::new, "NoPlan, end");
}

agent! {
    struct Committed { log: Log }

    belief able = true;
    goal job;
    goal bystander;

    start => { !!job; !!bystander; }
    +!job if able => { self.log.say("one"); fail!("no luck") }
    +!job => self.log.say("two"),
    +!bystander => { self.sleep(secs(1)).await; self.log.say("alive"); }
}

#[test]
fn s14_an_unhandled_failure_tries_no_other_plan_and_ends_one_intention() {
    on_both(|world| {
        let log = Log::default();
        world.spawn("bob", Committed::new(log.clone()));
        world.pass(secs(2));
        assert_eq!(log.take(), "one, alive");
        assert_eq!(world.reported().cause().to_string(), "no luck");
    });
}

agent! {
    struct Retrier { log: Log }

    belief attempts: u32 = 0;
    goal job;

    start => { !job; self.log.say("end"); }
    +!job => {
        self.log.say("try");
        if !holds!(attempts(2)) { fail!() }
    }
    -!job if attempts(n) => { +attempts(n + 1); !job; }
}

#[test]
fn s15_a_handler_retries_by_posting_the_goal_again() {
    says(Retrier::new, "try, try, try, end");
}

agent! {
    struct Waiter { log: Log }

    belief here = true;
    belief never;
    goal job;

    start => !job,
    +!job => {
        wait!(here).await;
        self.log.say("now");
        wait!(never).within(secs(5)).await?;
        self.log.say("came");
    }
    -!job as failure => self.log.say(format!("{:?}", failure.kind())),
}

#[test]
fn s17_a_wait_ends_at_once_if_it_holds_and_fails_when_its_time_is_up() {
    says(Waiter::new, "now, TimedOut");
}

//! Choosing plans, taking turns, and what a goal waits for.

use agentdsl::prelude::*;

use super::says;
use crate::world::{Log, on_both};

agent! {
    struct Chooser { log: Log }

    belief rain;
    belief sun = true;
    goal choose;

    start => !choose,
    +!choose if rain => self.log.say(1),
    +!choose if sun => self.log.say(2),
    +!choose => self.log.say(3),
}

#[test]
fn s01_the_first_applicable_plan_runs() {
    says(Chooser::new, "2");
}

agent! {
    struct Reciter { log: Log, pause: Option<Duration> }

    goal recite(verse: char);

    start => { !!recite('a'); !!recite('b'); }
    +!recite(verse) => for line in 1..=3 {
        self.log.say(format!("{verse}{line}"));
        if let Some(pause) = self.pause {
            self.sleep(pause).await;
        }
    }
}

/// Jason: a1, a2, b1, a3, b2, b3. Rule 2.
#[test]
fn s02_intentions_take_turns_only_where_they_wait() {
    says(|log| Reciter::new(log, None), "a1, a2, a3, b1, b2, b3");
    says(|log| Reciter::new(log, Some(secs(1))), "a1, b1, a2, b2, a3, b3");
}

agent! {
    struct Parent { log: Log }

    goal child;

    start => { self.log.say("p1"); !!child; self.log.say("p2"); self.log.say("p3"); }
    +!child => { self.log.say("c1"); self.log.say("c2"); }
}

/// Jason: p1, p2, c1, p3, c2. Rule 2.
#[test]
fn s03_a_new_intention_starts_once_its_parent_waits_or_ends() {
    says(Parent::new, "p1, p2, p3, c1, c2");
}

agent! {
    struct Multiplier { log: Log }

    goal factorial(n: u64, product: u64) -> u64;
    goal triangle(n: u64, sum: u64) -> u64;

    start => {
        let product = !factorial(5, 1);
        self.log.say(product);
        let far_past_the_depth_limit = !triangle(50_000, 0);
        self.log.say(far_past_the_depth_limit);
    }
    +!factorial(0, product) => product,
    +!factorial(n, product) => !factorial(n - 1, product * n),
    +!triangle(0, sum) => sum,
    +!triangle(n, sum) => !triangle(n - 1, sum + n),
}

#[test]
fn s10_a_tail_call_returns_its_result_at_constant_depth() {
    says(Multiplier::new, "120, 1250025000");
}

agent! {
    struct Hog { log: Log }

    goal first;
    goal inner;
    goal second;

    start => { !!first; !!second; }
    #[atomic]
    +!first => {
        self.log.say("a1");
        !inner;
        self.sleep(secs(1)).await;
        self.log.say("a2");
    }
    +!inner => self.log.say("s"),
    +!second => self.log.say("b"),
}

#[test]
fn s16_an_atomic_plan_excludes_others_through_sub_goals_and_waits() {
    says(Hog::new, "a1, s, a2, b");
}

agent! {
    struct Latch { log: Log }

    belief done;
    goal job until done;
    goal finish;

    start => { !!finish; !job; self.log.say("after"); }
    +!job => self.log.say("body"),
    +!finish => { self.sleep(secs(1)).await; self.log.say("set"); +done; }
}

#[test]
fn s21_a_goal_stays_open_until_its_condition_holds() {
    says(Latch::new, "body, set, after");
}

agent! {
    struct Lookout { log: Log }

    belief sighting(u32);
    belief relieved;
    goal watch until relieved;

    start => !watch,
    +!watch => {}
    // A sub-plan is a plan whose context asks whether its goal is open.
    +sighting(_) if self.goals::<lookout::goal::Watch>().len() > 0 => {
        self.outer();
        self.log.say("inner");
    }
    +sighting(_) => self.outer(),

    on n: u32 => self.perceive([lookout::belief::Sighting(n)]),
    on _: () => { +relieved; }

    fn outer(&self) { self.log.say("outer"); }
}

agent! {
    struct Sentry { log: Log }

    belief sighting(u32);
    belief relieved;
    goal watch until relieved;

    start => !watch,
    +sighting(_) => self.log.say("outer"),
    // Or it is a loop inside the goal, where it sees the plan's variables and ends with it.
    +!watch => {
        let mut seen = 0;
        loop {
            seen = wait!(n if sighting(n), n > seen).await;
            self.log.say("inner");
        }
    }

    on n: u32 => self.perceive([sentry::belief::Sighting(n)]),
    on _: () => { +relieved; }
}

fn sights_twice<A>(make: fn(Log) -> A, expected: &str)
where
    A: Agent + agentdsl::Accepts<u32> + agentdsl::Accepts<()>,
{
    on_both(|world| {
        let log = Log::default();
        let bob = world.spawn("bob", make(log.clone()));
        bob.send(1).unwrap();
        bob.send(()).unwrap();
        bob.send(2).unwrap();
        world.pass(secs(1));
        assert_eq!(log.take(), expected);
    });
}

#[test]
fn s22_a_sub_plan_is_a_plan_that_asks_for_its_goal() {
    sights_twice(Lookout::new, "outer, inner, outer");
}

/// A wait that a change ends goes on before the plans for that change start.
#[test]
fn s22_a_sub_plan_is_a_loop_inside_its_goal() {
    sights_twice(Sentry::new, "inner, outer, outer");
}

agent! {
    struct Forker { log: Log, races: bool, fast_fails: bool }

    goal fork;
    goal slow;
    goal fast;

    start => !fork,
    +!fork if self.races => { race(!!slow, !!fast).await?; self.log.say("joined"); }
    +!fork => { join(!!slow, !!fast).await?; self.log.say("joined"); }
    -!fork => self.log.say("failed"),
    +!slow => { self.sleep(secs(20)).await; self.log.say("slow"); }
    +!fast => {
        self.sleep(secs(10)).await;
        if self.fast_fails { fail!() }
        self.log.say("fast");
    }
}

#[test]
fn s23_a_join_waits_for_both_and_a_race_for_the_first() {
    says(|log| Forker::new(log, false, false), "fast, slow, joined");
    says(|log| Forker::new(log, true, false), "fast, joined");
}

#[test]
fn s24_a_failed_branch_fails_a_join_and_only_leaves_a_race() {
    says(|log| Forker::new(log, false, true), "failed");
    says(|log| Forker::new(log, true, true), "slow, joined");
}

agent! {
    struct Mender { log: Log }

    belief whole = true;
    #[maintain] goal mend until whole;

    start => for _ in 0..2 {
        self.sleep(minutes(1)).await;
        -whole;
    }
    +!mend => { self.log.say("repair"); +whole; }
}

#[test]
fn s27_a_maintained_fact_is_repaired_each_time() {
    says(Mender::new, "repair, repair");
}

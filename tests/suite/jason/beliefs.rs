//! The order of facts, their events, percepts, test goals and strong negation.

use agentdsl::prelude::*;

use super::says;
use crate::world::{Log, on_both};

agent! {
    struct Collector { log: Log }

    belief number(u32) = [1, 2];

    start => {
        +number(3);
        +number(4);
        query!(n if number(n)).for_each(|n| self.log.say(n));
    }
}

/// Jason: 4, 3, 1, 2. Rule 1.
#[test]
fn s04_facts_match_oldest_first() {
    says(Collector::new, "1, 2, 3, 4");
}

agent! {
    struct Repeater { log: Log }

    belief fact;

    start => { +fact; +fact; self.log.say("end"); }
    +fact => self.log.say("seen"),
}

/// Jason: seen, end. Rule 2.
#[test]
fn s05_a_fact_added_twice_starts_one_intention_after_the_plan() {
    says(Repeater::new, "end, seen");
}

agent! {
    struct Replacer { log: Log, second: u32 }

    belief value: u32;

    start => {
        +value(1);
        self.sleep(secs(1)).await;
        +value(self.second);
        self.sleep(secs(1)).await;
        self.log.say("end");
    }
    +value(n) => self.log.say(format!("added {n}")),
    -value(n) => self.log.say(format!("removed {n}")),
}

/// Jason: added 1, removed 1, added 1, end. Rule 1.
#[test]
fn s06_replacing_a_value_raises_events_only_if_it_differs() {
    says(|log| Replacer::new(log, 1), "added 1, end");
    says(|log| Replacer::new(log, 2), "added 1, removed 1, added 2, end");
}

agent! {
    struct Viewer { log: Log }

    belief sees(char);

    on thing: char => self.perceive([viewer::belief::Sees(thing)]),
    +sees(thing) => self.log.say(format!("added {thing}")),
    -sees(thing) => self.log.say(format!("removed {thing}")),
}

#[test]
fn s08_perception_raises_only_the_differences() {
    on_both(|world| {
        let log = Log::default();
        let bob = world.spawn("bob", Viewer::new(log.clone()));
        for thing in ['x', 'x', 'y'] {
            bob.send(thing).unwrap();
            world.pass(secs(1));
        }
        assert_eq!(log.take(), "added x, removed x, added y");
    });
}

agent! {
    struct Tester { log: Log }

    belief price: u32;
    // A test goal is a goal with a result, whose first plan reads the belief.
    goal price -> u32;

    start => {
        let asked = !price;
        self.log.say(asked);
        +price(9);
        let known = !price;
        self.log.say(known);
    }
    +!price if price(p) => p,
    +!price => { self.log.say("asked"); 7 }
}

#[test]
fn s09_a_test_goal_reads_the_belief_or_else_runs_a_plan() {
    says(Tester::new, "asked, 7, 9");
}

agent! {
    struct Doubter { log: Log }

    // Strong negation is a `bool` value: known true, known false, or absent.
    belief safe(char): bool = [('a', true), ('b', false)];
    goal judge(door: char);

    start => {
        for door in ['a', 'b', 'c'] {
            !judge(door);
        }
        +safe('a', false);
        !judge('a');
    }
    +!judge(door) if safe(door, true) => self.log.say(format!("{door} is safe")),
    +!judge(door) if safe(door, false) => self.log.say(format!("{door} is unsafe")),
    +!judge(door) if not safe(door, _) => self.log.say(format!("{door} is unknown")),
    -safe(door, true) => self.log.say(format!("{door} was safe")),
}

#[test]
fn strong_negation_tells_false_from_unknown_and_cannot_contradict_itself() {
    says(Doubter::new, "a is safe, b is unsafe, c is unknown, a is unsafe, a was safe");
}

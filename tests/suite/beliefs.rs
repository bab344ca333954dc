//! The four kinds of belief, their events, and queries.

use agentdsl::prelude::*;

use crate::world::{Log, everywhere};

struct Do(fn(&mut Atlas));
struct Exits(&'static str);

agent! {
    struct Atlas { log: Log }

    belief battery: u8 = 100;
    belief toll(String): f64 = [("bridge", 2.5)];
    belief road(String, String) = [("a", "b"), ("a", "c")];
    belief driving = true;

    start => self.log.say("start"),
    +battery(b) => self.log.say(format!("+battery {b}")),
    -battery(b) => self.log.say(format!("-battery {b}")),
    +toll("bridge", t) => self.log.say(format!("+bridge {t}")),
    +toll(place, t) => self.log.say(format!("+toll {place} {t}")),
    -toll(place, t) => self.log.say(format!("-toll {place} {t}")),
    +road(a, b) => self.log.say(format!("+road {a}{b}")),
    -road(a, b) => self.log.say(format!("-road {a}{b}")),
    +driving => self.log.say("+driving"),
    -driving => self.log.say("-driving"),

    on Do(change) => change(self),
    on Exits(place) -> Vec<String> => query!(to if road(place, to)).collect(),

    fn replace_values(&mut self) { +battery(50); +toll("bridge", 3.0); }
    fn add_known(&mut self) { +battery(100); +toll("bridge", 2.5); +road("a", "b"); +driving; }
    fn remove_all(&mut self) { -road("a", _); -toll(_, _); -battery(_); -driving; }
    fn remove_none(&mut self) { -road("b", _); -toll("bridge", 9.0); -battery(1); }
    fn renew_first(&mut self) { -road("a", "b"); +road("a", "d"); +road("a", "b"); }
}

/// What the agent says about a change, once it has started.
fn effect(change: fn(&mut Atlas), expected: &str) {
    everywhere(|world| {
        let log = Log::default();
        let atlas = world.spawn("atlas", Atlas::new(log.clone()));
        log.take();
        atlas.send(Do(change)).unwrap();
        world.wait(atlas.ask(Do(|atlas| atlas.log.say("next message")))).unwrap();
        assert_eq!(log.take(), expected);
    });
}

#[test]
fn initial_beliefs_raise_events_before_start() {
    everywhere(|world| {
        let log = Log::default();
        let given = Atlas::new(log.clone()).believing([atlas::belief::Battery(7)]);
        world.spawn("atlas", given.believing([atlas::belief::Road("x".into(), "y".into())]));
        assert_eq!(
            log.take(),
            "+battery 7, +bridge 2.5, +road ab, +road ac, +road xy, +driving, start"
        );
    });
}

#[test]
fn replacing_a_value_raises_old_then_new_before_the_next_message() {
    effect(
        Atlas::replace_values,
        "-battery 100, +battery 50, -toll bridge 2.5, +bridge 3, next message",
    );
}

#[test]
fn adding_what_is_known_raises_nothing() {
    effect(Atlas::add_known, "next message");
}

#[test]
fn removing_takes_every_match() {
    effect(
        Atlas::remove_all,
        "-road ab, -road ac, -toll bridge 2.5, -battery 100, -driving, next message",
    );
    effect(Atlas::remove_none, "next message");
}

#[test]
fn perceiving_raises_only_the_differences() {
    let perceive = |atlas: &mut Atlas| {
        atlas.perceive(
            [("a", "c"), ("c", "d")].map(|(a, b)| atlas::belief::Road(a.into(), b.into())),
        );
    };
    effect(perceive, "-road ab, +road cd, next message");
}

#[test]
fn facts_match_oldest_first() {
    everywhere(|world| {
        let atlas = world.spawn("atlas", Atlas::new(Log::default()));
        assert_eq!(world.wait(atlas.ask(Exits("a"))).unwrap(), ["b", "c"]);
        atlas.send(Do(Atlas::renew_first)).unwrap();
        assert_eq!(world.wait(atlas.ask(Exits("a"))).unwrap(), ["c", "d", "b"]);
    });
}

struct Classify(u32);

agent! {
    struct Sorter { limit: u32 = 10 }

    belief pair(u32, u32) = [(1, 2), (2, 2), (2, 3), (3, 40)];
    belief banned(u32) = [3];

    on Classify(n) -> String if banned(n) => "banned".into(),
    on Classify(n) -> String if pair(n, n) => "its own pair".into(),
    on Classify(n) -> String if pair(n, m), pair(m, k), not banned(k), let sum = m + k, sum < self.limit => {
        format!("two steps, sum {sum}")
    }
    on Classify(n) -> String if let Some(half) = n.checked_sub(20), pair(_, half * 2) => format!("half {half}"),
    on Classify(_) -> String => format!("{} loops", query!(a if pair(a, a)).count()),
}

#[test]
fn the_first_plan_whose_context_holds_runs() {
    everywhere(|world| {
        let sorter = world.spawn("sorter", Sorter::new());
        let answers = [3, 2, 1, 40, 9].map(|n| world.wait(sorter.ask(Classify(n))).unwrap());
        assert_eq!(answers, ["banned", "its own pair", "two steps, sum 4", "half 20", "1 loops"]);
    });
}

agent! {
    struct Ledger;
    belief entry(u8, u8): u8;
}

/// Enough churn to compact the store many times, with every index in use.
#[test]
fn stores_agree_with_a_list_under_random_changes() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut sim = Sim::new(0);
    let ledger = sim.spawn("ledger", Ledger::new()).unwrap();
    let mut list: Vec<(u8, u8, u8)> = Vec::new();
    for step in 0..20_000 {
        let (a, b, value) = (rng.u8(..12), rng.u8(..12), rng.u8(..3));
        let [by_a, by_b] =
            [Some(a).filter(|_| rng.u8(..8) > 0), Some(b).filter(|_| rng.u8(..8) > 0)];
        if rng.u8(..3) > 0 {
            sim.update(&ledger, |ledger| ledger.believe_entry(a, b, value));
            match list.iter_mut().find(|it| (it.0, it.1) == (a, b)) {
                Some(known) => known.2 = value,
                None => list.push((a, b, value)),
            }
        } else {
            sim.update(&ledger, |ledger| ledger.forget_entry(by_a, by_b, None));
            list.retain(|it| by_a.is_some_and(|a| a != it.0) || by_b.is_some_and(|b| b != it.1));
        }
        let facts = sim.peek(&ledger).facts::<ledger::belief::Entry>();
        assert!(
            facts.iter().map(|it| (it.0, it.1, it.2)).eq(list.iter().copied()),
            "at step {step}"
        );
    }
}

// If each new fact had to pass the others that share its column, this would run for many minutes.
#[test]
fn an_index_takes_many_facts_with_one_value() {
    agent! {
        struct Census;
        belief lives_in(u32, char);
        on town: char -> usize => query!(person if lives_in(person, town)).count(),
    }

    let mut sim = Sim::new(0);
    let people = (0..300_000).map(|person| census::belief::LivesIn(person, 'a'));
    let census = sim.spawn("census", Census::new().believing(people)).unwrap();
    assert_eq!(sim.block_on(census.ask('a')).unwrap().unwrap(), 300_000);
}

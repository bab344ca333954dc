//! Trees agree with a naive interpreter, on leaves whose results and lengths come from a seed.

use agentdsl::prelude::*;
use agentdsl::{Behaviour, Rng};

use super::interpreter::{Context, Node};

const SEEDS: u64 = 200;

/// The world that a tree acts on. The runtime and the interpreter each get a copy. Times are in
/// milliseconds.
#[derive(Clone)]
pub struct Script {
    rng: Rng,
    pub flags: [bool; 3],
    pub spans: [u64; 2],
    pub counts: [usize; 2],
    trace: Vec<(u64, &'static str, usize)>,
}

impl Script {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let flags = [(); 3].map(|()| rng.bool());
        let spans = [(); 2].map(|()| 1000 * rng.u64(1..5));
        let counts = [(); 2].map(|()| rng.u8(0..4).into());
        Self { rng, flags, spans, counts, trace: Vec::new() }
    }

    /// When flags are flipped from outside. The last time is when the tree is cancelled instead.
    ///
    /// Lengths are whole seconds and each of these has its own fraction, so none ties with a timer.
    fn interruptions(&mut self) -> Vec<(u64, usize)> {
        let mut second = 0;
        let next = |fraction| {
            second += self.rng.u64(0..3);
            (1000 * second + fraction, self.rng.u8(0..3).into())
        };
        (1..=10).map(next).collect()
    }

    /// An action starts. This is how long it takes and how it ends.
    pub fn begin(&mut self, action: usize, now: u64) -> (u64, bool) {
        self.trace.push((now, "begin", action));
        (1000 * self.rng.u64(0..4), self.rng.u8(0..5) < 3)
    }

    /// An action ends, and may flip a flag.
    pub fn end(&mut self, action: usize, now: u64) {
        self.trace.push((now, "end", action));
        if let Some(flag) = self.flags.get_mut(usize::from(self.rng.u8(0..9))) {
            *flag ^= true;
        }
    }

    pub fn quick(&mut self, action: usize, now: u64) -> bool {
        let (_, result) = self.begin(action, now);
        self.end(action, now);
        result
    }

    pub fn cut(&mut self, action: usize, now: u64) {
        self.trace.push((now, "cut", action));
    }

    /// The trace, without the order among actions that were cut together.
    fn story(&self) -> Vec<(u64, &'static str, usize)> {
        let mut trace = self.trace.clone();
        trace.chunk_by_mut(|a, b| a.1 == "cut" && b.1 == "cut").for_each(<[_]>::sort_unstable);
        trace
    }
}

agent! {
    struct Player { script: Script, busy: [bool; 8] = [false; 8] }

    goal slow(action: usize);

    +!slow(action) => {
        let now = self.millis();
        let (length, succeeds) = self.script.begin(action, now);
        self.busy[action] = true;
        defer {
            let now = self.millis();
            if std::mem::take(&mut self.busy[action]) { self.script.cut(action, now); }
        }
        if length > 0 { self.sleep(millis(length)).await; }
        self.busy[action] = false;
        let now = self.millis();
        self.script.end(action, now);
        if !succeeds { fail!() }
    }

    fn millis(&self) -> u64 { self.now().as_millis().try_into().unwrap() }
    fn flag(&self, n: usize) -> bool { self.script.flags[n] }
    fn span(&self, n: usize) -> Duration { millis(self.script.spans[n]) }
    fn count(&self, n: usize) -> usize { self.script.counts[n] }
    fn quick(&mut self, action: usize) -> bool { self.script.quick(action, self.millis()) }
}

/// How and when the tree ended, unless it had to be cancelled.
type Ending = Option<(bool, u64)>;

fn execute(tree: impl Behaviour<Player, Output = ()>, mut script: Script) -> (Ending, Script) {
    let mut interruptions = script.interruptions();
    let (last, _) = interruptions.pop().unwrap();
    let mut sim = Sim::new(0);
    let player = sim.spawn("player", Player::new(script)).unwrap();
    let mut tree = sim.update(&player, |player| player.add_behaviour(tree));
    let mut run_until = |sim: &mut Sim, time| {
        sim.block_on(tree.finished().within(millis(time) - sim.now())).unwrap().is_ok()
    };
    let finished = interruptions.into_iter().any(|(time, flag)| {
        run_until(&mut sim, time) || {
            sim.update(&player, |player| player.script.flags[flag] ^= true);
            false
        }
    }) || run_until(&mut sim, last);
    tree.cancel();
    let succeeded = sim.block_on(tree).unwrap().is_ok();
    let player = sim.peek(&player);
    (finished.then(|| (succeeded, player.millis())), player.script.clone())
}

fn interpret(mut tree: Node, mut script: Script) -> (Ending, Script) {
    let mut interruptions = script.interruptions().into_iter().peekable();
    let cx = &mut Context { script: &mut script, now: 0, trial: false };
    let ending = loop {
        let before = cx.script.trace.len();
        if let Ok(result) = tree.step(cx) {
            break Some((result, cx.now));
        }
        if cx.script.trace.len() > before {
            continue;
        }
        let due = tree.deadlines().into_iter().filter(|time| *time > cx.now).min();
        match interruptions.next_if(|(time, _)| due.is_none_or(|due| *time < due)) {
            None => cx.now = due.unwrap(),
            Some((time, _)) if interruptions.peek().is_none() => {
                cx.now = time;
                tree.halt(cx);
                break None;
            }
            Some((time, flag)) => {
                cx.now = time;
                cx.script.flags[flag] ^= true;
            }
        }
    };
    (ending, script)
}

fn compare<B: Behaviour<Player, Output = ()>>(tree: fn() -> B, text: &str) {
    let mut stories = std::collections::HashSet::new();
    for seed in 0..SEEDS {
        let (ending, script) = execute(tree(), Script::new(seed));
        let (expected, model) = interpret(Node::parse(text), Script::new(seed));
        assert_eq!((ending, script.story()), (expected, model.story()), "seed {seed} of {text}");
        stories.insert((ending, script.story()));
    }
    assert!(stories.len() >= 10, "the script hardly varies {text}");
}

/// Declares each tree, and a test of the same name.
macro_rules! trees {
    ($($name:ident { $($root:tt)* })*) => {
        $(
            behaviour! { tree $name for Player; $($root)* }

            #[test]
            #[allow(non_snake_case)]
            fn $name() {
                compare($name::new, stringify!($($root)*));
            }
        )*
    };
}

trees! {
    Steps { sequence { do !slow(0); do agent.quick(1); wait agent.span(0); do !slow(2); } }
    Options { fallback { do !slow(0); do agent.quick(1); check agent.flag(0); do !slow(2); } }
    All { parallel all { do !slow(0); do !slow(1); wait agent.span(0); do agent.quick(2); } }
    Any { parallel any { do !slow(0); do agent.quick(1); do !slow(2); do !slow(3); } }
    Decorated {
        sequence {
            invert { do !slow(0); }
            force success { do !slow(1); }
            invert { force failure { do !slow(2); } }
            do !slow(3);
        }
    }
    Repeated { repeat(agent.count(0)) { sequence { do !slow(0); do agent.quick(1); } } }
    Retried { retry(agent.count(0)) { repeat(agent.count(1)) { do !slow(0); } } }
    Forever { repeat { fallback { do !slow(0); do !slow(1); } } }
    Stubborn { until { sequence { do !slow(0); check agent.flag(0); do agent.quick(1); } } }
    Limited {
        timeout(agent.span(0)) { sequence { do !slow(0); timeout(agent.span(1)) { do !slow(1); } } }
    }
    Attempts {
        retry(agent.count(0)) {
            timeout(agent.span(0)) { parallel all { do !slow(0); do !slow(1); } }
        }
    }
    Races {
        parallel any {
            sequence { do !slow(0); do !slow(1); }
            parallel all { do !slow(2); wait agent.span(0); }
            fallback { do agent.quick(3); do !slow(4); }
        }
    }
    Lanes {
        parallel all {
            repeat(agent.count(0)) { do !slow(0); }
            retry(agent.count(1)) { do !slow(1); }
            timeout(agent.span(0)) { until { do !slow(2); } }
        }
    }
    Rounds {
        repeat {
            force success {
                parallel any { do !slow(0); sequence { wait agent.span(0); do agent.quick(1); } }
            }
        }
    }
    Guarded { reactive sequence { check agent.flag(0); do !slow(0); do !slow(1); } }
    Rescued { reactive fallback { check agent.flag(0); do !slow(0); do !slow(1); } }
    Interleaved {
        reactive sequence {
            do agent.quick(0);
            check agent.flag(0);
            do !slow(1);
            invert { check agent.flag(1); }
            do !slow(2);
            do agent.quick(3);
        }
    }
    Priorities {
        reactive fallback {
            sequence { check agent.flag(0); do !slow(0); }
            sequence { check agent.flag(1); do !slow(1); }
            do !slow(2);
        }
    }
    Repairs {
        reactive sequence {
            fallback { check agent.flag(0); do !slow(0); }
            fallback { check agent.flag(1); do agent.quick(1); }
            repeat { force success { do !slow(2); } }
        }
    }
    Alternatives {
        reactive sequence {
            fallback { check agent.flag(0); check agent.flag(1); invert { check agent.flag(2); } }
            do !slow(0);
            do !slow(1);
        }
    }
    Conjunction {
        reactive fallback {
            parallel all { check agent.flag(0); check agent.flag(1); }
            parallel any { check agent.flag(2); do !slow(0); }
            do !slow(1);
        }
    }
    Forced {
        reactive sequence {
            force success { sequence { check agent.flag(0); do !slow(0); } }
            force success { check agent.flag(1); }
            do !slow(1);
            wait agent.span(0);
        }
    }
    ActsFirst {
        reactive fallback {
            sequence { do !slow(0); check agent.flag(0); }
            sequence { wait agent.span(0); check agent.flag(1); }
            do !slow(1);
        }
    }
    Nested {
        reactive fallback {
            reactive sequence {
                check agent.flag(0);
                do !slow(0);
                check agent.flag(1);
                do !slow(1);
            }
            reactive sequence { check agent.flag(2); do !slow(2); }
            do !slow(3);
        }
    }
    Chained {
        reactive sequence {
            reactive fallback {
                check agent.flag(0);
                reactive sequence {
                    reactive fallback { check agent.flag(1); do !slow(0); }
                    do !slow(1);
                }
            }
            do !slow(2);
            do !slow(3);
        }
    }
    Patrolling {
        repeat {
            force success {
                reactive fallback {
                    reactive sequence { check agent.flag(0); do !slow(0); }
                    do !slow(1);
                }
            }
        }
    }
    Deadline {
        timeout(agent.span(0)) {
            reactive sequence {
                timeout(agent.span(1)) { fallback { check agent.flag(0); do !slow(0); } }
                do !slow(1);
            }
        }
    }
    Rivals {
        parallel all {
            reactive sequence { fallback { check agent.flag(0); do agent.quick(0); } do !slow(1); }
            reactive fallback { check agent.flag(1); until { do !slow(2); } }
            repeat(agent.count(0)) { do !slow(3); }
        }
    }
    Watchdog {
        parallel any {
            reactive sequence { check agent.flag(0); repeat { do !slow(0); } }
            sequence { wait agent.span(0); do agent.quick(1); do agent.quick(2); do !slow(3); }
        }
    }
    Spread {
        reactive sequence {
            fallback { check agent.flag(0); check agent.flag(1); }
            parallel all {
                force success { do !slow(0); }
                retry(agent.count(0)) { do !slow(1); }
                wait agent.span(0);
            }
        }
    }
    Looped {
        reactive sequence {
            retry(agent.count(0)) { sequence { do !slow(0); check agent.flag(0); } }
            repeat(agent.count(1)) { fallback { check agent.flag(1); do agent.quick(1); } }
            do !slow(2);
        }
    }
    LoopedChecks {
        reactive fallback {
            repeat(agent.count(0)) { sequence { check agent.flag(0); check agent.flag(1); } }
            do !slow(0);
            do !slow(1);
        }
    }
    Inverted {
        invert {
            reactive fallback {
                invert { reactive sequence { invert { check agent.flag(0); } do !slow(0); } }
                until { sequence { do !slow(1); check agent.flag(1); } }
            }
        }
    }
}

//! Rules, both those that a plan observes and those that are evaluated on demand.

use std::cell::Cell;
use std::collections::BTreeSet;

use agentdsl::prelude::*;

use crate::world::{Log, on_both};

/// A derived fact: its rule's name and its arguments.
type Fact = (&'static str, Vec<u8>);

const NODES: u8 = 6;

/// Declares an agent with a rule of every shape, and any further items.
macro_rules! network {
    ($name:ident $fields:tt $($items:tt)*) => {
        agent! {
            struct $name $fields

            belief edge(u8, u8);
            belief node(u8);
            belief weight(u8): u8;
            belief root: u8 = 0;
            belief frozen;

            rule left(a: u8, b: u8) if edge(a, b);
            rule left(a, c) if left(a, b), edge(b, c);
            rule right(a: u8, b: u8) if edge(a, b);
            rule right(a, c) if edge(a, b), right(b, c);
            rule double(a: u8, b: u8) if edge(a, b);
            rule double(a, c) if double(a, b), double(b, c);
            rule odd(a: u8, b: u8) if edge(a, b);
            rule odd(a, c) if even(a, b), edge(b, c);
            rule even(a: u8, c: u8) if edge(a, b), odd(b, c);

            rule apart(a: u8, b: u8) if node(a), node(b), not left(a, b);
            rule safe(a: u8, b: u8) if edge(a, b), not looped(b), not frozen;
            rule safe(a, c) if safe(a, b), edge(b, c), not looped(c);
            rule looped(a: u8) if right(a, a);
            rule sink(a: u8) if node(a), not edge(a, _);
            rule fan(a: u8, n: u8) if node(a), let n = query!(b if double(a, b)).count() as u8;
            rule load(a: u8, sum: u8) if node(a), let sum = query!(b, w if edge(a, b), weight(b, w)).map(|it| it.1).sum();
            rule feeds(a: u8) if node(a), query!(b if edge(a, b)).any(|a| holds!(weight(a, 2)));
            rule tagged(a: u8, 0: u8) if edge(0, a);
            rule tagged(a, w + 1) if weight(a, w), w > 0;
            rule tagged(a, a) if edge(a, a), frozen;
            rule climbs(a: u8) if root(a);
            rule climbs(b) if climbs(a), let b = a + 1, node(b);
            rule step(a: u8, b: u8) if node(a), let Some(b) = a.checked_sub(1), not edge(a, b), node(a + 1);
            rule homing(a: u8, 5: u8) if node(a);
            rule homing(2, b) if weight(b, _);
            rule homing(a, c) if edge(a, b), node(b), homing(b, c);
            rule calm if not frozen, not looped(_);

            $($items)*
        }
    };
}

/// Declares both networks, and what the tests need for each rule.
macro_rules! networks {
    ($($rule:ident($($column:ident),*))*) => {
        network!(Lazy {});
        network!(Eager { events: Vec<(bool, Fact)> = Vec::new() } $(
            +$rule($($column),*) => self.events.push((true, (stringify!($rule), vec![$($column),*]))),
            -$rule($($column),*) => self.events.push((false, (stringify!($rule), vec![$($column),*]))),
        )*);

        const RULES: &[(&str, usize)] = &[$((stringify!($rule), <[&str]>::len(&[$(stringify!($column)),*]))),*];
    };
}

networks! {
    left(a, b) right(a, b) double(a, b) odd(a, b) even(a, b) apart(a, b) safe(a, b) looped(a) sink(a)
    fan(a, b) load(a, b) feeds(a) tagged(a, b) climbs(a) step(a, b) homing(a, b) calm()
}

/// Asks either network questions from outside, as a behaviour's functions can.
macro_rules! questions {
    ($name:ident for $agent:ident: [$($pair:ident)*] [$($single:ident)*]) => {
        behaviour! {
            oneshot $name for $agent;
            run => {}

            fn ask(agent: &$agent, rule: &str, given: &[Option<u8>]) -> Vec<Vec<u8>> {
                match (rule, given) {
                    $(
                        (stringify!($pair), [None, None]) => query!(a, b if $pair(a, b)).map(|(a, b)| vec![a, b]).collect(),
                        (stringify!($pair), &[Some(a), None]) => query!(b if $pair(a, b)).map(|b| vec![a, b]).collect(),
                        (stringify!($pair), &[None, Some(b)]) => query!(a if $pair(a, b)).map(|a| vec![a, b]).collect(),
                        (stringify!($pair), &[Some(a), Some(b)]) => query!($pair(a, b)).map(|()| vec![a, b]).collect(),
                    )*
                    $(
                        (stringify!($single), [None]) => query!(a if $single(a)).map(|a| vec![a]).collect(),
                        (stringify!($single), &[Some(a)]) => query!($single(a)).map(|()| vec![a]).collect(),
                    )*
                    ("calm", []) => query!(calm).map(|()| vec![]).collect(),
                    _ => unreachable!("no rule `{rule}`"),
                }
            }
        }
    };
    ($($name:ident for $agent:ident),*) => {$(
        questions!($name for $agent: [left right double odd even apart safe fan load tagged step homing] [looped sink feeds climbs]);
    )*};
}

questions!(AskLazy for Lazy, AskEager for Eager);

/// The networks' beliefs, as plain data.
#[derive(Clone, Debug, Default)]
struct Model {
    edges: BTreeSet<(u8, u8)>,
    nodes: BTreeSet<u8>,
    weights: [Option<u8>; NODES as usize],
    root: u8,
    frozen: bool,
}

impl Model {
    /// Each walk that only enters `allowed` nodes: its start, its end, and whether its length is odd.
    fn walks(&self, allowed: impl Fn(u8) -> bool) -> BTreeSet<(u8, u8, bool)> {
        let mut open: Vec<_> = (0..NODES).map(|start| (start, start, false)).collect();
        let mut walks = BTreeSet::new();
        while let Some((start, end, odd)) = open.pop() {
            let steps = self.edges.iter().filter(|(from, to)| *from == end && allowed(*to));
            open.extend(steps.map(|(_, to)| (start, *to, !odd)).filter(|walk| walks.insert(*walk)));
        }
        walks
    }

    /// Tries every rule on every argument.
    fn derive(&self) -> BTreeSet<Fact> {
        let walks = self.walks(|_| true);
        let reach = |a, b| walks.contains(&(a, b, true)) || walks.contains(&(a, b, false));
        let safe = self.walks(|node| !reach(node, node));
        let (node, edge) = (|a| self.nodes.contains(&a), |a, b| self.edges.contains(&(a, b)));
        let inner = self.walks(node);
        let weight = |a: u8| self.weights.get(usize::from(a)).copied().flatten();
        let next = |a| (0..NODES).filter(move |b| edge(a, *b));
        let holds = |rule, a: u8, b: u8| match rule {
            "left" | "right" | "double" => reach(a, b),
            "odd" => walks.contains(&(a, b, true)),
            "even" => walks.contains(&(a, b, false)),
            "apart" => node(a) && node(b) && !reach(a, b),
            "safe" => !self.frozen && [true, false].iter().any(|odd| safe.contains(&(a, b, *odd))),
            "looped" => reach(a, a),
            "sink" => node(a) && next(a).count() == 0,
            "fan" => node(a) && (0..NODES).filter(|to| reach(a, *to)).count() == usize::from(b),
            "load" => node(a) && next(a).filter_map(weight).sum::<u8>() == b,
            "feeds" => node(a) && next(a).any(|to| weight(to) == Some(2)),
            "tagged" => {
                (b == 0 && edge(0, a))
                    || (b > 1 && weight(a) == Some(b - 1))
                    || (a == b && edge(a, a) && self.frozen)
            }
            "climbs" => a >= self.root && (self.root + 1..=a).all(node),
            "step" => node(a) && a == b + 1 && !edge(a, b) && node(a + 1),
            "homing" => (0..NODES)
                .filter(|to| {
                    *to == a || [true, false].iter().any(|odd| inner.contains(&(a, *to, *odd)))
                })
                .any(|to| (b == 5 && node(to)) || (to == 2 && weight(b).is_some())),
            "calm" => !self.frozen && !(0..NODES).any(|a| reach(a, a)),
            _ => unreachable!("no rule `{rule}`"),
        };
        let pairs = (0..NODES).flat_map(|a| (0..=2 * NODES).map(move |b| [a, b]));
        let tried = pairs.flat_map(|pair| RULES.iter().map(move |rule| (rule, pair)));
        tried
            .filter(|((rule, _), [a, b])| holds(*rule, *a, *b))
            .map(|((rule, arity), pair)| (*rule, pair[..*arity].to_vec()))
            .collect()
    }
}

/// Makes one random change to the model, and the same to each agent.
macro_rules! change {
    ($rng:ident, $model:ident, $sim:ident, $($agent:ident)*) => {
        let (a, b, value) = ($rng.u8(..NODES), $rng.u8(..NODES), $rng.u8(..3));
        match $rng.u8(..14) {
            0..=2 => {
                $model.edges.insert((a, b));
                $($sim.update(&$agent, |it| it.believe_edge(a, b));)*
            }
            3 | 4 => {
                let (a, b) = $rng.choice($model.edges.clone()).unwrap_or((a, b));
                $model.edges.remove(&(a, b));
                $($sim.update(&$agent, |it| it.forget_edge(Some(a), Some(b)));)*
            }
            5 => {
                $model.edges.retain(|edge| edge.0 != a);
                $($sim.update(&$agent, |it| it.forget_edge(Some(a), None));)*
            }
            6 => {
                $model.edges.retain(|_| $rng.bool());
                $model.edges.extend((0..4).map(|_| ($rng.u8(..NODES), $rng.u8(..NODES))));
                $($sim.update(&$agent, |it| it.perceive($model.edges.iter().map(|&(a, b)| $agent::belief::Edge(a, b))));)*
            }
            7 => {
                $model.nodes.insert(a);
                $($sim.update(&$agent, |it| it.believe_node(a));)*
            }
            8 => {
                $model.nodes = (0..NODES).filter(|_| $rng.u8(..4) > 0).collect();
                $($sim.update(&$agent, |it| it.perceive($model.nodes.iter().map(|&a| $agent::belief::Node(a))));)*
            }
            9 | 10 => {
                $model.weights[usize::from(a)] = Some(value);
                $($sim.update(&$agent, |it| it.believe_weight(a, value));)*
            }
            11 => {
                $model.weights[usize::from(a)] = None;
                $($sim.update(&$agent, |it| it.forget_weight(Some(a), None));)*
            }
            12 => {
                $model.root = a;
                $($sim.update(&$agent, |it| it.believe_root(a));)*
            }
            _ => {
                $model.frozen = value == 0;
                $($sim.update(&$agent, |it| if value == 0 { it.believe_frozen() } else { it.forget_frozen() });)*
            }
        }
    };
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

#[test]
fn derived_beliefs_and_their_events_equal_a_naive_evaluation() {
    for seed in 0..8 {
        let (mut rng, mut sim) = (fastrand::Rng::with_seed(seed), Sim::new(seed));
        let edges = [(0, 1), (1, 2), (2, 1)];
        let mut model = Model { edges: edges.into(), ..Model::default() };
        let lazy = Lazy::new().believing(edges.map(|(a, b)| lazy::belief::Edge(a, b)));
        let eager = Eager::new().believing(edges.map(|(a, b)| eager::belief::Edge(a, b)));
        let (lazy, eager) = (sim.spawn("lazy", lazy).unwrap(), sim.spawn("eager", eager).unwrap());
        let mut before = BTreeSet::new();
        for step in 0..100 {
            sim.run().unwrap();
            let now = model.derive();
            let lost = before.difference(&now).map(|fact| (false, fact.clone()));
            let gained = now.difference(&before).map(|fact| (true, fact.clone()));
            let events = sim.update(&eager, |it| std::mem::take(&mut it.events));
            assert_eq!(sorted(events), sorted(lost.chain(gained)), "seed {seed}, step {step}");

            // In a random order, since each question leaves answers behind for the next.
            for _ in 0..40 {
                let (rule, arity) = RULES[rng.usize(..RULES.len())];
                let given: Vec<_> =
                    (0..arity).map(|_| rng.bool().then(|| rng.u8(..NODES))).collect();
                let fits =
                    |row: &[u8]| given.iter().zip(row).all(|(a, b)| a.is_none_or(|a| a == *b));
                let expected = now.iter().filter(|(name, row)| *name == rule && fits(row));
                let expected = sorted(expected.map(|(_, row)| row.clone()));
                let context = format!("{rule}{given:?} with seed {seed}, step {step}: {model:?}");
                assert_eq!(
                    sorted(AskLazy::ask(&sim.peek(&lazy), rule, &given)),
                    expected,
                    "{context}"
                );
                assert_eq!(
                    sorted(AskEager::ask(&sim.peek(&eager), rule, &given)),
                    expected,
                    "{context}"
                );
            }
            before = now;
            change!(rng, model, sim, lazy eager);
        }
    }
}

/// Declares an agent whose rules ask who told it what.
macro_rules! jury {
    ($name:ident $($items:tt)*) => {
        agent! {
            struct $name { log: Log }

            pub belief guilty(String);
            belief trusted(Peer);

            rule accuser(who: Peer, name: String) if guilty(name) from who;
            rule proven(name: String) if accuser(who, name), trusted(who);
            rule agreed(name: String) if guilty(name), query!(who if guilty(name) from who).count() > 1;
            rule cleared if not proven("moriarty");

            fn verdict(&self) {
                self.log.say(format!("{} {} {}", holds!(proven(_)), holds!(agreed(_)), holds!(cleared)));
            }

            $($items)*
        }
    };
}

jury!(Quiet);
jury! { Loud
    +proven(name) => self.log.say(format!("+proven {name}")),
    -proven(name) => self.log.say(format!("-proven {name}")),
    +agreed(_) => self.log.say("+agreed"),
    -agreed(_) => self.log.say("-agreed"),
    +cleared => self.log.say("+cleared"),
    -cleared => self.log.say("-cleared"),
}

struct Do(Box<dyn FnOnce() + Send>);

agent! {
    struct Witness;
    on Do(act) => act(),
}

/// What a jury says as a stranger and then a trusted witness tell it something, and take it back.
macro_rules! trial {
    ($jury:ident, $module:ident) => {{
        let (mut sim, log) = (Sim::new(0), Log::default());
        let [stranger, holmes] = ["x", "holmes"].map(|it| sim.spawn(it, Witness::new()).unwrap());
        let jury = $jury::new(log.clone()).believing([$module::belief::Trusted(holmes.peer())]);
        let jury = sim.spawn("jury", jury).unwrap();
        [(&stranger, true), (&holmes, true), (&holmes, false)].map(|(witness, tells)| {
            let (to, fact) = (jury.clone(), $module::belief::Guilty("moriarty".into()));
            let act = move || if tells { to.tell(fact) } else { to.untell(fact) }.unwrap();
            witness.send(Do(Box::new(act))).unwrap();
            sim.run().unwrap();
            sim.peek(&jury).verdict();
            log.take()
        })
    }};
}

#[test]
fn rules_follow_the_sources_of_a_fact() {
    assert_eq!(trial!(Quiet, quiet), ["false false true", "true true false", "false false true"]);
    assert_eq!(
        trial!(Loud, loud),
        [
            "+cleared, false false true",
            "+proven moriarty, +agreed, -cleared, true true false",
            "-proven moriarty, -agreed, +cleared, false false true"
        ]
    );
}

/// Declares an agent that builds a road each second, and waits for what follows from them.
macro_rules! traveller {
    ($name:ident $($items:tt)*) => {
        agent! {
            struct $name { log: Log }

            belief road(u8, u8);
            rule reach(a: u8, b: u8) if road(a, b);
            rule reach(a, c) if reach(a, b), road(b, c);
            rule exit(a: u8) if road(a, _);
            rule hub(a: u8) if exit(a), query!(b if reach(a, b)).count() > 2;

            goal connect(a: u8, b: u8) until reach(a, b);
            goal cut until not reach(0, 1);

            start => {
                !!connect(0, 2);
                self.add_behaviour(Lookout::new());
                for (a, b) in [(1, 2), (0, 1), (5, 6), (2, 3)] {
                    self.sleep(secs(1)).await;
                    +road(a, b);
                }
                !!cut;
                self.sleep(secs(1)).await;
                -road(0, _);
            }
            +!connect(_, _) => { defer { self.note("connected"); } self.sleep(hours(1)).await; }
            +!cut => { defer { self.note("cut"); } self.sleep(hours(1)).await; }
            +road(1, 2) => { wait!(exit(5)).await; self.note("exit"); }
            +road(0, 1) => { let hub = wait!(a if hub(a)).await; self.note(&format!("hub {hub}")); }

            fn note(&self, what: &str) {
                self.log.say(format!("{what} at {}", self.now().as_secs()));
            }

            $($items)*
        }

        behaviour! {
            oneshot Lookout for $name;
            run => { wait!(reach(0, 3)).await; wait!(not exit(0)).await; agent.log.say("closed"); }
        }
    };
}

mod unobserved {
    use super::*;

    traveller!(Traveller);

    pub fn spawn(world: &crate::world::World, log: &Log) {
        world.spawn("unobserved", Traveller::new(log.clone()));
    }
}

mod observed {
    use super::*;

    traveller!(Traveller +hub(_) => {});

    pub fn spawn(world: &crate::world::World, log: &Log) {
        world.spawn("observed", Traveller::new(log.clone()));
    }
}

#[test]
fn waits_and_untils_end_when_a_rule_comes_to_hold() {
    for spawn in [unobserved::spawn, observed::spawn] {
        on_both(|world| {
            let log = Log::default();
            spawn(world, &log);
            world.pass(secs(10));
            let said = log.take();
            assert_eq!(
                sorted(said.split(", ")),
                ["closed", "connected at 2", "cut at 5", "exit at 3", "hub 0 at 4"]
            );
        });
    }
}

thread_local! {
    static EVALUATIONS: Cell<u64> = const { Cell::new(0) };
}

/// A condition that always holds. It gives up on a quadratic run, which would take minutes.
fn counted() -> bool {
    EVALUATIONS.set(EVALUATIONS.get() + 1);
    assert!(EVALUATIONS.get() < 1_000_000, "far too many evaluations");
    true
}

fn cost(work: impl FnOnce()) -> u64 {
    EVALUATIONS.set(0);
    work();
    EVALUATIONS.get()
}

agent! {
    struct Kept { events: u64 = 0 }

    belief edge(u32, u32);
    belief closed(u32);

    rule reach(a: u32, b: u32) if edge(a, b), (counted());
    rule reach(a, c) if reach(a, b), edge(b, c), (counted());
    rule open(a: u32, b: u32) if reach(a, b), (counted()), not closed(b);
    rule degree(a: u32, n: usize) if edge(a, _), (counted()), let n = query!(b if edge(a, b)).count();

    +open(_, _) => self.events += 1,
    -open(_, _) => self.events += 1,
    +degree(_, _) => {}
}

/// What some changes to one chain cost, and how many events they raise, beside `others` like it.
fn costs_beside(others: u32) -> [(u64, u64); 4] {
    let chain =
        |chain| (0..4).map(move |at| kept::belief::Edge(chain * 10 + at, chain * 10 + at + 1));
    let mut sim = Sim::new(0);
    let kept = sim.spawn("kept", Kept::new().believing((0..=others).flat_map(chain))).unwrap();
    let changes: [fn(&mut Kept); 4] = [
        |it| it.believe_edge(4, 5),
        |it| it.believe_closed(2),
        |it| it.forget_closed(Some(2)),
        |it| it.forget_edge(Some(2), Some(3)),
    ];
    changes.map(|change| {
        sim.run().unwrap();
        sim.update(&kept, |it| it.events = 0);
        let cost = cost(|| sim.update(&kept, change));
        sim.run().unwrap();
        (cost, sim.peek(&kept).events)
    })
}

#[test]
fn a_change_costs_in_proportion_to_the_derivations_that_it_touches() {
    let alone = costs_beside(0);
    assert_eq!(alone.map(|(_, events)| events), [5, 2, 2, 9]);
    assert!(alone.iter().all(|(cost, events)| (*events..=4 * events).contains(cost)), "{alone:?}");
    assert_eq!(costs_beside(1000), alone);
}

agent! {
    struct Chain;

    belief edge(u32, u32) = (0..LENGTH).map(|at| (at, at + 1));
    belief unrelated;

    rule left(a: u32, b: u32) if edge(a, b), (counted());
    rule left(a, c) if left(a, b), edge(b, c), (counted());
    rule right(a: u32, b: u32) if edge(a, b), (counted());
    rule right(a, c) if edge(a, b), right(b, c), (counted());

    fn answers(&self, question: u8) -> usize {
        match question {
            0 => query!(b if left(0, b)).count(),
            1 => query!(a if left(a, LENGTH)).count(),
            2 => query!(b if right(0, b)).count(),
            3 => query!(a if right(a, LENGTH)).count(),
            4 => query!(left(0, LENGTH)).count(),
            _ => query!(right(0, LENGTH)).count(),
        }
    }
}

const LENGTH: u32 = 10_000;

#[test]
fn a_query_on_an_unobserved_chain_derives_no_all_pairs_relation() {
    for (question, answers) in (0..).zip([10_000, 10_000, 10_000, 10_000, 1, 1]) {
        println!("question {question}");
        let mut sim = Sim::new(0);
        assert_eq!(cost(|| drop(sim.spawn("idle", Chain::new()))), 0);
        let chain = sim.spawn("chain", Chain::new()).unwrap();
        let first = cost(|| assert_eq!(sim.peek(&chain).answers(question), answers));
        assert!(first <= 4 * u64::from(LENGTH), "{first} evaluations");

        sim.update(&chain, Chain::believe_unrelated);
        assert_eq!(cost(|| assert_eq!(sim.peek(&chain).answers(question), answers)), 0);
    }
}

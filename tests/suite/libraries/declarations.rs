//! Generics, conditions, hygiene, scopes and names.

use std::fmt::Display;
use std::hash::Hash;

use agentdsl::prelude::*;
use agentdsl_fixture::agents::{Put, Shelf, shelf};

use crate::world::Log;

struct Link<K>(K, K);
struct Weigh<K>(K);

agent! {
    struct Graph<K: Clone + Eq + Hash + Display, W = u8>
    where
        W: Clone + PartialEq + Default,
    {
        log: Log,
        root: K,
        weights: Vec<W> = Vec::new(),
    }

    belief edge(K, K);
    pub belief weight(K): W;
    belief trail: Vec<K> = Vec::new();

    rule reach(a: K, b: K) if edge(a, b);
    rule reach(a, c) if reach(a, b), edge(b, c);
    rule above(a: K, b: K) if edge(a, b);
    rule above(a, c) if edge(a, b), above(b, c);

    pub goal connect(to: K, times: u8) until reach(_, to);
    pub goal below(top: K) -> Vec<K>;

    +!connect(to, times) => { self.sleep(secs(times.into())).await; +edge(self.root, to); }
    +!below(top) => query!(it if above(top, it)).collect(),
    +reach(a, b) => self.log.say(format!("{a}{b}")),
    +weight(_, weight) => self.weights.push(weight),
    on Link::<K>(a, b) => { +edge(a, b); }
    on Weigh(key): Weigh<K> -> W if weight(key, weight) => weight,
    on _: Weigh<K> -> W => W::default(),
}

#[test]
fn generics_reach_fields_beliefs_rules_goals_and_messages() {
    let (mut sim, log) = (Sim::new(0), Log::default());
    let graph = sim.spawn("graph", Graph::<char>::new(log.clone(), 'a')).unwrap();
    graph.send(Link('b', 'c')).unwrap();
    graph.tell(graph::belief::Weight('b', 7)).unwrap();
    sim.block_on(graph.achieve(graph::goal::Connect { to: 'b', times: 1 })).unwrap().unwrap();
    let below = sim.block_on(graph.achieve(graph::goal::Below { top: 'a' })).unwrap().unwrap();
    assert_eq!((log.take(), below), ("bc, ab, ac".into(), vec!['b', 'c']));
    let weights = ['b', 'c'].map(|key| sim.block_on(graph.ask(Weigh(key))).unwrap().unwrap());
    assert_eq!((weights, &sim.peek(&graph).weights[..]), ([7, 0], &[7][..]));
}

#[test]
fn a_generic_agent_works_from_another_crate() {
    let mut sim = Sim::new(0);
    let shelf = sim.spawn("shelf", Shelf::<_, 1>::new("spare")).unwrap();
    sim.block_on(shelf.ask(Put("cup"))).unwrap().unwrap();
    assert!(sim.block_on(shelf.ask(Put("one too many"))).unwrap().is_err());
    let swapped = sim.block_on(shelf.achieve(shelf::goal::Swap { old: "cup" }));
    assert_eq!(swapped.unwrap().unwrap(), "spare");
}

agent! {
    #[cfg(any())]
    struct Switched { missing: Missing }
    start => missing(),
}

agent! {
    /// Documented.
    #[cfg(test)]
    #[derive(Debug)]
    struct Switched {
        #[cfg(not(test))]
        missing: Missing,
        /// Documented.
        #[cfg(test)]
        log: Log,
    }

    #[cfg(not(test))] belief level: Missing;
    /// Documented.
    #[cfg(test)] belief level: u8 = 1;
    #[cfg(test)] #[cfg(any())] rule high if missing;
    /// Documented.
    rule high if level(1);
    #[cfg(any())] goal missing;
    #[cfg(any())] include missing::Library;
    #[cfg(any())] accepts Missing;

    #[cfg(not(test))] start => missing(),
    /// Documented.
    #[cfg(all())]
    #[expect(unused_variables)]
    start if high => { let unused = 0; self.add_behaviour(Partial::new()); }

    #[cfg(any())] fn word(&self) -> Missing {}
    #[cfg(test)] fn word(&self) -> &str { "on" }
}

behaviour! {
    fsm Partial for Switched { #[cfg(any())] missing: Missing }
    #[cfg(any())] receives missing: Missing;
    #[cfg(any())] initial Missing -> Done => missing(),
    /// Documented.
    #[cfg(test)] initial Begin -> Done => Done,
    final Done => agent.log.say(agent.word()),
}

#[test]
fn only_the_items_whose_conditions_hold_are_there() {
    let (mut sim, log) = (Sim::new(0), Log::default());
    sim.spawn("switched", Switched::new(log.clone())).unwrap();
    sim.run().unwrap();
    assert_eq!(log.take(), "on");
}

macro_rules! counter {
    (
        $(#[$attribute:meta])* $visibility:vis $name:ident, $behaviour:ident, $belief:ident: $ty:ty = $initial:expr;
        $message:path, $pattern:pat, $step:expr, $body:block, $function:item
    ) => {
        agent! {
            $(#[$attribute])*
            $visibility struct $name { total: $ty = 0 }

            $(#[$attribute])*
            $visibility belief $belief: $ty = $initial;

            start => $body
            +$belief($pattern) => { self.add_behaviour($behaviour::new()); }
            on $message -> $ty if $belief(n) => { let next = n + 2 * $step; +$belief(next); self.total }
            $function
        }

        behaviour! {
            $visibility tree $behaviour for $name;
            sequence { do agent.total += $name::bonus(); run Rest::new(); }
        }
    };
}

struct Tick;

behaviour! {
    oneshot Rest;
    run => {}
}

counter! {
    /// Documented.
    pub(crate) Counter, Bonus, count: u32 = 1;
    Tick, 7 | 13, 1 + 2, { assert_eq!(Self::bonus(), 10); }, fn bonus() -> u32 { 10 }
}

#[test]
fn a_users_macro_can_pass_in_fragments_of_every_kind() {
    let mut sim = Sim::new(0);
    let counter = sim.spawn("counter", Counter::new()).unwrap();
    let totals = [(); 4].map(|()| {
        sim.run().unwrap();
        sim.block_on(counter.ask(Tick)).unwrap().unwrap()
    });
    assert_eq!(totals, [0, 10, 20, 20]);
}

#[test]
fn an_agent_inside_a_function_sees_the_types_declared_there() {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    struct Room(u8);

    agent! {
        module Doors;
        belief door(Room, Room) = [(Room(1), Room(2))];
    }

    agent! {
        struct Mouse;
        include Doors;
        belief room: Room = Room(1);
        pub goal leave(room: Room) -> Room;
        +!leave(from) if room(from), door(from, to) => self.perform(Run::new(to)).await?,
    }

    behaviour! {
        fsm Run -> Room for Mouse { to: Room }
        initial Start -> Arrive => Arrive(self.to),
        final Arrive(room: Room) => { +room(room); room }
    }

    let mut sim = Sim::new(0);
    let mouse = sim.spawn("mouse", Mouse::new()).unwrap();
    let left = sim.block_on(mouse.achieve(mouse::goal::Leave { room: Room(1) }));
    assert_eq!(left.unwrap().unwrap(), Room(2));
    assert_eq!(sim.peek(&mouse).facts::<mouse::belief::Room>(), [mouse::belief::Room(Room(2))]);
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outer(u8);

mod outer {
    pub mod inner {
        #[derive(Clone, Debug, PartialEq)]
        pub struct Place(pub u8);

        #[derive(Clone, PartialEq)]
        struct Secret(u8);

        agentdsl::agent! {
            pub struct Nested { secret: Secret = Secret(1) }

            pub belief place: Place = Place(2);
            pub belief pair: (self::Place, super::super::Outer);
            belief secret: Secret = Secret(3);
            belief parent: Option<agentdsl::Addr<Self>>;
            goal mix(secret: Secret) -> Secret;
            pub goal total -> u8;

            +!mix(other) => Secret(self.secret.0 + other.0),
            +!total if secret(_kept), place(place) => { let mixed = !mix(_kept); mixed.0 + place.0 }
            on Secret(n) -> Secret => Secret(n),
        }
    }
}

#[test]
fn a_public_agent_keeps_private_types_and_beliefs_named_like_them() {
    use outer::inner::{Nested, Place, nested};

    let mut sim = Sim::new(0);
    let agent = sim.spawn("nested", Nested::new()).unwrap();
    agent.tell(nested::belief::Pair((Place(0), Outer(0)))).unwrap();
    agent.tell(nested::belief::Place(Place(5))).unwrap();
    assert_eq!(sim.block_on(agent.achieve(nested::goal::Total)).unwrap().unwrap(), 9);
}

agent! {
    struct Match { r#type: u8 }

    belief r#ref(u8) = [2];
    rule r#where(r#in: u8) if r#ref(r#in);
    pub goal r#move(r#fn: u8) -> String requires r#where(r#fn);
    goal r#loop;
    accepts u8;

    +!r#move(r#fn) if r#where(r#as), r#as == r#fn => { !r#loop; format!("{}", r#as + self.r#type) }
    +!r#loop => { -r#ref(_); self.add_behaviour(r#Box::new()); }
    -r#where(r#in) => self.r#type += r#in,
}

behaviour! {
    fsm r#Box for Match;
    receives r#else: u8 if *r#else > 0;
    receives r#true: u8;
    initial r#Open -> r#Shut => r#Shut,
    final r#Shut => agent.r#type *= 10,
}

#[test]
fn raw_identifiers_name_anything() {
    let mut sim = Sim::new(0);
    let agent = sim.spawn("match", Match::new(1)).unwrap();
    let goal = r#match::goal::Move { r#fn: 2 };
    assert_eq!(format!("{goal:?}"), "move(2)");
    assert_eq!(sim.block_on(agent.achieve(goal)).unwrap().unwrap(), "3");
    sim.run().unwrap();
    assert_eq!(sim.peek(&agent).r#type, 30);
}

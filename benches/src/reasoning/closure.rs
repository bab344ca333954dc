//! The transitive closure of a graph: from scratch, where one operation is a derived fact, and
//! after one more edge, where it is that edge with all that follows from it.

use agentdsl::Accepts;
use agentdsl::prelude::*;
use ascent::ascent;

use super::key::{Key, rows_for_each_key};
use crate::row::{Row, Target, time};
use crate::size::Size;
use crate::solo::Solo;

/// The places on each line of the graph.
const STOPS: u64 = 50;

/// How many edges are added, one at a time.
const EXTENSIONS: u64 = 5;

/// Adds edges, and leaves the closure up to date.
struct Connect<K>(Vec<(K, K)>);

/// Asks for the size of the closure.
struct Count;

/// Separate lines, on which each stop leads to the next two, so most facts can be derived twice.
#[derive(Clone, Copy)]
struct Graph {
    lines: u64,
}

impl Graph {
    fn edges<K: Key>(self) -> Connect<K> {
        let pairs = (0..self.lines * STOPS).flat_map(|from| [(from, from + 1), (from, from + 2)]);
        let edges = pairs.filter(|(from, to)| from / STOPS == to / STOPS);
        Connect(edges.map(|(from, to)| (K::numbered(from), K::numbered(to))).collect())
    }

    /// An edge from a new place to the start of a line, so one new fact for each of its stops.
    fn extension<K: Key>(self, number: u64) -> Connect<K> {
        let (from, to) = (self.lines * STOPS + number, number % self.lines * STOPS);
        Connect(vec![(K::numbered(from), K::numbered(to))])
    }

    fn closure_size(self) -> u64 {
        self.lines * STOPS * (STOPS - 1) / 2
    }

    /// `connect` adds edges to an empty graph, and gives the size of the closure.
    fn close<K: Key>(self, mut connect: impl FnMut(Connect<K>) -> u64) -> f64 {
        let edges = self.edges();
        time(self.closure_size(), self.closure_size(), || connect(edges))
    }

    fn extend<K: Key>(self, mut connect: impl FnMut(Connect<K>) -> u64) -> f64 {
        connect(self.edges());
        let extensions: Vec<_> = (0..EXTENSIONS).map(|number| self.extension(number)).collect();
        let sizes = (1..=EXTENSIONS).map(|added| self.closure_size() + added * STOPS);
        time(EXTENSIONS, sizes.sum::<u64>(), || extensions.into_iter().map(&mut connect).sum())
    }
}

macro_rules! transitive_closure {
    () => {
        agent! {
            /// Derives the closure when it is asked.
            struct Surveyor;

            belief edge(K, K);
            rule reach(a: K, b: K) if edge(a, b);
            rule reach(a, c) if edge(a, b), reach(b, c);

            on Connect(edges): Connect<K> => for (from, to) in edges {
                +edge(from, to);
            },
            on Count -> u64 => query!(a, b if reach(a, b)).count() as u64,
        }

        agent! {
            /// Has a plan for each new fact of the closure, so it keeps the closure up to date.
            struct Lookout { known: u64 = 0 }

            belief edge(K, K);
            rule reach(a: K, b: K) if edge(a, b);
            rule reach(a, c) if edge(a, b), reach(b, c);

            on Connect(edges): Connect<K> => for (from, to) in edges {
                +edge(from, to);
            },
            +reach(_, _) => self.known += 1,
            on Count -> u64 => self.known,
        }

        pub fn rows(size: Size) -> [Row; 2] {
            let graph = Graph { lines: size.of(40) };
            let scratch =
                Row::new(format!("rules/closure{}", K::SUFFIX), Target::LEVEL, move || {
                    graph.close::<K>(with_agent(Surveyor::new()))
                });
            let name = format!("rules/one_more_fact{}", K::SUFFIX);
            let one_more = Row::new(name, Target::Ratio(100.0), move || {
                graph.extend::<K>(with_agent(Lookout::new()))
            });
            [
                scratch.beside("ascent", move || graph.close::<K>(running_again())),
                one_more
                    .beside("ascent", move || graph.extend::<K>(running_again()))
                    .beside("ascent (afresh)", move || graph.extend::<K>(starting_afresh())),
            ]
        }
    };
}

rows_for_each_key!(transitive_closure);

fn with_agent<A, K>(agent: A) -> impl FnMut(Connect<K>) -> u64
where
    A: Agent + Accepts<Connect<K>> + Accepts<Count, Reply = u64>,
    K: Send + 'static,
{
    let mut agent = Solo::new(agent);
    move |edges| {
        agent.send(edges);
        agent.ask(Count)
    }
}

ascent! {
    struct Reachability<K: Key>;

    relation edge(K, K);
    relation reach(K, K);

    reach(a, b) <-- edge(a, b);
    reach(a, c) <-- edge(a, b), reach(b, c);
}

/// Keeps the derived facts from one run to the next.
fn running_again<K: Key>() -> impl FnMut(Connect<K>) -> u64 {
    let mut program = Reachability::default();
    move |edges| connect(&mut program, edges)
}

/// Keeps only the edges, since every run indexes again all the facts that it starts with.
fn starting_afresh<K: Key>() -> impl FnMut(Connect<K>) -> u64 {
    let mut program = Reachability::default();
    move |edges| {
        let known = std::mem::take(&mut program.edge);
        program = Reachability::default();
        program.edge = known;
        connect(&mut program, edges)
    }
}

fn connect<K: Key>(program: &mut Reachability<K>, Connect(edges): Connect<K>) -> u64 {
    program.edge.extend(edges);
    program.run();
    program.reach.len() as u64
}

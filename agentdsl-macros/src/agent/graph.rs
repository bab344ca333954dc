//! Who depends on whom, for goals and for rules.

pub(super) struct Graph {
    /// `reach[a][b]`: there is a path of at least one edge from `a` to `b`.
    reach: Vec<Vec<bool>>,
}

impl Graph {
    pub(super) fn new(edges: &[Vec<usize>]) -> Self {
        let from = |start: usize| {
            let (mut reached, mut open) = (vec![false; edges.len()], edges[start].clone());
            while let Some(node) = open.pop() {
                if !std::mem::replace(&mut reached[node], true) {
                    open.extend(&edges[node]);
                }
            }
            reached
        };
        Self { reach: (0..edges.len()).map(from).collect() }
    }

    pub(super) fn reaches(&self, from: usize, to: usize) -> bool {
        self.reach[from][to]
    }

    /// Whether the two are on one cycle.
    pub(super) fn is_cycle(&self, a: usize, b: usize) -> bool {
        self.reaches(a, b) && self.reaches(b, a)
    }

    /// The nodes, grouped by cycle, with each group after those that it depends on.
    pub(super) fn strata(&self) -> Vec<Vec<usize>> {
        let nodes = 0..self.reach.len();
        let group =
            |a| nodes.clone().filter(|b| a == *b || self.is_cycle(a, *b)).collect::<Vec<_>>();
        let mut strata: Vec<_> =
            nodes.clone().map(group).enumerate().filter(|(a, it)| it[0] == *a).collect();
        strata
            .sort_by_key(|(a, _)| nodes.clone().filter(|b| a == b || self.reaches(*a, *b)).count());
        strata.into_iter().map(|(_, stratum)| stratum).collect()
    }
}

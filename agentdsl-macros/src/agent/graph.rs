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

    /// The nodes, grouped by cycle. They keep their order, except that each group comes after those
    /// that it depends on.
    pub(super) fn strata(&self) -> Vec<Vec<usize>> {
        let (mut left, mut strata): (Vec<_>, _) = ((0..self.reach.len()).collect(), Vec::new());
        let is_below = |a, b| self.reaches(b, a) && !self.reaches(a, b);
        while let Some(&next) = left.iter().find(|a| !left.iter().any(|b| is_below(*b, **a))) {
            strata.push(left.extract_if(.., |b| *b == next || self.is_cycle(next, *b)).collect());
        }
        strata
    }
}

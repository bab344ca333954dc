//! Finds facts that cannot all be true, without relating every pair of regions.
//!
//! Only containment carries a fact beyond its own two regions. So it is enough to know all that
//! contains each region, and to look among those for two that should be further apart.

use std::fmt::Write;
use std::iter::successors;

use foldhash::HashMap;

use super::Relation::{Dc, Ec, Eq, Ntpp, Ntppi, Po, Tpp, Tppi};
use super::{Contents, MapError, Row};

const MOST_CONTAINERS: usize = 100;

/// How far in a region is known to be. A chain is as deep as its deepest link.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    Equal,
    Part,
    Interior,
}

/// A region that contains or equals some other.
#[derive(Clone, Copy)]
struct Whole {
    region: usize,
    depth: Depth,
    /// The row that leads to it, and the place in `Survey::wholes` that it leads from.
    reason: Option<(usize, usize)>,
}

struct Survey<'a> {
    map: &'a Contents,
    wholes: Vec<Whole>,
    /// Where each region's own are in `wholes`, and then the end.
    starts: Vec<usize>,
    /// For each pair that shares no interior, the row that keeps it furthest apart.
    separations: HashMap<[usize; 2], usize>,
}

pub(super) fn check(map: &Contents) -> Result<(), MapError> {
    let survey = Survey::of(map)?;
    let clash = (0..map.rows.len()).find_map(|row| survey.against_row(row));
    let Some(mut rows) = clash.or_else(|| (0..map.names.len()).find_map(|it| survey.around(it)))
    else {
        return Ok(());
    };
    rows.sort_unstable();
    rows.dedup();
    let mut problem = String::from(match rows.len() {
        1 => "this fact cannot be true, since a region is only ever `eq` to itself:",
        _ => "these facts cannot all be true, so change or remove one:",
    });
    let rows = rows.into_iter().map(|row| &map.rows[row]);
    for row in rows.clone() {
        _ = write!(problem, "\n  line {}: {}", row.line, map.fact(row));
    }
    Err(MapError::blaming(rows.map(|row| row.line).collect(), problem))
}

/// The row as a part, its whole and how deep it is, if it is about containment.
fn nesting(&Row { relation, a, b, .. }: &Row) -> Option<(usize, usize, Depth)> {
    match relation {
        Eq => Some((a, b, Depth::Equal)),
        Tpp => Some((a, b, Depth::Part)),
        Tppi => Some((b, a, Depth::Part)),
        Ntpp => Some((a, b, Depth::Interior)),
        Ntppi => Some((b, a, Depth::Interior)),
        Dc | Ec | Po => None,
    }
}

fn pair(a: usize, b: usize) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

impl<'a> Survey<'a> {
    fn of(map: &'a Contents) -> Result<Self, MapError> {
        let mut upwards = vec![Vec::new(); map.names.len()];
        let mut separations = HashMap::default();
        for (number, row) in map.rows.iter().enumerate() {
            if let Some((part, whole, depth)) = nesting(row) {
                upwards[part].push((whole, depth, number));
                if depth == Depth::Equal {
                    upwards[whole].push((part, depth, number));
                }
            } else if row.relation == Dc {
                separations.insert(pair(row.a, row.b), number);
            } else if row.relation == Ec {
                separations.entry(pair(row.a, row.b)).or_insert(number);
            }
        }
        for links in &mut upwards {
            links.sort_unstable();
            links.dedup_by_key(|&mut (whole, depth, _)| (whole, depth));
        }

        let mut survey = Self { map, wholes: Vec::new(), starts: vec![0], separations };
        for region in 0..map.names.len() {
            survey.climb(region, &upwards)?;
        }
        Ok(survey)
    }

    /// Notes all that contains or equals a region, each again whenever it is found to be deeper.
    fn climb(
        &mut self,
        region: usize,
        upwards: &[Vec<(usize, Depth, usize)>],
    ) -> Result<(), MapError> {
        let start = self.wholes.len();
        self.wholes.push(Whole { region, depth: Depth::Equal, reason: None });
        let (mut next, mut containers) = (start, 0);
        while let Some(&lower) = self.wholes.get(next) {
            for &(whole, depth, row) in &upwards[lower.region] {
                let depth = depth.max(lower.depth);
                let known = self.wholes[start..].iter().rfind(|it| it.region == whole);
                containers += usize::from(known.is_none());
                if containers > MOST_CONTAINERS {
                    let problem = format!(
                        "`{}` is inside or equal to more than {MOST_CONTAINERS} regions, which is \
                         the limit",
                        self.map.names[region]
                    );
                    return Err(MapError::on_line(self.map.first_line_with(region), problem));
                }
                if known.is_none_or(|known| known.depth < depth) {
                    self.wholes.push(Whole { region: whole, depth, reason: Some((row, next)) });
                }
            }
            next += 1;
        }
        self.starts.push(self.wholes.len());
        Ok(())
    }

    fn wholes_of(&self, region: usize) -> &[Whole] {
        &self.wholes[self.starts[region]..self.starts[region + 1]]
    }

    fn reasons(&self, whole: &Whole) -> impl Iterator<Item = usize> {
        successors(whole.reason, |&(_, lower)| self.wholes[lower].reason).map(|(row, _)| row)
    }

    /// The rows that put `part` at least this deep in `whole`.
    fn puts_in(&self, part: usize, whole: usize, depth: Depth) -> Option<Vec<usize>> {
        let found = self.wholes_of(part).iter().find(|it| it.region == whole && it.depth >= depth);
        Some(self.reasons(found?).collect())
    }

    /// The rows that keep something around `a` from something around `b`. `may_touch` says whether
    /// two such could still be `ec`.
    fn keeps_apart(
        &self,
        a: usize,
        b: usize,
        may_touch: impl Fn(&Whole, &Whole) -> bool,
    ) -> Option<Vec<usize>> {
        self.wholes_of(a).iter().find_map(|first| {
            self.wholes_of(b).iter().find_map(|second| {
                let row = *self.separations.get(&pair(first.region, second.region))?;
                let clashes = self.map.rows[row].relation == Dc || !may_touch(first, second);
                clashes
                    .then(|| self.reasons(first).chain(self.reasons(second)).chain([row]).collect())
            })
        })
    }

    fn against_row(&self, number: usize) -> Option<Vec<usize>> {
        let row @ &Row { relation, a, b, .. } = &self.map.rows[number];
        let mut rows = match nesting(row) {
            // If it closes a circle, then that has a row of another kind, which finds it.
            Some((_, _, Depth::Equal)) => None,
            Some((part, whole, depth)) => self.puts_in(whole, part, Depth::Equal).or_else(|| {
                self.puts_in(part, whole, Depth::Interior).filter(|_| depth == Depth::Part)
            }),
            None => (self.puts_in(a, b, Depth::Equal))
                .or_else(|| self.puts_in(b, a, Depth::Equal))
                .or_else(|| match relation {
                    Po => self.keeps_apart(a, b, |_, _| false),
                    Ec => self.keeps_apart(a, b, |a, b| a.depth.max(b.depth) < Depth::Interior),
                    _ => None,
                }),
        }?;
        rows.push(number);
        Some(rows)
    }

    /// Any two that contain one region overlap there.
    fn around(&self, region: usize) -> Option<Vec<usize>> {
        self.keeps_apart(region, region, |_, _| false)
    }
}

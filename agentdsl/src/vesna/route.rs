//! Shortest routes, over whatever an agent believes of its map.
//!
//! A route leaves what the body is in, crosses passages, and enters what the target is in.
//! Something that only groups rooms, as a building does, is no short cut between them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::successors;
use std::ops::Add;

use foldhash::{HashMap, HashMapExt};

use super::RouteError;

/// How the places that are wanted stand to a given one.
#[derive(Clone, Copy, Debug)]
pub enum Link {
    /// They touch or overlap it.
    Passage,
    /// They are other names for it.
    Alias,
    /// They are apart from it.
    Apart,
    /// It is directly in them.
    Container,
    /// They are directly in it.
    Part,
    /// The place itself, if it is blocked.
    Barrier,
}

/// An agent's map, by way of a query on its beliefs.
pub struct Atlas<'a>(&'a dyn Fn(Link, &str) -> Vec<String>);

impl std::fmt::Debug for Atlas<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Atlas").finish_non_exhaustive()
    }
}

/// Compared field by field, so that any number of walks is better than one wall.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    /// Times that a place with passages of its own is entered or left some other way.
    walls: u32,
    blocked: u32,
    walks: u32,
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            walls: self.walls + other.walls,
            blocked: self.blocked + other.blocked,
            walks: self.walks + other.walks,
        }
    }
}

impl<'a> Atlas<'a> {
    /// `linked` gives the places that have some link to a place.
    pub fn new(linked: &'a dyn Fn(Link, &str) -> Vec<String>) -> Self {
        Self(linked)
    }

    /// Fails unless some fact mentions the place.
    pub fn check(&self, place: &str) -> Result<(), RouteError> {
        let links = [Link::Passage, Link::Container, Link::Alias, Link::Apart, Link::Part];
        let is_known = links.into_iter().any(|link| self.has(link, place));
        if is_known { Ok(()) } else { Err(RouteError::Unknown(place.into())) }
    }

    /// The places to walk to. `origin` is where the body began, so one can stand there.
    pub fn route(&self, origin: &str, from: &str, to: &str) -> Result<Vec<String>, RouteError> {
        self.check(to)?;
        self.check(from).map_err(|_| RouteError::Lost(from.into()))?;
        let is_ground = |place: &str| {
            self.around(place).keys().any(|whole| whole == origin || self.has(Link::Passage, whole))
        };
        let route = if from == to {
            Some(Vec::new())
        } else if !is_ground(to) {
            // There is nothing to walk to, so it is enough to be at any of its parts.
            let is_part = |place: &str| self.around(place).contains_key(to);
            self.search(from, is_ground, &HashMap::new(), is_part)
        } else if self.around(from).contains_key(to) {
            Some(vec![to.to_owned()])
        } else {
            self.search(from, is_ground, &self.around(to), |place| place == to)
        };

        let ends = || (from.to_owned(), to.to_owned());
        let Some(route) = route else {
            let (from, to) = ends();
            return Err(RouteError::Unreachable { from, to });
        };
        match route.iter().find(|place| self.has(Link::Barrier, place)) {
            Some(by) => {
                let (from, to) = ends();
                Err(RouteError::Blocked { from, to, by: by.clone() })
            }
            None => Ok(route),
        }
    }

    fn has(&self, link: Link, place: &str) -> bool {
        !self.0(link, place).is_empty()
    }

    /// The place and all that contain it. With each come its parts and aliases among them.
    fn around(&self, place: &str) -> HashMap<String, Vec<String>> {
        let mut around = HashMap::new();
        around.insert(place.to_owned(), Vec::new());
        let mut pending = vec![place.to_owned()];
        while let Some(part) = pending.pop() {
            for whole in
                self.0(Link::Container, &part).into_iter().chain(self.0(Link::Alias, &part))
            {
                if !around.contains_key(&whole) {
                    pending.push(whole.clone());
                }
                around.entry(whole).or_default().push(part.clone());
            }
        }
        around
    }

    /// Dijkstra's search. `ways_in` gives the parts of each place that lead to the target.
    fn search(
        &self,
        from: &str,
        is_ground: impl Fn(&str) -> bool,
        ways_in: &HashMap<String, Vec<String>>,
        is_goal: impl Fn(&str) -> bool,
    ) -> Option<Vec<String>> {
        let wall =
            |part: &str| Cost { walls: self.has(Link::Passage, part).into(), ..Cost::default() };
        let walk = |place: &str| Cost {
            walls: 0,
            blocked: self.has(Link::Barrier, place).into(),
            walks: 1,
        };

        let mut frontier = Frontier::default();
        frontier.offer(from.to_owned(), Cost::default(), None);
        while let Some((at, cost)) = frontier.next() {
            let place = frontier.visits[at].place.clone();
            if is_goal(&place) {
                return Some(frontier.route_to(at));
            }
            // Before its first walk the body is in all that contains it, with no need to go there.
            if cost.walks == 0 {
                let around = self.0(Link::Container, &place).into_iter();
                for whole in around.filter(|whole| is_ground(whole)) {
                    frontier.offer(whole, cost + wall(&place), None);
                }
                for alias in self.0(Link::Alias, &place) {
                    frontier.offer(alias, cost, None);
                }
            }
            for next in self.0(Link::Passage, &place).into_iter().chain(self.0(Link::Alias, &place))
            {
                if frontier.is_beaten_by(&next, cost + Cost { walks: 1, ..Cost::default() }) {
                    let cost = cost + walk(&next);
                    frontier.offer(next, cost, Some(at));
                }
            }
            for part in ways_in.get(&place).into_iter().flatten() {
                frontier.offer(part.clone(), cost + wall(part) + walk(part), Some(at));
            }
        }
        None
    }
}

#[derive(Default)]
struct Frontier {
    visits: Vec<Visit>,
    best: HashMap<String, Cost>,
    /// Among equals the earliest comes first, so the order of the facts decides the route.
    queue: BinaryHeap<Reverse<(Cost, usize)>>,
}

struct Visit {
    place: String,
    /// The visit that the body walks here from. With none, it is here already.
    previous: Option<usize>,
}

impl Frontier {
    fn is_beaten_by(&self, place: &str, cost: Cost) -> bool {
        self.best.get(place).is_none_or(|best| cost < *best)
    }

    fn offer(&mut self, place: String, cost: Cost, previous: Option<usize>) {
        if self.is_beaten_by(&place, cost) {
            self.best.insert(place.clone(), cost);
            self.queue.push(Reverse((cost, self.visits.len())));
            self.visits.push(Visit { place, previous });
        }
    }

    fn next(&mut self) -> Option<(usize, Cost)> {
        loop {
            let Reverse((cost, at)) = self.queue.pop()?;
            if self.best[&self.visits[at].place] == cost {
                return Some((at, cost));
            }
        }
    }

    fn route_to(&self, end: usize) -> Vec<String> {
        let back = successors(Some(&self.visits[end]), |it| Some(&self.visits[it.previous?]));
        let walked_to = back.filter(|visit| visit.previous.is_some());
        let mut route: Vec<_> = walked_to.map(|visit| visit.place.clone()).collect();
        route.reverse();
        route
    }
}

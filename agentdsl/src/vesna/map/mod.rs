//! Regions and the facts that relate them, checked to agree.

mod consistency;
mod error;
mod relation;
mod table;

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use foldhash::HashMap;

pub use self::error::MapError;
pub use self::relation::Relation;
use super::RouteError;

/// Facts about regions, which do not contradict each other. It is cheap to clone.
///
/// [`load`](Map::load) or `parse` one from a table with the columns `relation`, `a` and `b`.
#[derive(Clone)]
pub struct Map(Arc<Contents>);

#[derive(Default)]
struct Contents {
    names: Vec<Arc<str>>,
    numbers: HashMap<Arc<str>, usize>,
    rows: Vec<Row>,
}

/// A fact about two regions, by their numbers.
#[derive(Clone, Copy)]
struct Row {
    relation: Relation,
    a: usize,
    b: usize,
    line: usize,
}

/// One row of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fact<'a> {
    /// How `a` stands to `b`.
    pub relation: Relation,
    /// The first region.
    pub a: &'a str,
    /// The second.
    pub b: &'a str,
}

/// A map, and the place on it where a body begins. [`Map::start_at`] gives one.
#[derive(Clone, Debug)]
pub struct Start {
    map: Map,
    place: String,
}

impl Map {
    /// Reads a table in UTF-8 or UTF-16, with tabs, commas, semicolons or spaces between its cells.
    ///
    /// # Errors
    /// If the file cannot be read, is not such a table, or contradicts itself.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, MapError> {
        let file = file.as_ref();
        table::text_of(file).and_then(|text| text.parse()).map_err(|error| error.in_file(file))
    }

    /// A map of these facts: each is a relation, its `a` and its `b`.
    ///
    /// # Errors
    /// If they contradict each other.
    pub fn from_facts<Name: AsRef<str>>(
        facts: impl IntoIterator<Item = (Relation, Name, Name)>,
    ) -> Result<Self, MapError> {
        let mut contents = Contents::default();
        for (line, (relation, a, b)) in (1..).zip(facts) {
            contents.add(line, Fact { relation, a: a.as_ref(), b: b.as_ref() });
        }
        contents.into_map()
    }

    /// The facts, in the order given.
    pub fn facts(&self) -> impl ExactSizeIterator<Item = Fact<'_>> {
        self.0.rows.iter().map(|row| self.0.fact(row))
    }

    /// The names of the regions, in the order first mentioned.
    pub fn regions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.names.iter().map(|name| &**name)
    }

    /// Whether a fact mentions this region.
    #[must_use]
    pub fn contains(&self, region: &str) -> bool {
        self.0.numbers.contains_key(region)
    }

    /// The start for a body that is at this place, and for its mind.
    ///
    /// # Errors
    /// If the place is not on the map.
    pub fn start_at(&self, place: impl Into<String>) -> Result<Start, RouteError> {
        match place.into() {
            place if self.contains(&place) => Ok(Start { map: self.clone(), place }),
            place => Err(RouteError::Unknown(place)),
        }
    }
}

impl FromStr for Map {
    type Err = MapError;

    fn from_str(text: &str) -> Result<Self, MapError> {
        let mut contents = Contents::default();
        table::read(text, |line, fact| contents.add(line, fact))?;
        contents.refuse_names_that_differ_in_case()?;
        contents.into_map()
    }
}

impl Contents {
    fn add(&mut self, line: usize, Fact { relation, a, b }: Fact<'_>) {
        let (a, b) = (self.number(a), self.number(b));
        self.rows.push(Row { relation, a, b, line });
    }

    fn number(&mut self, name: &str) -> usize {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            let (name, number) = (Arc::<str>::from(name), self.names.len());
            self.names.push(name.clone());
            self.numbers.insert(name, number);
            number
        })
    }

    fn fact(&self, row: &Row) -> Fact<'_> {
        Fact { relation: row.relation, a: &self.names[row.a], b: &self.names[row.b] }
    }

    fn first_line_with(&self, region: usize) -> usize {
        self.rows.iter().find(|row| row.a == region || row.b == region).map_or(0, |row| row.line)
    }

    /// A spreadsheet capitalises what is typed, which would split one room in two.
    fn refuse_names_that_differ_in_case(&self) -> Result<(), MapError> {
        let mut seen = HashMap::default();
        for (number, name) in self.names.iter().enumerate() {
            if let Some(other) = seen.insert(name.to_lowercase(), number) {
                let (first, line) = (self.first_line_with(other), self.first_line_with(number));
                let problem = format!(
                    "`{name}` differs only in case from `{}` on line {first}: spell them alike, or \
                     rename one",
                    self.names[other]
                );
                return Err(MapError::on_line(line, problem));
            }
        }
        Ok(())
    }

    fn into_map(self) -> Result<Map, MapError> {
        consistency::check(&self)?;
        Ok(Map(Arc::new(self)))
    }
}

impl Start {
    /// The map.
    #[must_use]
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// The place.
    #[must_use]
    pub fn place(&self) -> &str {
        &self.place
    }
}

impl fmt::Display for Fact<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({}, {})", self.relation, self.a, self.b)
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Map({} facts about {} regions)", self.0.rows.len(), self.0.names.len())
    }
}

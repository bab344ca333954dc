//! Reads facts from a table, as it is typed or as a spreadsheet saves it.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord};

use super::{Fact, MapError, Relation};

const LARGEST_MIB: usize = 64;
const DELIMITERS: [u8; 5] = *b"\t,;| ";
const HEADER: [&str; 3] = ["relation", "a", "b"];
/// How many rows may stand above the header, as a title does.
const MOST_TITLE_ROWS: usize = 20;
const LONGEST_QUOTATION: usize = 60;

pub(super) fn text_of(file: &Path) -> Result<String, MapError> {
    let mut bytes = Vec::new();
    let limit = LARGEST_MIB << 20;
    let read = |file: File| file.take(limit as u64 + 1).read_to_end(&mut bytes);
    if File::open(file).and_then(read).map_err(MapError::new)? > limit {
        return Err(MapError::new(format_args!("a map may be at most {LARGEST_MIB} MiB")));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    match text.lines().position(|line| line.contains(['\0', char::REPLACEMENT_CHARACTER])) {
        Some(at) => Err(MapError::on_line(at + 1, "this is not UTF-8: save it as \"CSV UTF-8\"")),
        None => Ok(text.into_owned()),
    }
}

/// Gives each fact to `add`, with its line.
pub(super) fn read(text: &str, mut add: impl FnMut(usize, Fact<'_>)) -> Result<(), MapError> {
    // From here on a line is all that ends in `\n`, which is what the CSV reader counts.
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let layout = Layout::of(&text)?;
    let mut rows = Rows::new(&text, layout.delimiter);
    let mut is_empty = true;
    while let Some((line, cells)) = rows.next() {
        let fact = layout.fact(line, &cells).map_err(|problem| MapError::on_line(line, problem))?;
        if let Some(fact) = fact {
            add(line, fact);
            is_empty = false;
        }
    }
    if is_empty { Err(no_facts()) } else { Ok(()) }
}

fn no_facts() -> MapError {
    MapError::new("the map has no facts: write one a row, such as `ec,hall,kitchen`")
}

struct Layout {
    delimiter: u8,
    /// Where `relation`, `a` and `b` are.
    columns: [usize; 3],
    /// How many columns there are. The others may hold anything.
    width: usize,
    /// Zero if there is no header.
    header_line: usize,
}

impl Layout {
    fn of(text: &str) -> Result<Self, MapError> {
        let with_header = |delimiter| {
            let mut rows = Rows::new(text, delimiter);
            (0..=MOST_TITLE_ROWS).find_map(|_| {
                let (header_line, cells) = rows.next()?;
                Some(Self {
                    delimiter,
                    columns: columns_in(&cells)?,
                    width: cells.len(),
                    header_line,
                })
            })
        };
        let without_header = |delimiter| {
            let layout = Self { delimiter, columns: [0, 1, 2], width: 3, header_line: 0 };
            layout.relation_in(&Rows::new(text, delimiter).next()?.1).and(Some(layout))
        };
        let found = DELIMITERS.into_iter().find_map(with_header);
        found.or_else(|| DELIMITERS.into_iter().find_map(without_header)).ok_or_else(|| {
            let mut rows = Rows::new(text, b'\t');
            rows.next().map_or_else(no_facts, |(line, cells)| {
                let found = quoted(&cells.join(" "));
                let problem = format!("expected the columns `relation`, `a` and `b`, not {found}");
                MapError::on_line(line, problem)
            })
        })
    }

    fn relation_in(&self, cells: &[&str]) -> Option<Relation> {
        Relation::named(cells.get(self.columns[0])?)
    }

    /// `None` for a title, a header or a comment.
    fn fact<'a>(&self, line: usize, cells: &[&'a str]) -> Result<Option<Fact<'a>>, String> {
        let [name, a, b] = self.columns.map(|at| cells.get(at).copied().unwrap_or_default());
        // A note may have several lines, but a quotation that has swallowed a fact is a mistake.
        let is_fact = |line: &str| {
            let cells: Vec<_> = line.split(char::from(self.delimiter)).map(clean).collect();
            self.relation_in(&cells).is_some()
        };
        if (line > self.header_line && [name, a, b].iter().any(|cell| cell.contains('\n')))
            || cells.iter().any(|cell| cell.lines().skip(1).any(is_fact))
        {
            return Err("a quotation mark opens here, and is not closed on this line".into());
        }
        let relation = self.relation_in(cells);
        let is_commented =
            cells.iter().find(|cell| !cell.is_empty()).is_some_and(|it| is_comment(it));
        if is_commented && relation.is_some() {
            return Err("this has a fact, but starts with `#`: remove the `#`, or the row".into());
        }
        let is_title = line < self.header_line && relation.is_none();
        if is_commented || is_title || columns_in(cells) == Some(self.columns) {
            return Ok(None);
        }
        if name.is_empty() || a.is_empty() || b.is_empty() {
            return Err(format!(
                "expected a relation and two regions, with {:?} between them, not {}",
                char::from(self.delimiter),
                quoted(&cells.join(&char::from(self.delimiter).to_string())),
            ));
        }
        let Some(relation) = relation else {
            let all = Relation::ALL.map(|relation| relation.to_string()).join(", ");
            return Err(format!("{} is not a relation: write one of {all}", quoted(name)));
        };
        let extra = cells.iter().skip(self.width).find(|cell| !cell.is_empty());
        match extra.filter(|cell| !is_comment(cell)) {
            Some(extra) => Err(format!(
                "{} is in no column: if it is part of a name, put that in quotation marks",
                quoted(extra)
            )),
            None => Ok(Some(Fact { relation, a, b })),
        }
    }
}

fn columns_in(cells: &[&str]) -> Option<[usize; 3]> {
    let find = |name| cells.iter().position(|cell| cell.eq_ignore_ascii_case(name));
    Some([find(HEADER[0])?, find(HEADER[1])?, find(HEADER[2])?])
}

fn is_comment(cell: &str) -> bool {
    cell.starts_with('#')
}

fn quoted(text: &str) -> String {
    let start: String = text.chars().take(LONGEST_QUOTATION).collect();
    format!("`{}{}`", start.escape_debug(), if start == text { "" } else { "…" })
}

/// The rows that hold something, with their cells trimmed.
struct Rows<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    record: StringRecord,
    /// Spaces line columns up, so several count as one.
    is_aligned: bool,
}

impl<'a> Rows<'a> {
    fn new(text: &'a str, delimiter: u8) -> Self {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(delimiter).has_headers(false).flexible(true);
        let reader = builder.from_reader(text.as_bytes());
        Self { text, reader, record: StringRecord::new(), is_aligned: delimiter == b' ' }
    }

    fn next(&mut self) -> Option<(usize, Vec<&str>)> {
        // It cannot fail: the text is in memory and is UTF-8, and rows may have any length.
        while self.reader.read_record(&mut self.record).ok()? {
            let mut filled = self.record.iter().map(clean).filter(|cell| !cell.is_empty());
            let Some(first) = filled.next() else { continue };
            // With `#` in a column of its own, or a quotation left open, it may be more than that.
            let may_matter = |cell: &str| {
                let is_keyword =
                    cell.eq_ignore_ascii_case(HEADER[0]) || Relation::named(cell).is_some();
                cell.contains('\n') || (is_keyword && !self.is_aligned)
            };
            if is_comment(first) && !filled.any(may_matter) {
                continue;
            }
            // A record's position is that of the blank lines before it.
            let position = self.record.position()?;
            let rest = &self.text.as_bytes()[position.byte() as usize..];
            let blank_lines = rest.iter().take_while(|byte| **byte == b'\n').count();
            let cells = self.record.iter().map(clean);
            let cells = cells.filter(|cell| !(self.is_aligned && cell.is_empty()));
            return Some((position.line() as usize + blank_lines, cells.collect()));
        }
        None
    }
}

/// The reader takes quotation marks for part of the text if a space comes before them.
fn clean(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|it| it.strip_suffix('"')).map_or(cell, str::trim)
}

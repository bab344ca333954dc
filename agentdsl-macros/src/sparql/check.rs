//! Checks a SPARQL text with the parser that will run it, and marks the places of its values.

use spargebra::{Query, SparqlParser};

use super::lex::{self, Kind, Word};
use crate::diagnostics::with_help;

/// Value `n` becomes the name `rust-value:n`, which the runtime knows.
const MARKER: &str = "rust-value";

/// As long as any keyword, so that trying one never meets the end of the text.
const PADDING: &str = "                ";

pub(super) enum Form {
    Ask,
    /// With the variables that it selects.
    Select(Vec<String>),
    /// `CONSTRUCT` or `DESCRIBE`.
    Graph,
    Update,
}

pub(super) struct Checked<'a> {
    pub form: Form,
    /// With markers in place of values.
    pub text: String,
    /// The `$names`, each once, in the order of their markers.
    pub values: Vec<&'a str>,
    /// Those that it uses and does not declare.
    pub prefixes: Vec<&'a str>,
}

/// The error is a whole message.
pub(super) fn check(text: &str) -> Result<Checked<'_>, String> {
    let words = lex::words(text);
    refuse_words(&words)?;
    let template = Template::new(text, &words);
    let mut markers: Vec<_> = template.holes.iter().map(|it| template.marker(it, "")).collect();
    let form = template.parse(&markers).map_err(|error| template.explain(&error, &markers))?;

    // Only the parser knows what sort of place each value stands in, so try what else fits there.
    for (at, hole) in template.holes.iter().enumerate() {
        let fits = |filling: &str| {
            let mut markers = markers.clone();
            filling.clone_into(&mut markers[at]);
            template.parse(&markers).is_ok()
        };
        if fits(" UNDEF ") || text[..hole.place.start].trim_end().ends_with("^^") {
            let name = hole.name;
            return Err(with_help(
                format!("`${name}` cannot stand in `VALUES`, or be a datatype"),
                format!("use `BIND(${name} AS ?x)`, `FILTER(?x IN (${name}, ..))` or `STRDT`"),
            ));
        }
        // In an expression, the optimiser would take an IRI's type for granted, but not a call's.
        let call = template.marker(hole, "(0, 0)");
        if fits(&call) {
            markers[at] = call;
        }
    }
    let text = template.fill(&markers);
    Ok(Checked { form, text, values: template.values, prefixes: template.prefixes })
}

fn refuse_words(words: &[Word<'_>]) -> Result<(), String> {
    if let Some(word) =
        ["SERVICE", "LOAD"].into_iter().find(|it| words.iter().any(|word| word.is(it)))
    {
        return Err(with_help(
            format!("`{word}` is not supported, because a query never reaches the network"),
            "fetch the graph with `agentdsl::http::Call`, and query that",
        ));
    }
    let named = |kind| words.iter().filter(move |word| word.kind == kind).map(|word| word.name);
    if let Some(name) = named(Kind::Value).find(|name| named(Kind::Variable).any(|it| it == *name))
    {
        return Err(with_help(
            format!("`${name}` is a Rust value, and `?{name}` is another thing: a SPARQL variable"),
            "rename one of them, or use one sign for both",
        ));
    }
    match named(Kind::Keyword).next() {
        Some(_) => Ok(()),
        None => Err(with_help("this is no query", "start it with `ASK`, `SELECT` or the like")),
    }
}

/// A text with a hole for each use of a value.
struct Template<'a, 'w> {
    text: &'a str,
    holes: Vec<&'w Word<'a>>,
    values: Vec<&'a str>,
    prefixes: Vec<&'a str>,
    is_query: bool,
}

impl<'a, 'w> Template<'a, 'w> {
    fn new(text: &'a str, words: &'w [Word<'a>]) -> Self {
        let distinct = |kind| {
            let mut names = Vec::new();
            for word in words.iter().filter(|word| word.kind == kind) {
                names.extend((!names.contains(&word.name)).then_some(word.name));
            }
            names
        };
        let mut prefixes = distinct(Kind::Prefix);
        prefixes
            .retain(|name| !words.windows(2).any(|it| it[0].is("PREFIX") && it[1].name == *name));
        let is_form =
            |word: &&Word<'_>| word.kind == Kind::Keyword && !word.is("PREFIX") && !word.is("BASE");
        let is_query = words.iter().find(is_form).is_some_and(|word| {
            ["ASK", "SELECT", "CONSTRUCT", "DESCRIBE"].iter().any(|form| word.is(form))
        });
        let holes = words.iter().filter(|word| word.kind == Kind::Value).collect();
        Self { text, holes, values: distinct(Kind::Value), prefixes, is_query }
    }

    fn marker(&self, hole: &Word<'_>, arguments: &str) -> String {
        let number = self.values.iter().take_while(|name| **name != hole.name).count();
        format!(" {MARKER}:{number}{arguments} ")
    }

    fn fill(&self, fillings: &[String]) -> String {
        let mut text = self.text.to_owned();
        for (hole, filling) in self.holes.iter().zip(fillings).rev() {
            text.replace_range(hole.place.clone(), filling);
        }
        text
    }

    /// What a prefix stands for makes no difference to the syntax.
    fn parse(&self, fillings: &[String]) -> Result<Form, String> {
        let mut prefixes = self.prefixes.iter().chain([&MARKER]);
        let parser = prefixes
            .try_fold(SparqlParser::new(), |it, name| it.with_prefix(*name, "http://prefix/"))
            .map_err(|error| error.to_string())?;
        let text = self.fill(fillings) + PADDING;
        let form = match self.is_query {
            true => parser.parse_query(&text).map(form_of),
            false => parser.parse_update(&text).map(|_| Form::Update),
        };
        form.map_err(|error| error.to_string())
    }

    /// The parser says `error at line:column: expected ..`, of the filled text.
    fn explain(&self, error: &str, fillings: &[String]) -> String {
        /// A longer list of what could have come next is of no help.
        const LONGEST_REASON: usize = 160;

        let filled = self.fill(fillings) + PADDING;
        let located = error.strip_prefix("error at ").and_then(|rest| {
            let (place, reason) = rest.split_once(": ")?;
            let (line, column) = place.split_once(':')?;
            Some((line.parse::<usize>().ok()?, column.parse::<usize>().ok()?, reason))
        });
        let Some((line, column, reason)) = located else {
            return format!("this is not valid SPARQL: {error}");
        };
        // It tries a keyword by reading that many characters, and blames the place after them.
        let is_keyword =
            |word: &&str| word.starts_with(char::is_alphabetic) && word.to_uppercase() == *word;
        let overshoot =
            reason.split([' ', ',']).filter(is_keyword).map(str::len).max().unwrap_or(0);
        let lines = filled.split_inclusive('\n').take(line - 1);
        let place = lines.flat_map(str::chars).count() + column - 1;
        let offset = filled.chars().take(place.saturating_sub(overshoot)).map(char::len_utf8).sum();
        let (offset, value) = self.unfilled(offset, fillings);
        let offset = offset.min(self.text.trim_end().len());

        let (before, after) = self.text.split_at(offset);
        let line = before.split('\n').count();
        let before = before.rsplit('\n').next().unwrap_or_default().trim_start();
        let (after, indent) = (after.lines().next().unwrap_or_default(), before.chars().count());
        let problem = format!(
            "this is not valid SPARQL, at line {line} of the query:\n  {before}{after}\n  {:indent$}^",
            ""
        );
        match value {
            Some(name) => with_help(
                problem,
                format!(
                    "`${name}` is a Rust value, so it stands only where a term can; a variable is `?{name}`"
                ),
            ),
            None if overshoot == 0 && reason.len() <= LONGEST_REASON => {
                with_help(problem, reason.replace(", [_]", ""))
            }
            // The parser applies these rules when it has read the whole.
            None if after.trim_matches([' ', '}']).is_empty() => with_help(
                problem,
                "if nothing is missing, see that `DATA` has no `?variable`, and that a query which \
                 aggregates selects only what it groups by",
            ),
            None => with_help(problem, "the mistake is there, or just after"),
        }
    }

    /// Where an offset in the filled text is in the user's, and the value that it is in, if any.
    fn unfilled(&self, mut offset: usize, fillings: &[String]) -> (usize, Option<&str>) {
        for (hole, filling) in self.holes.iter().zip(fillings) {
            if offset < hole.place.start {
                break;
            }
            if offset < hole.place.start + filling.len() {
                return (hole.place.start, Some(hole.name));
            }
            offset = offset - filling.len() + hole.place.len();
        }
        (offset, None)
    }
}

fn form_of(query: Query) -> Form {
    match query {
        Query::Ask { .. } => Form::Ask,
        Query::Construct { .. } | Query::Describe { .. } => Form::Graph,
        Query::Select { pattern, .. } => {
            let mut selected = Vec::new();
            pattern.on_in_scope_variable(|variable| selected.push(variable.as_str().to_owned()));
            Form::Select(selected)
        }
    }
}

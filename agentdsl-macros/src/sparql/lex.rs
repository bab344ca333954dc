//! Finds the words of a SPARQL text that matter to the macro. It judges nothing.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// `?name`
    Variable,
    /// `$name`
    Value,
    /// The part of a name before its `:`.
    Prefix,
    Keyword,
}

pub(super) struct Word<'a> {
    pub kind: Kind,
    /// Without its sign.
    pub name: &'a str,
    pub place: Range<usize>,
}

impl Word<'_> {
    pub(super) fn is(&self, keyword: &str) -> bool {
        self.kind == Kind::Keyword && self.name.eq_ignore_ascii_case(keyword)
    }
}

pub(super) fn words(text: &str) -> Vec<Word<'_>> {
    let (mut words, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let run = |belongs: fn(char) -> bool| {
            1 + rest[1..].find(|c| !belongs(c)).unwrap_or(rest.len() - 1)
        };
        let mut found = None;
        let length = match first {
            '#' => run(|c| c != '\n' && c != '\r'),
            '@' => run(|c| c.is_ascii_alphanumeric() || c == '-'),
            '"' | '\'' => string(rest),
            '<' => iri(rest).unwrap_or(1),
            '?' | '$' => {
                let length = run(|c| c.is_alphanumeric() || c == '_');
                let kind = if first == '?' { Kind::Variable } else { Kind::Value };
                found = (length > 1).then(|| (kind, &rest[1..length]));
                length
            }
            _ if first.is_alphabetic() || first == ':' || first == '_' => {
                let name = name(rest);
                found = match name.split_once(':') {
                    Some(("_", _)) => None,
                    Some((prefix, _)) => Some((Kind::Prefix, prefix)),
                    None => Some((Kind::Keyword, name)),
                };
                name.len()
            }
            _ => first.len_utf8(),
        };
        words.extend(found.map(|(kind, name)| Word { kind, name, place: at..at + length }));
        at += length;
    }
    words
}

/// The first position that `ends` accepts, outside `\` escapes.
fn unescaped(text: &str, ends: impl Fn(usize, char) -> bool) -> Option<usize> {
    let mut is_escaped = false;
    let is_end = |(at, c): &(usize, char)| {
        let is_plain = !is_escaped && *c != '\\';
        is_escaped = !is_escaped && *c == '\\';
        is_plain && ends(*at, *c)
    };
    text.char_indices().find(is_end).map(|(at, _)| at)
}

fn string(text: &str) -> usize {
    let is_long = text.starts_with("'''") || text.starts_with("\"\"\"");
    let (quote, inside) = text.split_at(if is_long { 3 } else { 1 });
    let end = unescaped(inside, |at, _| inside[at..].starts_with(quote));
    end.map_or(text.len(), |end| end + 2 * quote.len())
}

/// `None` if this `<` compares.
fn iri(text: &str) -> Option<usize> {
    let end = 1 + text[1..].find(|c: char| c <= ' ' || "<>\"{}|^`".contains(c))?;
    let is_operand = text[1..].starts_with(['?', '$', '(']);
    (text[end..].starts_with('>') && !is_operand).then_some(end + 1)
}

fn name(text: &str) -> &str {
    let end = unescaped(text, |_, c| c.is_ascii() && !c.is_alphanumeric() && !"_-.:%".contains(c));
    &text[..end.unwrap_or(text.len())]
}

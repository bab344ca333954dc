//! Reads a literal as spade-bdi prints it.

use serde_json::{Map, Number, Value};

const DEEPEST: usize = 32;

/// The literal's name and arguments. Its annotations are dropped, so it cannot claim a source.
pub(in crate::xmpp) fn read(text: &str) -> Result<(&str, Vec<Value>), String> {
    let mut reader = Reader { rest: text, depth: 0 };
    let name = reader.word()?;
    let arguments = reader.arguments()?;
    if reader.rest.trim().is_empty() {
        Ok((name, arguments))
    } else {
        Err(reader.expected("the end"))
    }
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn term(&mut self) -> Result<Value, String> {
        if self.eat('"') {
            return self.string().map(Value::String);
        }
        if self.eat('[') {
            return self.terms(']').map(Value::Array);
        }
        let word = self.word()?;
        if word.starts_with('_') {
            return Err("it has a variable, and every argument needs a value".to_owned());
        }
        let mut arguments = self.arguments()?;
        // A structure takes the shape that serde gives an enum's variant.
        let variant = |content| Value::Object(Map::from_iter([(word.to_owned(), content)]));
        Ok(match (arguments.len(), word) {
            (0, "true") => true.into(),
            (0, "false") => false.into(),
            (0, _) => word.parse::<Number>().map_or_else(|_| word.into(), Value::Number),
            (1, _) => variant(arguments.remove(0)),
            _ => variant(arguments.into()),
        })
    }

    /// Anything up to punctuation, since spade-bdi makes atoms of JIDs and of any Python text.
    fn word(&mut self) -> Result<&'a str, String> {
        let end = self.rest.find(['(', ')', '[', ']', ',', '"', '|']).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        if word.trim().is_empty() {
            return Err(self.expected("a term"));
        }
        self.rest = rest;
        Ok(word.trim())
    }

    fn arguments(&mut self) -> Result<Vec<Value>, String> {
        let arguments = if self.eat('(') { self.terms(')')? } else { Vec::new() };
        if self.eat('[') {
            self.terms(']')?;
        }
        Ok(arguments)
    }

    fn terms(&mut self, close: char) -> Result<Vec<Value>, String> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("it is nested more than {DEEPEST} deep"));
        }
        let mut terms = Vec::new();
        while !self.eat(close) {
            if !terms.is_empty() && !self.eat(',') {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            terms.push(self.term()?);
        }
        self.depth -= 1;
        Ok(terms)
    }

    /// The rest of a string, whose escapes are Python's.
    fn string(&mut self) -> Result<String, String> {
        let mut text = String::new();
        loop {
            match self.next() {
                Some('"') => return Ok(text),
                Some('\\') => text.push(self.escape().ok_or_else(|| self.expected("an escape"))?),
                Some(other) => text.push(other),
                None => return Err(self.expected("`\"`")),
            }
        }
    }

    fn escape(&mut self) -> Option<char> {
        let length = match self.next()? {
            'n' => return Some('\n'),
            'r' => return Some('\r'),
            't' => return Some('\t'),
            plain @ ('\\' | '"' | '\'') => return Some(plain),
            'x' => 2,
            'u' => 4,
            'U' => 8,
            _ => return None,
        };
        let (digits, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        char::from_u32(u32::from_str_radix(digits, 16).ok()?)
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(mark).inspect(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.chars().take(20).collect::<String>().as_str() {
            "" => format!("it ends where {what} should be"),
            found => format!("it has {found:?} where {what} should be"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn terms_become_json() {
        for (text, name, arguments) in [
            ("strike", "strike", json!([])),
            (
                r#"price(apple, -3, 2.5, 1e-07, "ripe")"#,
                "price",
                json!(["apple", -3, 2.5, 1e-7, "ripe"]),
            ),
            (r#"said("a,b)\"\\\n\xe9\u4e16\U0001f980")"#, "said", json!(["a,b)\"\\\n\u{e9}世🦀"])),
            ("route([], [[1, 2], [true]])", "route", json!([[], [[1, 2], [true]]])),
            ("at(dock(3), cell(1, 2))", "at", json!([{"dock": 3}, {"cell": [1, 2]}])),
            ("met(ann@host/phone)[source(bob)]", "met", json!(["ann@host/phone"])),
        ] {
            assert_eq!(read(text).map(|(name, it)| (name, Value::from(it))), Ok((name, arguments)));
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, error) in [
            ("", "it ends where a term should be"),
            ("p(1", "it ends where `,` or `)` should be"),
            ("p(1,)", "it has \")\" where a term should be"),
            ("p(1) q", "it has \"q\" where the end should be"),
            ("p(\"a", "it ends where `\"` should be"),
            ("p(\"\\ud800\")", "it has \"\\\")\" where an escape should be"),
            ("p(_X_1a_2b)", "it has a variable, and every argument needs a value"),
            (&"p(".repeat(100_000), "it is nested more than 32 deep"),
        ] {
            assert_eq!(read(text), Err(error.to_owned()));
        }
    }
}

//! The sections that open a protocol: `roles`, `parameters` and `private`.

use super::parser::Parser;
use super::token::Kind;
use super::tree::{Name, Parameter, Protocol, Role};
use crate::diagnostics::did_you_mean;
use crate::protocol::model::Exposure;

const SECTIONS: [&str; 3] = ["roles", "parameters", "private"];
const SECTIONS_HELP: &str = "a protocol lists its `roles`, its `parameters` and any `private` \
                             ones, in that order and with commas, and then its messages";
const PARAMETER_HELP: &str = "a parameter looks like `out id key` or `in price`";
const CARDINALITY_HELP: &str =
    "write `[3]` for exactly three players, `[1..]` for one or more, or `[2..=5]` for two to five";

/// A parameter as it is written anywhere: declared, in a message, or passed to a reference.
pub(super) struct Mention {
    pub(super) adornment: Option<Exposure>,
    pub(super) name: Name,
    pub(super) key: bool,
}

impl Parser<'_> {
    pub(super) fn declarations(&mut self, protocol: &mut Protocol) {
        let Protocol { roles, parameters, lost_declarations: lost, .. } = protocol;
        self.section("roles", lost, roles, Self::role);
        self.section("parameters", lost, parameters, |parser| parser.parameter(false));
        if self.at_section() {
            self.section("private", lost, parameters, |parser| parser.parameter(true));
        }
        if self.at_section() && !*lost {
            self.errors.push(self.expected("a message", SECTIONS_HELP));
            *lost = true;
        }
        while *lost && !self.at_statement() {
            self.skip_tree();
        }
    }

    fn section<T>(
        &mut self,
        keyword: &str,
        lost: &mut bool,
        items: &mut Vec<T>,
        item: impl Fn(&mut Self) -> syn::Result<T>,
    ) {
        let result = if self.eat_word(keyword) {
            self.section_items(items, item)
        } else if *lost {
            // The keyword is misspelt or misplaced, and that has been reported.
            return;
        } else {
            Err(self.misplaced(&format!("`{keyword}`")))
        };
        if self.report(result).is_none() {
            *lost = true;
            while !self.at_section() && !self.at_statement() {
                self.skip_tree();
            }
        }
    }

    fn section_items<T>(
        &mut self,
        items: &mut Vec<T>,
        item: impl Fn(&mut Self) -> syn::Result<T>,
    ) -> syn::Result<()> {
        loop {
            items.push(item(self)?);
            let line = self.peek(0).place.line();
            let comma = self.eat(',');
            // `b Sub(..)` is a parameter and a reference, or a reference with two words in its
            // title. After a comma it is the latter only on a line of its own.
            let long_title = self.at_long_title() && (!comma || self.title_is_below(line));
            if self.at_section() || self.at_statement() || long_title {
                return Ok(());
            }
            if !comma {
                return Err(self.misplaced("`,`, the next section or a message"));
            }
        }
    }

    fn at_section(&self) -> bool {
        // Otherwise the word is a name: `private private` declares a parameter.
        let opens_list = self.peek(1).word().is_some() || self.peek(1).is('#');
        opens_list && SECTIONS.iter().any(|section| self.at_word(section))
    }

    fn at_long_title(&self) -> bool {
        let (words, after) = self.peek_title(0);
        words > 1 && (after.is('(') || after.is('<')) && self.peek_adornment().is_none()
    }

    fn title_is_below(&self, line: usize) -> bool {
        let start = self.peek(0).place.line();
        start > line && self.peek_title(0).1.place.line() == start
    }

    fn misplaced(&self, wanted: &str) -> syn::Error {
        let typo = self.peek(0).word().filter(|word| !SECTIONS.contains(word));
        self.expected(wanted, did_you_mean(typo.unwrap_or_default(), SECTIONS, SECTIONS_HELP))
    }

    fn role(&mut self) -> syn::Result<Role> {
        let docs = self.docs();
        let help = "list the roles, as in `roles Buyer, Seller`";
        if self.at_word("parameters") && self.at_section() {
            return Err(self.expected("a role", help));
        }
        let name = self.name("a role", help)?;
        let (min, max) = if self.eat('[') { self.cardinality()? } else { (1, Some(1)) };
        Ok(Role { docs, name, min, max })
    }

    fn cardinality(&mut self) -> syn::Result<(u32, Option<u32>)> {
        let place = &self.peek(0).place;
        let min = self.players()?;
        let mut max = Some(min);
        if self.at('.') && self.peek(1).is('.') {
            self.skip(2);
            let inclusive = self.eat('=');
            max = if !inclusive && self.at(']') { None } else { Some(self.players()?) };
            if let (Some(max), false) = (max, inclusive) {
                self.errors.push(place.error(
                    format!("`[{min}..{max}]` does not say whether {max} players are allowed"),
                    format!("write `[{min}..={max}]` if they are"),
                ));
            }
        }
        if !self.eat(']') {
            return Err(self.expected("`]`", CARDINALITY_HELP));
        }
        if max.is_some_and(|max| max < min.max(1)) {
            let help = "the upper limit must be at least 1, and no less than the lower one";
            self.errors.push(place.error("nobody could play this role", help));
            max = None;
        }
        Ok((min, max))
    }

    fn players(&mut self) -> syn::Result<u32> {
        let number = self.peek(0).word().and_then(|word| word.replace('_', "").parse().ok());
        let number =
            number.ok_or_else(|| self.expected("a number of players", CARDINALITY_HELP))?;
        self.next();
        Ok(number)
    }

    fn parameter(&mut self, private: bool) -> syn::Result<Parameter> {
        let docs = self.docs();
        let Mention { adornment, name, mut key } = self.mention()?;
        let mut ty = None;
        if self.eat(':') {
            key |= self.eat_key();
            ty = Some(self.rust_type()?);
            key |= self.eat_key();
        }
        let exposure = if private { Exposure::Private } else { adornment.unwrap_or(Exposure::Any) };
        Ok(Parameter { docs, name, exposure, key, ty })
    }

    /// All but a Rust type, which only a declaration may have.
    pub(super) fn mention(&mut self) -> syn::Result<Mention> {
        let adornment = self.peek_adornment();
        self.skip(adornment.is_some().into());
        let mut key = self.qualifies_a_name() && self.eat_word("key");
        let name = self.name("a parameter", PARAMETER_HELP)?;
        key |= self.eat_key();
        if self.in_file() && self.eat(':') {
            key |= self.tags(name.place.line())?;
        }
        Ok(Mention { adornment, name, key })
    }

    /// Skips the words that a file may put after a parameter, and says whether one was `key`.
    fn tags(&mut self, line: usize) -> syn::Result<bool> {
        let mut key = false;
        while self.peek(0).word().is_some() && self.peek(0).place.line() == line {
            key |= self.next().word() == Some("key");
        }
        if self.at('<') {
            let help = "give Rust types after the path, as in `include \"..\" { id: Vec<u8> };`";
            return Err(self.peek(0).place.error("a BSPL file cannot hold Rust types", help));
        }
        Ok(key)
    }

    fn eat_key(&mut self) -> bool {
        self.peek(1).kind != Kind::Arrow && self.eat_word("key")
    }

    fn peek_adornment(&self) -> Option<Exposure> {
        let adornment = match self.peek(0).word()? {
            "in" => Exposure::In,
            "out" => Exposure::Out,
            "nil" => Exposure::Nil,
            "any" => Exposure::Any,
            "opt" => Exposure::Opt,
            _ => return None,
        };
        self.qualifies_a_name().then_some(adornment)
    }

    /// Whether a name follows the next word. If not, that word is itself the name, keyword or not.
    fn qualifies_a_name(&self) -> bool {
        self.peek(1).word().is_some() && self.peek(2).kind != Kind::Arrow
    }
}

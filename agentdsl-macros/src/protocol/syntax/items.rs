//! The outer grammar: a sequence of protocols, and in the macro's own input `include`s too.

use syn::Ident;
use syn::parse::Parse;

use super::include::Files;
use super::parser::Parser;
use super::tree::{Header, Protocol, Source};
use crate::protocol::place::Place;

const PROTOCOL_HELP: &str =
    "a protocol looks like `Title { roles A, B parameters out id key A -> B: hello[out id] }`";

impl Parser<'_> {
    pub(super) fn items(&mut self, files: &Files<'_>, source: &mut Source) {
        if self.at_end() {
            self.errors.push(self.expected("a protocol or an `include`", PROTOCOL_HELP));
        }
        while !self.at_end() {
            let before = self.errors.count();
            let header = self.header();
            let header_is_broken = self.errors.count() > before;
            let first = source.protocols.len();
            let (_, after_words) = self.peek_title(0);
            if self.at_word("include") && !after_words.is('{') && !after_words.is('<') {
                self.include(&header, files, source);
            } else {
                self.protocol_item(header, source);
            }
            for protocol in &mut source.protocols[first..] {
                protocol.broken |= header_is_broken;
            }
        }
    }

    /// Adds a protocol to `source`, or else skips to where the next item may start.
    pub(super) fn protocol_item(&mut self, header: Header, source: &mut Source) {
        let protocol = self.protocol(header);
        if let Some(protocol) = self.report(protocol) {
            source.protocols.push(protocol);
        } else {
            source.lost_items = true;
            self.skip_item();
        }
    }

    pub(super) fn skip_item(&mut self) {
        while !self.at_end() {
            let token = self.peek(0);
            self.skip_tree();
            if token.is(';') || token.is('}') || (token.is('{') && token.encloses > 0) {
                self.eat(';');
                return;
            }
        }
    }

    fn protocol(&mut self, header: Header) -> syn::Result<Protocol> {
        let before = self.errors.count();
        if self.peek(1).word().is_some() {
            self.eat_word("protocol");
        }
        let title = self.title("the title of a protocol", PROTOCOL_HELP)?;
        let mut generics = Vec::new();
        if !self.in_file() && self.eat('<') {
            let generic = |parser: &mut Self| {
                parser.rust("type parameter", 1 + parser.peek(0).encloses, Ident::parse)
            };
            self.list('>', &mut generics, generic).map_err(|error| {
                Place::from(error.span()).error(
                    "the type parameters of a protocol are plain names",
                    "write `Title<T, U>`, with no bounds, defaults or lifetimes",
                )
            })?;
        }
        if !self.eat('{') {
            return Err(self.expected("`{`", PROTOCOL_HELP));
        }

        let mut protocol = Protocol {
            header,
            title,
            generics,
            roles: Vec::new(),
            parameters: Vec::new(),
            statements: Vec::new(),
            lost_declarations: false,
            lost_statements: false,
            broken: false,
        };
        self.declarations(&mut protocol);
        self.statements(&mut protocol);
        // After another mistake, the brace may have been skipped along with it.
        if !self.eat('}') && self.errors.count() == before {
            let help = format!("close protocol `{}` with `}}`", protocol.title.text);
            self.errors.push(self.expected("`}`", help));
            protocol.lost_statements = true;
        }
        protocol.broken = self.errors.count() > before;
        Ok(protocol)
    }
}

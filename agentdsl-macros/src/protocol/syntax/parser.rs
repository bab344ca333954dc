//! A position in the tokens, and the small steps that every part of the grammar uses.

use std::fmt::Display;

use proc_macro2::{TokenStream, TokenTree};
use syn::Type;
use syn::parse::{ParseStream, Parser as _};

use super::token::{Kind, Token};
use super::tree::Name;
use crate::diagnostics::Errors;

/// The most tokens in a type or an attribute. syn recurses on them, so this bounds its stack.
const MAX_RUST_TOKENS: usize = 80;
/// The most words in a title, which bounds how far the parser looks ahead.
const MAX_TITLE_WORDS: usize = 32;

pub(super) struct Parser<'a> {
    /// Those not yet read. The last is [`Kind::End`], and is never consumed.
    tokens: &'a [Token],
    pub(super) errors: &'a mut Errors,
}

impl<'a> Parser<'a> {
    pub(super) fn new(tokens: &'a [Token], errors: &'a mut Errors) -> Self {
        Self { tokens, errors }
    }

    pub(super) fn peek(&self, ahead: usize) -> &'a Token {
        &self.tokens[ahead.min(self.tokens.len() - 1)]
    }

    pub(super) fn next(&mut self) -> &'a Token {
        let token = self.peek(0);
        self.skip(1);
        token
    }

    pub(super) fn skip(&mut self, count: usize) {
        self.tokens = &self.tokens[count.min(self.tokens.len() - 1)..];
    }

    /// Skips one token, or a whole group of Rust tokens.
    pub(super) fn skip_tree(&mut self) {
        self.skip(1 + self.peek(0).encloses);
    }

    /// Parses the inside of the group of Rust tokens that comes next, then skips the rest of it.
    pub(super) fn within_group<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.tokens;
        self.next();
        let result = parse(self);
        self.tokens = start;
        self.skip_tree();
        result
    }

    pub(super) fn in_file(&self) -> bool {
        self.peek(0).place.in_file.is_some()
    }

    pub(super) fn at_end(&self) -> bool {
        self.peek(0).kind == Kind::End
    }

    pub(super) fn at(&self, punct: char) -> bool {
        self.peek(0).is(punct)
    }

    pub(super) fn at_word(&self, word: &str) -> bool {
        self.peek(0).word() == Some(word)
    }

    pub(super) fn eat(&mut self, punct: char) -> bool {
        let found = self.at(punct);
        self.skip(found.into());
        found
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        self.skip(found.into());
        found
    }

    /// An error on the next token, which is not what the grammar wants.
    pub(super) fn expected(&self, wanted: impl Display, help: impl Display) -> syn::Error {
        let Token { kind, place, .. } = self.peek(0);
        place.error(format!("expected {wanted}, found {kind}"), help)
    }

    /// Reports the error, if it is one.
    pub(super) fn report<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    pub(super) fn name(&mut self, wanted: &str, help: &str) -> syn::Result<Name> {
        let text = self.peek(0).word().ok_or_else(|| self.expected(wanted, help))?;
        Ok(Name { text: text.to_owned(), place: self.next().place.clone() })
    }

    /// The length of the title that starts `ahead` tokens on, and the token after it.
    pub(super) fn peek_title(&self, ahead: usize) -> (usize, &'a Token) {
        let is_word = |&word: &usize| self.peek(ahead + word).word().is_some();
        let words = (0..MAX_TITLE_WORDS).take_while(is_word).count();
        (words, self.peek(ahead + words))
    }

    /// One or more words, as a single name.
    pub(super) fn title(&mut self, wanted: &str, help: &str) -> syn::Result<Name> {
        let (words, _) = self.peek_title(0);
        let mut title = self.name(wanted, help)?;
        for _ in 1..words {
            title.text.extend([" ", self.next().word().unwrap_or_default()]);
        }
        Ok(title)
    }

    /// Items separated by commas, up to and including `close`. A trailing comma is allowed.
    pub(super) fn list<T>(
        &mut self,
        close: char,
        items: &mut Vec<T>,
        mut item: impl FnMut(&mut Self) -> syn::Result<T>,
    ) -> syn::Result<()> {
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(',') && !self.at(close) {
                let help = format!("put commas between the items, and end the list with `{close}`");
                return Err(self.expected(format!("`,` or `{close}`"), help));
            }
        }
        Ok(())
    }

    /// Nothing marks the end of a type, so syn is offered more than it needs and takes what it can.
    pub(super) fn rust_type(&mut self) -> syn::Result<Type> {
        let help = "write a Rust type, such as `u64` or `Vec<String>`";
        let (mut length, mut angles) = (0, 0_usize);
        loop {
            let token = self.peek(length);
            match token.kind {
                Kind::End | Kind::Punct(')' | ']' | '}') => break,
                Kind::Punct(',' | '#') if angles == 0 => break,
                Kind::Punct('<') => angles += 1,
                Kind::Punct('>') => angles = angles.saturating_sub(1),
                _ => {}
            }
            if length + token.encloses >= MAX_RUST_TOKENS {
                break;
            }
            length += 1 + token.encloses;
        }
        let cut_short = length + self.peek(length).encloses >= MAX_RUST_TOKENS;

        let offered = self.trees(length);
        let parser = |input: ParseStream<'_>| {
            Ok((Type::without_plus(input)?, input.parse::<TokenStream>()?.into_iter().count()))
        };
        match parser.parse2(offered.iter().cloned().collect()) {
            Ok((_, 0)) | Err(_) if cut_short => Err(self.too_long("type")),
            Ok((ty, left)) => {
                let mut taken = offered.len() - left;
                while taken > 0 {
                    taken = taken.saturating_sub(self.peek(0).trees.len());
                    self.skip_tree();
                }
                Ok(ty)
            }
            Err(_) if offered.is_empty() => Err(self.expected("a type", help)),
            Err(_) => Err(self.peek(0).place.error("this is not a valid Rust type", help)),
        }
    }

    /// Has syn parse the next `length` tokens, and skips them even if it fails.
    pub(super) fn rust<T>(
        &mut self,
        what: &str,
        length: usize,
        parser: fn(ParseStream<'_>) -> syn::Result<T>,
    ) -> syn::Result<T> {
        let result = if length > MAX_RUST_TOKENS {
            Err(self.too_long(what))
        } else {
            let place = &self.peek(0).place;
            let parsed = parser.parse2(self.trees(length).into_iter().collect());
            parsed.map_err(|error| place.error(format!("this {what} is malformed"), error))
        };
        self.skip(length);
        result
    }

    fn too_long(&self, what: &str) -> syn::Error {
        self.peek(0).place.error(
            format!("this {what} is longer than {MAX_RUST_TOKENS} tokens"),
            "shorten it; a long type can be given a name with `type`, outside the macro",
        )
    }

    /// The Rust tokens behind the next `length` of ours.
    fn trees(&self, length: usize) -> Vec<TokenTree> {
        let (mut trees, mut ahead) = (Vec::new(), 0);
        while ahead < length {
            trees.extend_from_slice(&self.peek(ahead).trees);
            ahead += 1 + self.peek(ahead).encloses;
        }
        trees
    }
}

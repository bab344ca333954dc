//! Splits the text of a file into tokens. It cannot fail: the parser refuses a stray character.

use std::rc::Rc;

use syn::LitStr;

use super::token::{Kind, Token};
use crate::protocol::place::{FilePosition, Place};

const ARROWS: [&str; 3] = ["->", "→", "↦"];

pub(super) fn lex(text: &str, literal: &LitStr) -> Vec<Token> {
    let path: Rc<str> = literal.value().into();
    let place = |line, column| Place {
        span: literal.span(),
        in_file: Some(FilePosition { path: Rc::clone(&path), line, column }),
    };
    let mut tokens = Vec::new();
    let mut end = place(1, 1);
    let lines = text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'));
    for (line, mut rest) in (1..).zip(lines) {
        let mut column = 1;
        while let Some(first) = rest.chars().next()
            && !(first == '#' || rest.starts_with("//"))
        {
            let (kind, length) = if let Some(arrow) = arrow_at(rest) {
                (Kind::Arrow, arrow.len())
            } else if is_name_character(first) {
                let word = word_at(rest);
                (Kind::Word(word.to_owned()), word.len())
            } else {
                (Kind::Punct(first), first.len_utf8())
            };
            let start = column;
            column += rest[..length].chars().count();
            rest = &rest[length..];
            if !first.is_whitespace() {
                tokens.push(Token::new(kind, place(line, start)));
                end = place(line, column);
            }
        }
    }
    tokens.push(Token::new(Kind::End, end));
    tokens
}

fn arrow_at(text: &str) -> Option<&str> {
    ARROWS.into_iter().find(|arrow| text.starts_with(arrow))
}

/// A name may hold `-` and `>`, but ends where they make an arrow, so that `A->B` needs no spaces.
fn word_at(text: &str) -> &str {
    let end = text
        .char_indices()
        .find(|&(at, character)| !is_name_character(character) || text[at..].starts_with("->"));
    end.map_or(text, |(at, _)| &text[..at])
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-' | '@' | '>')
}

//! Users' text in Mermaid. Nodes have numbers for names, so text appears only in labels.

/// The punctuation that means nothing in a label of any kind of diagram.
const PLAIN: &str = " !'()+,-./:=?[]{}";

/// What Mermaid acts on even between quotes: statements that it finds by pattern, icons, and links.
const PHRASES: [&str; 9] =
    ["style", "classdef", "direction", "wrap:", "fa-", "www.", "://", "[[", "]("];

/// `text`, with Mermaid's numeric entity for each character that could be more than text.
pub(crate) fn label(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let mut label = String::new();
    for (at, character) in text.char_indices() {
        let rest = &lower[at..];
        let is_plain = match character {
            // Markdown's emphasis, except within a word.
            '_' => {
                text[..at].ends_with(char::is_alphanumeric)
                    && rest[1..].starts_with(char::is_alphanumeric)
            }
            // Markdown's lists.
            '+' | '-' if at == 0 => !rest[1..].starts_with(' '),
            _ => character.is_alphanumeric() || PLAIN.contains(character),
        };
        if is_plain && !PHRASES.iter().any(|phrase| rest.starts_with(phrase)) {
            label.push(character);
        } else {
            label += &format!("#{};", u32::from(character));
        }
    }
    label
}

//! Users' text in HTML, and tables of it.

/// `text` on one line, with nothing that HTML would act on.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            // rustc searches a doc for links only if it has a `[`.
            '&' | '<' | '>' | '[' => escaped += &format!("&#{};", u32::from(character)),
            _ if character.is_control() => escaped.push(' '),
            _ => escaped.push(character),
        }
    }
    escaped
}

pub(crate) fn code(text: &str) -> String {
    format!("<code>{}</code>", escape(text))
}

/// The cells are HTML already.
pub(crate) fn row(cells: &[&str]) -> String {
    format!("<tr><td>{}</td></tr>", cells.join("</td><td>"))
}

pub(crate) fn table(headings: &[&str], rows: &str) -> String {
    let headings = headings.join("</th><th>");
    format!("<table><thead><tr><th>{headings}</th></tr></thead><tbody>{rows}</tbody></table>")
}

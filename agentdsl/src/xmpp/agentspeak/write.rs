//! Writes a literal so that spade-bdi reads it rightly.
//!
//! spade-bdi cuts the arguments at commas outside round brackets, even in a string. It takes the
//! quotes off one that has them, undoing no escapes, and reads any other as a Python constant if it
//! can. So lists, and strings with punctuation, are written as Python's, in round brackets.

use serde_json::Value;

pub(in crate::xmpp) fn write(name: &str, arguments: &[Value]) -> Result<String, String> {
    let name = atom(name)?;
    let arguments = arguments.iter().map(argument).collect::<Result<Vec<_>, _>>()?;
    Ok(if arguments.is_empty() { name } else { format!("{name}({})", arguments.join(", ")) })
}

fn atom(name: &str) -> Result<String, String> {
    let begins_well = name.starts_with(|c: char| c.is_ascii_lowercase());
    if begins_well && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Ok(name.to_owned());
    }
    Err(format!(
        "{name:?} is no AgentSpeak atom: use a lower-case letter, then letters, digits or `_`"
    ))
}

fn argument(value: &Value) -> Result<String, String> {
    match value {
        Value::String(text) if text.contains(needs_escape) => Ok(format!("({})", constant(value)?)),
        Value::Object(entries) if entries.len() == 1 => match entries.iter().next() {
            Some((name, Value::Array(arguments))) if arguments.is_empty() => atom(name),
            _ => constant(value),
        },
        _ => constant(value),
    }
}

fn constant(value: &Value) -> Result<String, String> {
    Ok(match value {
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => {
            let escape =
                |c| if needs_escape(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
            format!("\"{}\"", text.chars().map(escape).collect::<String>())
        }
        Value::Array(items) => {
            let items = items.iter().map(|item| Ok(constant(item)? + ","));
            format!("({})", items.collect::<Result<String, String>>()?)
        }
        Value::Null | Value::Object(_) => {
            return Err(
                "spade-bdi can read only atoms, numbers, booleans, strings and lists, and \
                        no atom in a list"
                    .to_owned(),
            );
        }
    })
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, ',' | '(' | ')' | '"' | '\\' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_spade_bdi_would_misread_is_refused() {
        for value in [json!(null), json!({"x": 1}), json!([{"a": []}]), json!({"a), b(": []})] {
            assert!(write("p", std::slice::from_ref(&value)).is_err(), "{value}");
        }
        assert!(write("Price", &[]).is_err());
    }
}

//! What is an address: `node/agent`, or `*/service`.

const LONGEST_NAME: usize = 64;
const LONGEST_ADDRESS: usize = 1024;

/// Whose queue the mail for an address goes to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Destination<'a> {
    Node(&'a str),
    Service(&'a str),
}

impl<'a> Destination<'a> {
    pub(super) fn of(address: &'a str) -> Result<Self, String> {
        check_length("an address", address, LONGEST_ADDRESS)?;
        match address.split_once('/') {
            Some(("*", service)) => check_service(service).map(|()| Self::Service(service)),
            Some((node, _)) => check_word("a node's name", node).map(|()| Self::Node(node)),
            None => Err("write `node/agent`, or `*/service` for a shared service".to_owned()),
        }
    }
}

/// The start of an address, which all addresses with its destination share.
pub(super) fn prefix(address: &str) -> &str {
    address.split_once('/').map(|(node, _)| node).filter(|node| *node != "*").unwrap_or(address)
}

/// Such a name can stand in a subject as it is.
pub(super) fn check_word(what: &str, name: &str) -> Result<(), String> {
    check_length(what, name, LONGEST_NAME)?;
    if name.is_empty() || !name.bytes().all(is_plain) {
        return Err(format!(
            "{what} is made of ASCII letters, digits, `-` and `_`, and {name:?} is not"
        ));
    }
    Ok(())
}

pub(super) fn check_service(name: &str) -> Result<(), String> {
    if name.is_empty() {
        return Err("a shared service needs a name".to_owned());
    }
    check_length("a shared service's name", name, LONGEST_NAME)
}

pub(super) fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

fn check_length(what: &str, text: &str, limit: usize) -> Result<(), String> {
    if text.len() > limit {
        return Err(format!("{what} may have {limit} bytes, and this has {}", text.len()));
    }
    Ok(())
}

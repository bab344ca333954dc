//! Where an engine listens.

use std::fmt;
use std::net::SocketAddr;
use std::str::FromStr;

use tokio_tungstenite::tungstenite::http::Uri;

/// Where a body listens. Parse one from `ws://host:port` or `host:port`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address(String);

/// The text is not an [`Address`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a body's address: {problem}; write it like `ws://127.0.0.1:9080`")]
pub struct AddressError {
    text: String,
    problem: &'static str,
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let refuse = |problem| AddressError { text: text.to_owned(), problem };
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("ws", text.trim()));
        if !scheme.eq_ignore_ascii_case("ws") {
            return Err(refuse("only plain `ws://` is spoken, without TLS"));
        }
        let url = format!("ws://{rest}");
        let uri: Uri = url.parse().map_err(|_| refuse("it is not a URL"))?;
        match (uri.host(), uri.port_u16()) {
            (None | Some(""), _) => Err(refuse("it has no host")),
            (_, None | Some(0)) => Err(refuse("it needs a port from 1 to 65535")),
            _ => Ok(Self(url)),
        }
    }
}

impl From<SocketAddr> for Address {
    fn from(address: SocketAddr) -> Self {
        Self(format!("ws://{address}"))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

//! Tells this machine's own clients from a stranger's page in this machine's browser.

use std::net::IpAddr;

use axum::http::header::{HOST, ORIGIN};
use axum::http::request::Parts;

/// A stranger's name can be made to resolve to this machine, and then it is the same origin.
pub(crate) fn is_loopback_name(host: &str) -> bool {
    is_own(host, is_loopback)
}

/// Whether a browser sent it for a page that is neither the server's own nor `is_trusted`.
pub(crate) fn is_from_another_site(request: &Parts, is_trusted: impl Fn(&str) -> bool) -> bool {
    let host = host(request);
    match request.headers.get(ORIGIN) {
        Some(origin) => {
            let origin = origin.to_str().ok().and_then(|it| it.split_once("://"));
            !origin.is_some_and(|(_, it)| is_trusted(it) || (it == host && is_own(host, |_| true)))
        }
        None => {
            let site = request.headers.get("sec-fetch-site");
            !request.method.is_safe() && site.is_some_and(|it| it != "same-origin" && it != "none")
        }
    }
}

/// The host and port that the client asked for.
pub(crate) fn host(request: &Parts) -> &str {
    let header = || request.headers.get(HOST).map(|host| host.to_str().unwrap_or_default());
    request.uri.authority().map(|it| it.as_str()).or_else(header).unwrap_or("localhost")
}

pub(crate) fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

/// Whether the host is `localhost` or an address that `accepts`, which no DNS server can change.
fn is_own(host: &str, accepts: fn(IpAddr) -> bool) -> bool {
    let is_port = |(_, port): &(&str, &str)| port.bytes().all(|byte| byte.is_ascii_digit());
    let name = host.rsplit_once(':').filter(is_port).map_or(host, |(name, _)| name);
    name.eq_ignore_ascii_case("localhost")
        || name.trim_matches(['[', ']']).parse().is_ok_and(accepts)
}

//! Whether a request may be served at all.

use std::net::{IpAddr, SocketAddr};

use axum::extract::ConnectInfo;
use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use constant_time_eq::constant_time_eq;

use super::config::{Access, Config};
use super::problem::Problem;

pub(super) fn admit(request: &Parts, config: &Config) -> Result<(), Problem> {
    let host = host(request);
    let is_public = |origin: &str| {
        let public = config.public_url.as_deref().and_then(|url| url.parse::<Uri>().ok());
        public.is_some_and(|url| url.authority().is_some_and(|it| it == origin))
    };
    let forbid = |why: String| Err(Problem::new(StatusCode::FORBIDDEN, why));
    match &config.access {
        Access::Token(token) if !has_token(request, token) => {
            let why = "send the service's token, as `Authorization: Bearer ..`";
            return Err(Problem::new(StatusCode::UNAUTHORIZED, why));
        }
        // Whoever has the token is no stranger's page.
        Access::Token(_) => return Ok(()),
        Access::Loopback if is_from_afar(request) => {
            return forbid(format!("this service is for loopback only; {OPEN_IT}"));
        }
        // A stranger's name can be made to resolve to this machine, and then it is the same origin.
        Access::Loopback if !is_own(host, is_loopback) && !is_public(host) => {
            return forbid(format!("`{host}` is not a loopback name; {OPEN_IT}"));
        }
        Access::Loopback | Access::Anyone => {}
    }
    let is_foreign = match request.headers.get(ORIGIN) {
        Some(origin) => {
            let origin = origin.to_str().ok().and_then(|it| it.split_once("://"));
            !origin.is_some_and(|(_, it)| is_public(it) || (it == host && is_own(host, |_| true)))
        }
        None => {
            let site = request.headers.get("sec-fetch-site");
            !request.method.is_safe() && site.is_some_and(|it| it != "same-origin" && it != "none")
        }
    };
    if is_foreign {
        return forbid("another site's page cannot use this service".into());
    }
    Ok(())
}

pub(super) const OPEN_IT: &str =
    "to serve others, give `http::Config` a `token`, or make it `open_to_anyone`";

/// The host and port that the client asked for.
pub(super) fn host(request: &Parts) -> &str {
    let header = || request.headers.get(HOST).map(|host| host.to_str().unwrap_or_default());
    request.uri.authority().map(|it| it.as_str()).or_else(header).unwrap_or("localhost")
}

pub(super) fn is_loopback(address: IpAddr) -> bool {
    address.to_canonical().is_loopback()
}

/// Whether the host is `localhost` or an address that `accepts`, which no DNS server can change.
fn is_own(host: &str, accepts: fn(IpAddr) -> bool) -> bool {
    let is_port = |(_, port): &(&str, &str)| port.bytes().all(|byte| byte.is_ascii_digit());
    let name = host.rsplit_once(':').filter(is_port).map_or(host, |(name, _)| name);
    name.eq_ignore_ascii_case("localhost")
        || name.trim_matches(['[', ']']).parse().is_ok_and(accepts)
}

/// A server that has the router nested in it may say who its client is.
fn is_from_afar(request: &Parts) -> bool {
    let client = request.extensions.get::<ConnectInfo<SocketAddr>>();
    client.is_some_and(|ConnectInfo(address)| !is_loopback(address.ip()))
}

fn has_token(request: &Parts, token: &str) -> bool {
    let header = request.headers.get(AUTHORIZATION).and_then(|it| it.to_str().ok());
    header.and_then(|it| it.split_once(' ')).is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer")
            && constant_time_eq(given.trim_start().as_bytes(), token.as_bytes())
    })
}

//! Whether a request may be served at all.

use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use constant_time_eq::constant_time_eq;

use super::config::{Access, Config};
use super::problem::Problem;
pub(super) use crate::loopback::host;
use crate::loopback::{is_from_another_site, is_loopback, is_loopback_name};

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
        Access::Loopback if !is_loopback_name(host) && !is_public(host) => {
            return forbid(format!("`{host}` is not a loopback name; {OPEN_IT}"));
        }
        Access::Loopback | Access::Anyone => {}
    }
    if is_from_another_site(request, is_public) {
        return forbid("another site's page cannot use this service".into());
    }
    Ok(())
}

pub(super) const OPEN_IT: &str =
    "to serve others, give `http::Config` a `token`, or make it `open_to_anyone`";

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

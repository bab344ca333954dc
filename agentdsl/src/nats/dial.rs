//! Opens the connection: TLS, credentials, and what to say when that fails.

use std::error::Error as _;
use std::io;
use std::net::IpAddr;
use std::sync::Arc;

use async_nats::{Client, ConnectError, ConnectErrorKind, ConnectOptions, Event, ServerAddr};

use super::config::{Config, Credentials};
use super::error::Error;
use super::parcel::ENVELOPE;
use super::station::Station;
use crate::time::secs;

/// A link that has died in silence is noticed after three of these.
const PING: std::time::Duration = secs(5);

pub(super) async fn dial(station: &Arc<Station>, urls: &str) -> Result<Client, Error> {
    let (line, servers) = (&station.line, parse(urls)?);
    let is_exposed = !line.config.allows_plaintext && !servers.iter().all(is_on_this_machine);
    let listener = Arc::downgrade(station);
    let options = ConnectOptions::new()
        .name(format!("{}/{}", line.config.namespace, line.node))
        .ping_interval(PING)
        .require_tls(is_exposed)
        .event_callback(move |event| {
            listener.upgrade().inspect(|station| hear(station, &event));
            async {}
        });
    let options = log_in(secure(options, &line.config), &line.config).await?;
    line.set_down(false);
    let client = options.connect(servers).await.map_err(|why| explain(&why, urls, is_exposed))?;
    check_payload(client.max_payload(), line.config.limits.message_size)?;
    Ok(client)
}

fn hear(station: &Station, event: &Event) {
    match event {
        Event::Connected => station.line.set_down(false),
        Event::Disconnected => station.line.set_down(true),
        Event::ServerError(trouble) => {
            station.exchange.complain(format_args!("the server says: {trouble}"));
        }
        _ => {}
    }
}

fn parse(urls: &str) -> Result<Vec<ServerAddr>, Error> {
    let refuse = |why: &str| Error::Setting(format!("cannot use the server's URL: {why}"));
    // The client would not use them, but would log them.
    if urls.contains('@') {
        return Err(refuse("give credentials to `Config::password` or `Config::token` instead"));
    }
    let server = |url: &str| {
        let server = url.trim().parse::<ServerAddr>().ok();
        server.filter(|it| !it.is_websocket() && !it.host().is_empty()).ok_or_else(|| {
            refuse("write `nats://host:port` or `tls://host:port`, with commas between several")
        })
    };
    urls.split(',').map(server).collect()
}

fn is_on_this_machine(server: &ServerAddr) -> bool {
    server.host() == "localhost" || server.host().parse().is_ok_and(|it: IpAddr| it.is_loopback())
}

fn secure(mut options: ConnectOptions, config: &Config) -> ConnectOptions {
    if let Some(path) = config.root_certificate.clone() {
        options = options.add_root_certificates(path).require_tls(true);
    }
    if let Some((chain, key)) = config.client_certificate.clone() {
        options = options.add_client_certificate(chain, key).require_tls(true);
    }
    options
}

async fn log_in(options: ConnectOptions, config: &Config) -> Result<ConnectOptions, Error> {
    Ok(match config.credentials.clone() {
        None => options,
        Some(Credentials::Password { user, password }) => options.user_and_password(user, password),
        Some(Credentials::Token(token)) => options.token(token),
        Some(Credentials::Nkey(seed)) => options.nkey(seed),
        Some(Credentials::File(path)) => {
            let read = options.credentials_file(path).await;
            read.map_err(|why| Error::Credentials(why.to_string()))?
        }
    })
}

fn explain(why: &ConnectError, urls: &str, is_exposed: bool) -> Error {
    // The client takes a failed handshake for one more error of the socket's.
    let cause = why.source().and_then(|it| it.downcast_ref::<io::Error>()?.get_ref());
    if let Some(cause) = cause.filter(|it| it.is::<async_nats::rustls::Error>()) {
        return Error::Tls(format!(
            "{cause}; check `Config::root_certificate`, and `Config::client_certificate` if the \
             server wants one"
        ));
    }
    match why.kind() {
        ConnectErrorKind::AuthorizationViolation => Error::Credentials(
            "the server refused the credentials; check those in the `Config`".to_owned(),
        ),
        ConnectErrorKind::Authentication => Error::Credentials(
            "that is not the seed of a user's NKey, which starts with `SU`".to_owned(),
        ),
        ConnectErrorKind::Tls if is_exposed => Error::Tls(format!(
            "{why}; to do without TLS on a network that you trust, use `Config::allow_plaintext`"
        )),
        ConnectErrorKind::Tls => Error::Tls(why.to_string()),
        _ => Error::Unreachable(format!("`{urls}`: {why}")),
    }
}

fn check_payload(max_payload: usize, message_size: usize) -> Result<(), Error> {
    let most = max_payload.saturating_sub(ENVELOPE);
    if message_size > most {
        return Err(Error::Setting(format!(
            "the server takes messages of up to {most} bytes; pass that to \
             `Config::message_size`, or raise the server's `max_payload`"
        )));
    }
    Ok(())
}

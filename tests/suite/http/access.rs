//! Who is served.

use std::net::SocketAddr;

use agentdsl::http::{Config, Service, ServiceError};
use agentdsl::prelude::*;
use axum::extract::ConnectInfo;
use reqwest::Method;

use super::rig::{Rig, answer, assert_refused};

async fn rig(config: Config) -> Rig {
    Rig::with(agentdsl::Config::default(), config).await
}

async fn status(rig: &Rig, headers: &[(&str, &str)]) -> u16 {
    let request = rig.json("agents/ann?capability=add", 1);
    answer(headers.iter().fold(request, |it, (name, value)| it.header(*name, *value))).await.0
}

#[tokio::test]
async fn any_address_but_loopback_needs_a_token_or_an_opt_out() {
    let system = System::new();
    for address in ["0.0.0.0:0", "[::]:0"] {
        let refused = Service::new(&system).bind(address).await.unwrap_err();
        assert!(matches!(refused, ServiceError::NotLoopback(_)), "{refused}");
    }
    // The port is taken, so these get as far as binding without ever listening beyond loopback.
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let everywhere = ("0.0.0.0", taken.local_addr().unwrap().port());
    for config in [Config::default().token("s3cret"), Config::default().open_to_anyone()] {
        let bound = Service::with_config(&system, config).unwrap().bind(everywhere).await;
        assert!(!matches!(bound, Err(ServiceError::NotLoopback(_))));
    }
    for token in ["", "s3cret\n"] {
        let refused = Service::with_config(&system, Config::default().token(token));
        assert!(matches!(refused, Err(ServiceError::InvalidToken)));
    }
}

#[tokio::test]
async fn with_a_token_every_route_needs_it() {
    let config = Config::default().token("s3cret");
    assert!(!format!("{config:?}").contains("s3cret"));
    let rig = rig(config).await;
    for path in ["ping", "templates", "agents", "agents/ann", "agents/ann/behaviors/Idle"] {
        assert_refused(rig.get(path).await, 401, "Authorization: Bearer");
    }
    assert_eq!(answer(rig.request(Method::DELETE, "agents/ann")).await.0, 401);
    for wrong in ["Bearer s3cre", "Bearer s3crets", "Bearer ", "Basic s3cret", "s3cret"] {
        assert_eq!(status(&rig, &[("authorization", wrong)]).await, 401, "{wrong}");
    }
    assert_eq!(
        status(&rig, &[("authorization", "bearer s3cret"), ("host", "farm.example")]).await,
        200
    );
    rig.system.shutdown().await;
    assert_eq!(*rig.desk.added.lock().unwrap(), [1]);
}

#[tokio::test]
async fn another_sites_page_cannot_drive_it() {
    for config in [Config::default(), Config::default().open_to_anyone()] {
        let rig = rig(config).await;
        let own = format!("http://{}", rig.server.address());
        let foreign: [&[_]; 6] = [
            &[("origin", "https://other.example")],
            &[("origin", "null")],
            &[("origin", "http://127.0.0.1:1")],
            &[("sec-fetch-site", "cross-site")],
            &[("origin", "http://rebound.example"), ("host", "rebound.example")],
            &[("origin", "http://localhost.example"), ("host", "localhost.example")],
        ];
        for headers in foreign {
            assert_eq!(status(&rig, headers).await, 403, "{headers:?}");
        }
        assert_eq!(rig.total().await, 0);
        assert_eq!(status(&rig, &[("origin", &own), ("sec-fetch-site", "same-origin")]).await, 200);

        let preflight =
            rig.request(Method::OPTIONS, "agents/ann").header("origin", "https://other.example");
        assert!(
            !preflight.send().await.unwrap().headers().contains_key("access-control-allow-origin")
        );
    }
}

#[tokio::test]
async fn by_default_only_loopback_names_are_served() {
    let (closed, open) =
        (rig(Config::default()).await, rig(Config::default().open_to_anyone()).await);
    for (host, by_default) in [
        ("LocalHost:1", 200),
        ("[::1]:1", 200),
        ("[::1]", 200),
        ("farm.example", 403),
        ("192.0.2.1", 403),
    ] {
        assert_eq!(status(&closed, &[("host", host)]).await, by_default, "{host}");
        assert_eq!(status(&open, &[("host", host)]).await, 200, "{host}");
    }
    let odd = open.request(Method::GET, "agents/ann").header("host", "a> <b");
    assert_refused(answer(odd).await, 400, "is not a host");
}

#[tokio::test]
async fn a_public_url_is_served_and_is_in_links() {
    let rig = rig(Config::default().public_url("https://farm.example/api/")).await;
    assert_eq!(
        status(&rig, &[("host", "farm.example"), ("origin", "https://farm.example")]).await,
        200
    );
    assert_eq!(rig.get("agents/ann").await.1["@id"], "https://farm.example/api/ajan/agents/ann");
}

#[tokio::test]
async fn a_nested_router_refuses_a_client_that_is_said_to_be_elsewhere() {
    let rig = Rig::new().await;
    let elsewhere = axum::Extension(ConnectInfo(SocketAddr::from(([192, 0, 2, 1], 1))));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/ajan/ping", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, rig.service.router::<()>().layer(elsewhere)).into_future());
    let request = rig.client.get(url).header("accept", "application/json");
    assert_refused(answer(request).await, 403, "for loopback only");
}

#[tokio::test]
async fn a_closed_server_refuses_connections_and_its_agents_run_on() {
    let rig = Rig::new().await;
    let ping = rig.request(Method::GET, "ping");
    rig.server.close().await;
    assert!(ping.send().await.unwrap_err().is_connect());
    assert_eq!(rig.system.population(), 1);
}

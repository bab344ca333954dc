//! Who may read and drive an inspector.

use agentdsl::inspector::Inspector;
use agentdsl::prelude::*;
use serde_json::json;

use super::agents::Clerk;
use super::client::Client;

#[test]
fn only_its_own_page_reads_or_drives_it() {
    let mut sim = Sim::new(0);
    let clerk = sim.spawn("confidant", Clerk::new()).unwrap();
    let inspector = Inspector::serve(&sim).unwrap();
    let client = Client::of(&inspector);
    let (own, stop) = (&client.host, client.addressed(json!({ "stop_agent": 1 })).to_string());
    assert!(own.starts_with("127.0.0.1:"));

    for headers in [
        format!("host: {own}\r\norigin: http://elsewhere.example"),
        format!("host: {own}\r\norigin: http://127.0.0.1:1"),
        format!("host: {own}\r\norigin: null"),
        format!("host: {own}\r\nsec-fetch-site: cross-site"),
        "host: rebound.example\r\norigin: http://rebound.example".into(),
        "host: localhost.rebound.example".into(),
    ] {
        assert_eq!(client.exchange("POST /news", &headers, "{}").0, 403, "{headers}");
        assert_eq!(client.exchange("POST /command", &headers, &stop).0, 403, "{headers}");
    }
    assert_eq!(client.exchange("GET /", "host: rebound.example", "").0, 403);
    assert_eq!(client.exchange("GET /news", "host: localhost", "{}").0, 405);
    assert_eq!(client.exchange("GET /command", "host: localhost", &stop).0, 405);

    let (status, head, page) = client.exchange("GET /", "host: localhost", "");
    assert_eq!(status, 200);
    assert!(
        head.contains("default-src 'none'") && head.contains("frame-ancestors 'none'"),
        "{head}"
    );
    assert!(!head.contains("unsafe") && !page.contains("confidant"));

    drop(inspector);
    sim.run().unwrap();
    assert!(clerk.peer().is_alive());
}

#[tokio::test]
async fn a_command_that_makes_no_sense_is_refused_with_the_reason() {
    let system = System::new();
    let inspector = Inspector::serve(&system).unwrap();
    let client = Client::of(&inspector);
    for (command, why) in [
        (json!({ "sim": "pause" }), "only a `Sim` can be paused or stepped"),
        (json!({ "sim": { "run": 0 } }), "the speed must be above zero"),
        (json!({ "stop_agent": 9 }), "that agent has ended"),
        (json!({ "stop_behaviour": 9 }), "that behaviour has ended"),
    ] {
        assert_eq!(client.post("/command", &client.addressed(command)), (409, why.into()));
    }
    let stale = json!(["an earlier run", { "stop_agent": 1 }]);
    assert_eq!(client.post("/command", &stale), (409, "that run has ended".into()));
    assert_eq!(client.post("/news", &json!({ "agent": "ann" })).0, 400);
    assert_eq!(client.post("/news", &json!("x".repeat(5000))).0, 413);
}

#[test]
fn its_port_is_held_until_it_is_dropped() {
    let sim = Sim::new(0);
    let inspector = Inspector::serve(&sim).unwrap();
    let port = Client::of(&inspector).host.rsplit(':').next().unwrap().parse().unwrap();
    let refused = Inspector::serve_on(&sim, port).unwrap_err().to_string();
    assert!(refused.contains(&format!("port {port}")) && refused.contains("choose another"));
    drop(inspector);
    assert!(Inspector::serve_on(&sim, port).unwrap().url().ends_with(&format!(":{port}/")));
}

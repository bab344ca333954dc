//! Posting to endpoints: what a 200 promises, and what is refused.

use std::sync::Arc;

use agentdsl::http::Config;
use agentdsl::millis;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::rig::{Rig, answer, assert_refused};

#[tokio::test]
async fn a_reply_or_a_failure_is_the_response() {
    let rig = Rig::new().await;
    assert_eq!(rig.post("add", "\u{feff}7\r\n").await, (200, Value::Null));
    assert_eq!(rig.post("divide%20it", r#"{"by": 2}"#).await, (200, json!({ "whole": 3 })));
    assert_eq!(rig.post("divide+it", r#"{"by": 0}"#).await, (500, json!("division by zero")));
    assert_refused(rig.post("divide+it", r#"{"by": 100}"#).await, 422, "no plan applies");
}

#[tokio::test]
async fn a_bad_request_names_its_cause_and_reaches_no_plan() {
    let rig = Rig::with(agentdsl::Config::default(), Config::default().body_limit(100)).await;
    assert_refused(rig.post("ad", 1).await, 400, "no capability `ad`; it has `add`, `divide it`");
    assert_refused(answer(rig.json("agents/ann", 1)).await, 400, "add `?capability=name`");
    assert_refused(rig.post("add", "\n\"one\"").await, 400, "expected u32 at line 2");
    assert_refused(rig.post("add", "").await, 400, "the body is empty");
    assert_refused(rig.post("add", format!("{:101}", 1)).await, 413, "limit of 100 bytes");
    let form = rig.request(Method::POST, "agents/ann?capability=add").body("1");
    assert_refused(
        answer(form.header("content-type", "text/plain")).await,
        415,
        "`application/json`",
    );

    assert_eq!(rig.post("add", format!("{:100}", 2)).await.0, 200);
    assert_eq!(rig.total().await, 2);
}

/// The status of a request that is written as it is, and never finished.
async fn raw(rig: &Rig, rest: &'static str) -> String {
    use std::io::{Read, Write};
    let mut socket = std::net::TcpStream::connect(rig.server.address()).unwrap();
    let head = "POST /ajan/agents/ann?capability=note HTTP/1.1\r\nHost: localhost\r\n";
    let exchange = tokio::task::spawn_blocking(move || {
        let mut line = [0; 12];
        socket.write_all(format!("{head}{rest}").as_bytes()).unwrap();
        socket.read_exact(&mut line).unwrap();
        String::from_utf8_lossy(&line[9..]).into_owned()
    });
    exchange.await.unwrap()
}

#[tokio::test]
async fn a_body_that_grows_or_stalls_and_a_plan_that_stalls_are_cut_off() {
    let config = Config::default().body_limit(4).timeout(millis(200));
    let rig = Rig::with(agentdsl::Config::default(), config).await;
    assert_eq!(
        raw(&rig, "Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n3\r\ndef\r\n").await,
        "413"
    );
    assert_eq!(raw(&rig, "Content-Length: 4\r\n\r\nab").await, "408");
    assert_refused(rig.post("slow", "").await, 504, "did not answer within 200ms");
    assert!(rig.desk.notes.lock().unwrap().is_empty());
}

#[tokio::test]
async fn a_string_comes_as_json_or_as_text() {
    let rig = Rig::new().await;
    let note = |media_type: &str, body: &[u8]| {
        let request = rig.request(Method::POST, "agents/ann?capability=note");
        answer(request.header("content-type", media_type).body(body.to_vec()))
    };
    let large = "x".repeat(100_000);
    note("text/csv; charset=\"UTF-8\"", "zwölf,1".as_bytes()).await;
    note("Application/JSON; charset=ISO-8859-1", b"\"two\"").await;
    note("text/plain", large.as_bytes()).await;
    assert_refused(note("text/plain; charset=ISO-8859-1", b"zw\xf6lf").await, 415, "send UTF-8");
    assert_refused(note("text/plain", b"zw\xf6lf").await, 400, "not UTF-8");
    rig.total().await;
    assert_eq!(*rig.desk.notes.lock().unwrap(), ["zwölf,1", "two", &large]);
}

#[tokio::test]
async fn a_full_mailbox_answers_503_and_loses_nothing_that_it_took() {
    let rig = Rig::with(agentdsl::Config::default().backlog(3), Config::default()).await;
    let mut statuses = vec![rig.post("hold", "").await.0];
    for n in 1..5 {
        statuses.push(rig.post("add", n).await.0);
    }
    assert_eq!(statuses, [200, 200, 200, 503, 503]);
    assert_refused(rig.post("divide+it", r#"{"by": 1}"#).await, 503, "is full");
    let refused = rig.json("agents/ann?capability=add", 9).send().await.unwrap();
    assert_eq!(refused.headers()["retry-after"], "1");

    rig.desk.gate.add_permits(1);
    answer(rig.request(Method::DELETE, "agents/ann")).await;
    assert_eq!(*rig.desk.added.lock().unwrap(), [1, 2]);
}

/// Each of 64 clients posts numbers of its own. Client 0 deletes the agent before its number
/// `last`. It gives those that got a 200, and how many did not.
async fn storm(rig: &Arc<Rig>, last: u32) -> (Vec<u32>, usize) {
    let client = |client: u32| {
        let rig = rig.clone();
        async move {
            let mut statuses = Vec::new();
            for n in client * 20..(client + 1) * 20 {
                if n == last {
                    assert_eq!(answer(rig.request(Method::DELETE, "agents/ann")).await.0, 200);
                }
                statuses.push((n, rig.post("add", n).await.0));
            }
            statuses
        }
    };
    let statuses = (0..64).map(client).collect::<JoinSet<_>>().join_all().await.concat();
    let (taken, refused): (Vec<_>, Vec<_>) = statuses.into_iter().partition(|it| it.1 == 200);
    assert!(refused.iter().all(|it| [404, 503].contains(&it.1)), "{refused:?}");
    (sorted(taken.into_iter().map(|it| it.0).collect()), refused.len())
}

fn sorted(mut numbers: Vec<u32>) -> Vec<u32> {
    numbers.sort_unstable();
    numbers
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn with_64_clients_each_request_that_got_200_is_handled_exactly_once() {
    for (backlog, last) in [(10_000, u32::MAX), (2, u32::MAX), (10_000, 5)] {
        let rig = Rig::with(agentdsl::Config::default().backlog(backlog), Config::default()).await;
        let rig = Arc::new(rig);
        let (taken, refused) = storm(&rig, last).await;
        rig.system.shutdown().await;
        assert_eq!(sorted(rig.desk.added.lock().unwrap().clone()), taken);
        assert!(!taken.is_empty() && (backlog == 2 || (refused == 0) == (last == u32::MAX)));
    }
}

#[tokio::test]
async fn an_agent_that_is_stopping_takes_no_more() {
    let rig = Rig::new().await;
    rig.post("hold", "").await;
    rig.system.lookup("ann").unwrap().stop();
    assert_refused(rig.post("add", 1).await, 503, "`ann` is stopping");
}

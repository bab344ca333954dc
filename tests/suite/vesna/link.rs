//! An engine that is late, goes away or talks nonsense.

use agentdsl::prelude::*;
use agentdsl::vesna::{Address, Body, BodyError, RemoteBody};
use futures_util::SinkExt;

use super::minds::cause;
use super::rig::{ARRIVED, Engine, Mind, closed_port, soon};

#[tokio::test]
async fn an_action_waits_for_a_late_engine_and_a_cancelled_one_is_never_sent() {
    let (port, address) = closed_port();
    let mind = Mind::new(RemoteBody::new(address.into()));
    mind.body.walk_to("nowhere").within(millis(100)).await.unwrap_err();
    mind.body.grab("nothing").within(millis(10)).await.unwrap_err();
    let jump = mind.body.jump();

    let mut engine = Engine::accept(&port.listen(8).unwrap()).await;
    assert_eq!(engine.receive().await["type"], "jump");
    soon(jump).await.unwrap();
    mind.walk_with(&mut engine).await;
    assert_eq!(mind.finish().await, [""; 0]);
}

#[tokio::test]
async fn an_engine_that_never_comes_is_named() {
    let (_port, address) = closed_port();
    let mind = Mind::new(RemoteBody::new(address.into()).connect_timeout(millis(50)));
    for action in [mind.body.walk_to("hall"), mind.body.jump()] {
        let why = cause(soon(action).await.unwrap_err());
        assert!(
            why.starts_with(&format!("no link to the engine after 50ms: ws://{address}")),
            "{why}"
        );
    }
    assert_eq!(mind.finish().await, [""; 0]);
}

#[tokio::test]
async fn a_dropped_link_fails_the_walk_in_hand_and_the_next_goes_on_a_new_one() {
    let (mind, mut engine, listener) = Mind::connected().await;
    for says_goodbye in [false, true] {
        let walk = mind.body.walk_to("attic");
        engine.receive().await;
        if says_goodbye {
            engine.0.close(None).await.unwrap();
        }
        drop(engine);
        let failure = soon(walk).await.unwrap_err();
        assert!(
            matches!(failure.cause().downcast_ref(), Some(BodyError::LinkLost(_))),
            "{failure}"
        );

        engine = Engine::accept(&listener).await;
        mind.walk_with(&mut engine).await;
    }
    assert_eq!(mind.finish().await, [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_signal_that_comes_at_once_is_never_missed() {
    let (mind, mut engine, _listener) = Mind::connected().await;
    for _ in 0..500 {
        mind.walk_with(&mut engine).await;
    }
    assert_eq!(mind.noticed().await.len(), 500);
    assert_eq!(mind.finish().await, [""; 0]);
}

#[tokio::test]
async fn a_bad_frame_is_reported_and_the_walk_in_hand_goes_on() {
    let (mind, mut engine, _listener) = Mind::connected().await;
    let walk = mind.body.walk_to("attic");
    engine.receive().await;
    let deep = format!(r#"{{"type":"sight","data":{{"id":{}"#, "[".repeat(10_000));
    let frames: [(&[u8], &str); 9] = [
        (b"", "EOF"),
        (b"hello", "expected value"),
        (b"\xff\xfe", "expected value"),
        (b"7", "expected an object with `type` and `data`"),
        (br#"{"type":"signal"}"#, "missing field `data`"),
        (br#"{"type":"smell","data":{}}"#, "`smell`, expected `signal` or `sight`"),
        (br#"{"type":"signal","data":{"type":"movement"}}"#, "missing field `status`"),
        (br#"{"type":"sight","data":{"sight":"Desk","id":"7"}}"#, "invalid type: string"),
        (deep.as_bytes(), "recursion limit"),
    ];
    for (frame, _) in frames {
        engine.send(frame.to_vec()).await;
    }
    engine.send(ARRIVED).await;
    soon(walk).await.unwrap();
    assert_eq!(mind.noticed().await, ["movement(completed, destination_reached)"]);

    let reports = mind.finish().await;
    assert_eq!(reports.len(), frames.len(), "{reports:#?}");
    for (report, (_, why)) in reports.iter().zip(frames) {
        assert!(
            report.starts_with("refused a frame from ws://") && report.contains(why),
            "{report}"
        );
    }
}

#[tokio::test]
async fn a_flood_of_bad_frames_makes_few_reports() {
    let (mind, mut engine, _listener) = Mind::connected().await;
    for _ in 0..100 {
        engine.send("?").await;
    }
    mind.walk_with(&mut engine).await;
    let reports = mind.finish().await;
    assert_eq!(reports[20..], ["80 more network problems were not reported one by one"]);
}

#[tokio::test]
async fn a_frame_past_the_limit_is_reported_and_the_body_connects_again() {
    let (mut mind, mut engine, listener) = Mind::connected().await;
    // The body may hang up before it has all been written.
    _ = engine.0.send(" ".repeat((1 << 20) + 1).into()).await;
    let report = soon(mind.reports.recv()).await.unwrap();
    assert!(report.contains("1048577 > 1048576"), "{report}");
    mind.walk_with(&mut Engine::accept(&listener).await).await;
    assert_eq!(mind.finish().await, [""; 0]);
}

#[tokio::test]
async fn a_body_ends_with_its_mind_and_says_goodbye() {
    let (mind, mut engine, _listener) = Mind::connected().await;
    mind.walk_with(&mut engine).await;
    mind.watcher.stop();
    assert!(engine.frame().await.is_close());
    soon(mind.system.ended()).await;
    assert_eq!(mind.finish().await, [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_engine_that_talks_on_through_a_shutdown_causes_no_report() {
    for stops_mind_first in [false, true].repeat(25) {
        let (mind, mut engine, _listener) = Mind::connected().await;
        tokio::spawn(async move { while engine.0.send(ARRIVED.into()).await.is_ok() {} });
        while mind.noticed().await.is_empty() {}
        if stops_mind_first {
            mind.watcher.stop();
            soon(mind.system.ended()).await;
        }
        assert_eq!(mind.finish().await, [""; 0]);
    }
}

#[test]
fn a_remote_body_in_a_sim_says_what_to_use() {
    let mut sim = Sim::new(0);
    let address = "127.0.0.1:9".parse().unwrap();
    Body::from(sim.spawn("body", RemoteBody::new(address)).unwrap()).jump();
    let error = sim.run().unwrap_err().to_string();
    assert!(error.contains("in a `Sim`, use a `SimulatedBody`"), "{error}");
}

#[test]
fn an_address_is_a_host_and_a_port() {
    let read =
        |text: &str| text.parse::<Address>().map(|it| it.to_string()).map_err(|it| it.to_string());
    for (text, url) in [
        ("ws://127.0.0.1:9080", "ws://127.0.0.1:9080"),
        (" localhost:9080\n", "ws://localhost:9080"),
        ("WS://[::1]:9080/ann", "ws://[::1]:9080/ann"),
    ] {
        assert_eq!(read(text).unwrap(), url);
    }
    for (text, why) in [
        ("wss://localhost:9080", "without TLS"),
        ("localhost", "needs a port"),
        ("localhost:65536", "needs a port"),
        (":9080", "no host"),
        ("my host:9080", "not a URL"),
    ] {
        assert!(read(text).unwrap_err().contains(why), "{:?}", read(text));
    }
}

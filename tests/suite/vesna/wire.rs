//! Every message of VEsNA's protocol, as the JSON that its own sources use.

use agentdsl::vesna::{Action, Direction, Interaction, json};

use super::rig::{ARRIVED, Mind, soon};

#[tokio::test]
async fn every_walk_is_sent_and_ends_with_its_signal() {
    let (mind, mut engine, _listener) = Mind::connected().await;
    let body = &mind.body;
    for (walk, data) in [
        (body.step(), json!({"type": "step"})),
        (body.step_by(2.5), json!({"type": "step", "length": 2.5})),
        (body.walk_to("corridor"), json!({"type": "goto", "target": "corridor"})),
        (body.walk_to(("Desk", 123)), json!({"type": "goto", "target": "Desk", "id": 123})),
    ] {
        let expected = json!({"sender": "ann", "receiver": "body", "type": "walk", "data": data});
        assert_eq!(engine.receive().await, expected);
        assert!(!walk.is_finished());
        engine.send(ARRIVED).await;
        soon(walk).await.unwrap();
    }
    assert_eq!(mind.finish().await, [""; 0]);
}

#[tokio::test]
async fn every_other_action_is_sent_and_needs_no_answer() {
    let (mind, mut engine, _listener) = Mind::connected().await;
    let body = &mind.body;
    let turn = |side| json!({"type": "direction", "direction": side});
    let with = |how, name| json!({"type": how, "art_name": name});
    for (action, kind, data) in [
        (body.rotate(Direction::Left), "rotate", turn("left")),
        (body.rotate(Direction::Right), "rotate", turn("right")),
        (body.rotate(Direction::Forward), "rotate", turn("forward")),
        (body.rotate(Direction::Backward), "rotate", turn("backward")),
        (body.look_at("bench"), "rotate", json!({"type": "lookat", "target": "bench"})),
        (
            body.look_at(("bench", 7)),
            "rotate",
            json!({"type": "lookat", "target": "bench", "id": 7}),
        ),
        (body.jump(), "jump", json!({})),
        (body.grab("cup1"), "interact", with("grab", "cup1")),
        (body.release("cup1"), "interact", with("release", "cup1")),
        (
            body.interact(Interaction::Use, "coffee_machine"),
            "interact",
            with("use", "coffee_machine"),
        ),
        (
            body.interact(Interaction::Free, "coffee_machine"),
            "interact",
            with("free", "coffee_machine"),
        ),
    ] {
        soon(action).await.unwrap();
        let expected = json!({"sender": "ann", "receiver": "body", "type": kind, "data": data});
        assert_eq!(engine.receive().await, expected);
    }
    assert_eq!(mind.finish().await, [""; 0]);
}

#[tokio::test]
async fn signals_and_sights_reach_the_mind_from_text_and_binary_frames() {
    let (mind, mut engine, _listener) = Mind::connected().await;
    let from_body = |kind, data| {
        json!({"sender": "body", "receiver": "vesna", "type": kind, "data": data}).to_string()
    };
    let alarm = from_body("signal", json!({"type": "alarm", "status": "on", "reason": "fumée"}));
    engine.send(from_body("sight", json!({"sight": "Desk", "id": 123}))).await;
    engine.send(from_body("sight", json!({"sight": "Far", "id": i64::MIN})).into_bytes()).await;
    engine.send(alarm.clone()).await;
    engine.send(alarm.into_bytes()).await;
    mind.walk_with(&mut engine).await;
    let expected = [
        "sight(Desk, 123)",
        "sight(Far, -9223372036854775808)",
        "alarm(on, fumée)",
        "alarm(on, fumée)",
        "movement(completed, destination_reached)",
    ];
    assert_eq!(mind.noticed().await, expected);
    assert_eq!(mind.finish().await, [""; 0]);
}

#[tokio::test]
async fn the_coffee_machine_is_a_body_with_messages_of_its_own() {
    let (mind, mut engine, _listener) = Mind::connected().await;
    let data = json!({"type": "make_coffee", "quantity": "espresso", "cup": "cup1"});
    let (receiver, kind) = ("artifact".into(), "interaction".into());
    soon(mind.body.act(Action::Custom { receiver, kind, data: data.clone() })).await.unwrap();
    let expected =
        json!({"sender": "ann", "receiver": "artifact", "type": "interaction", "data": data});
    assert_eq!(engine.receive().await, expected);

    let made = r#"{"sender":"artifact","receiver":"coffee_machine","type":"signal","data":
        {"type":"interaction","status":"completed","reason":"coffee_made","cup_name":"cup1"}}"#;
    engine.send(made).await;
    mind.walk_with(&mut engine).await;
    assert_eq!(mind.noticed().await[0], r#"interaction(completed, coffee_made) cup_name="cup1""#);
    assert_eq!(mind.finish().await, [""; 0]);
}

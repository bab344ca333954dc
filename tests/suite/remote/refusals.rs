//! What does not cross, and who hears of it.

use agentdsl::prelude::*;
use agentdsl::remote::transport::{Frame, Handled};
use serde_json::json;

use super::mail::{Clerk, Double, Note, Secret, clerk};
use super::wire::{LIMITS, Wire};
use crate::lines::{Lines, eventually};

#[tokio::test]
async fn what_is_not_marked_or_is_too_large_goes_back_to_its_sender() {
    let wire = Wire::default();
    let mut here = wire.process("here");
    let ann = here.network.addr::<Clerk>("away/ann").unwrap();
    let unmarked = "was not sent to `away/ann`: the agent does not mark it `#[remote]`";

    assert_eq!(ann.send(Secret).unwrap_err().to_string(), format!("`Secret` {unmarked}"));
    assert_eq!(
        ann.tell(clerk::belief::Mood(1)).unwrap_err().to_string(),
        format!("`Mood` {unmarked}")
    );
    assert_eq!(
        ann.achieve(clerk::goal::Resign).await.unwrap_err().to_string(),
        format!("`Resign` {unmarked}")
    );
    assert!(ann.ask_facts::<clerk::belief::Mood>().await.is_err());

    let refused = ann.send(Note("x".repeat(LIMITS.message_size))).unwrap_err();
    assert!(
        refused.to_string().ends_with("it is 10002 bytes, and the limit is 10000"),
        "{refused}"
    );
    assert_eq!(refused.into_message().0.len(), LIMITS.message_size);

    ann.stop();
    assert!(here.reports.next().await.ends_with("so it cannot be stopped from here"));
    assert!(wire.take_stranded().is_empty());
    assert!(
        here.network.addr::<Clerk>("ann").unwrap_err().to_string().ends_with("write `node/agent`")
    );
}

#[tokio::test]
async fn a_bad_frame_is_reported_and_bounced_and_harms_nothing() {
    let wire = Wire::default();
    let (mut here, mut there, (log, mut lines)) =
        (wire.process("here"), wire.process("there"), Lines::new());
    there.network.know::<Clerk>();
    there.system.spawn("ann", Clerk::new(log.clone())).unwrap();
    here.system.spawn("bob", Clerk::new(log)).unwrap();
    let deep = (0..200).fold(json!(0), |inner, _| json!([inner]));

    for (verb, to, name, value, why) in [
        (
            "send",
            "there/ann",
            "Secret",
            json!(null),
            "it has nothing of that name marked `#[remote]`",
        ),
        (
            "achieve",
            "there/ann",
            "resign",
            json!([]),
            "it has nothing of that name marked `#[remote]`",
        ),
        (
            "tell",
            "there/ann",
            "cheap",
            json!(["tea"]),
            "it has nothing of that name marked `#[remote]`",
        ),
        ("send", "there/nobody", "Note", json!("hello"), "there is no such agent"),
        ("send", "there/ann", "Note", json!(7), "it is ill-formed: invalid type"),
        ("tell", "there/ann", "price", deep, "it is ill-formed"),
        ("send", "there/ann", "Note", json!("x".repeat(20_000)), "the limit is 10000"),
        (
            "emit",
            "there/ann",
            "Purchase/rfq",
            json!({}),
            "it does not name one player for each role",
        ),
    ] {
        wire.inject(
            "there",
            json!({ "do": verb, "to": to, "from": "here/bob", "name": name, "value": value }),
        );
        let (reported, bounced) = (there.reports.next().await, here.reports.next().await);
        assert!(reported.starts_with("there: ") && reported.contains(why), "{reported}");
        assert!(bounced.starts_with("bob: ") && bounced.contains(why), "{bounced}");
    }
    let nobody = here.network.addr::<Clerk>("there/nobody").unwrap();
    assert_eq!(nobody.ask(Double(1)).await.unwrap_err().kind(), FailureKind::Undelivered);
    assert_eq!(here.network.addr::<Clerk>("there/ann").unwrap().ask(Double(2)).await.unwrap(), 4);
    assert_eq!(lines.so_far(), [""; 0]);
}

#[tokio::test]
async fn an_agent_whose_type_the_node_does_not_know_cannot_be_reached() {
    let wire = Wire::default();
    let (here, there) = (wire.process("here"), wire.process("there"));
    there.system.spawn("ann", Clerk::new(Lines::new().0)).unwrap();
    let refused =
        here.network.addr::<Clerk>("there/ann").unwrap().ask(Double(2)).await.unwrap_err();
    assert!(refused.to_string().ends_with("has not been passed to its node's `know`"), "{refused}");
}

#[tokio::test]
async fn senders_wait_for_the_network_and_hear_what_it_lost() {
    let wire = Wire::default();
    let mut here = wire.process("here");
    let ann = here.network.addr::<Clerk>("away/ann").unwrap();
    let note = || Note(String::new());
    let (kept, lost, asked) =
        (ann.send_acknowledged(note()), ann.send_acknowledged(note()), ann.ask(Double(1)));
    (3..LIMITS.queue).for_each(|_| ann.send(note()).unwrap());
    assert!(ann.send(note()).unwrap_err().is_full());
    let waiting = tokio::spawn(ann.send_when_ready(note()));
    tokio::task::yield_now().await;
    assert!(!waiting.is_finished());

    for (at, (_, ticket)) in wire.take_stranded().into_iter().enumerate() {
        if (1..=3).contains(&at) { ticket.failed("the link broke") } else { ticket.accepted() }
    }
    kept.await.unwrap();
    let why =
        |name| format!("the message `{name}` may not have reached `away/ann`: the link broke");
    assert_eq!(lost.await.unwrap_err().to_string(), why("Note"));
    assert_eq!(asked.await.unwrap_err().to_string(), why("double"));
    assert_eq!(here.reports.so_far(), [format!("away/ann: {}", why("Note"))]);
    eventually(waiting).await.unwrap().unwrap();

    let unanswered = ann.ask(Double(1));
    wire.take_stranded().into_iter().for_each(|(_, ticket)| ticket.accepted());
    eventually(here.network.flush()).await;
    here.exchange.end();
    assert!(unanswered.await.unwrap_err().to_string().ends_with("the node has closed"));
    assert!(!ann.peer().is_alive() && ann.send(note()).is_err());
}

#[tokio::test]
async fn each_lost_request_is_reported_though_nobody_waits_for_it() {
    let wire = Wire::default();
    let mut here = wire.process("here");
    let ann = here.network.addr::<Clerk>("away/ann").unwrap();
    (0..99).for_each(|_| drop(ann.achieve(clerk::goal::Nap)));
    wire.take_stranded().into_iter().for_each(|(_, ticket)| ticket.failed("the link broke"));
    assert_eq!(here.reports.so_far().len(), 99);
}

#[tokio::test]
async fn a_strangers_requests_cannot_grow_the_queue_without_limit() {
    let wire = Wire::default();
    let here = wire.process("here");
    here.network.know::<Clerk>();
    let ann = here.system.spawn("ann", Clerk::new(Lines::new().0)).unwrap();
    for id in 0..5 * LIMITS.queue {
        let ask = json!({ "do": "send", "to": "here/ann", "from": "away/eve", "name": "double", "id": id, "value": 1 });
        here.exchange.receive(serde_json::from_str(&ask.to_string()).unwrap(), None, None).await;
    }
    ann.ask(Double(1)).await.unwrap();
    let stranded = wire.take_stranded();
    let replies = stranded.iter().filter(|(json, _)| json.starts_with(r#"{"do":"reply""#)).count();
    assert_eq!((replies, stranded.len()), (2 * LIMITS.queue, 4 * LIMITS.queue));
}

#[tokio::test]
async fn an_address_in_a_message_does_not_lead_to_a_plan_that_is_not_marked() {
    agent! {
        struct Vault;
        on Note(_) => unreachable!(),
    }

    let wire = Wire::default();
    let mut here = wire.process("here");
    here.network.know::<Clerk>().know::<Vault>();
    here.system.spawn("ann", Clerk::new(Lines::new().0)).unwrap();
    here.system.spawn("vault", Vault::new()).unwrap();
    let value = json!({ "to": "here/vault", "copy": "here/ann" });
    wire.inject(
        "here",
        json!({ "do": "send", "to": "here/ann", "name": "Forward", "value": value }),
    );
    let report = here.reports.next().await;
    assert!(report.contains("`vault` does not mark `Note` as `#[remote]`"), "{report}");
}

agent! {
    struct Porter;
    #[remote] on Note(_) => {
        let helper = self.spawn_unnamed(Porter::new())?;
        helper.ask(Secret).await?;
    }
    on Secret => self.sleep(hours(1)).await,
}

fn note_for_porter() -> Frame {
    let note = json!({ "do": "send", "to": "here/porter", "from": "away/ann", "name": "Note", "value": "" });
    serde_json::from_str(&note.to_string()).unwrap()
}

#[tokio::test]
async fn a_frame_whose_plan_a_shutdown_cuts_short_comes_again_or_else_is_bounced() {
    let wire = Wire::default();
    let (here, (log, mut fates)) = (wire.process("here"), Lines::new());
    here.network.know::<Porter>();
    here.system.spawn("porter", Porter::new()).unwrap();
    let handled = || {
        let log = log.clone();
        Handled::new(&here.exchange, move |fate| log.say(format!("{fate:?}")))
    };
    here.exchange.receive(note_for_porter(), None, Some(handled())).await;
    while here.system.population() < 2 {
        tokio::task::yield_now().await;
    }
    here.system.shutdown().await;
    assert_eq!((fates.next().await, wire.take_stranded().len()), ("Interrupted".into(), 0));

    here.exchange.receive(note_for_porter(), None, Some(handled().only_once())).await;
    assert!(wire.take_stranded()[0].0.contains("there is no such agent"));
}

#[tokio::test(start_paused = true)]
async fn a_full_agent_holds_up_the_node_only_once() {
    let wire = Wire::default();
    let here = wire.process_on("here", System::with_config(agentdsl::Config::default().backlog(1)));
    here.network.know::<Porter>();
    here.system.spawn("porter", Porter::new()).unwrap();
    for _ in 0..5 {
        here.exchange.receive(note_for_porter(), None, None).await;
    }
    assert_eq!((here.system.now().as_secs(), wire.take_stranded().len()), (30, 4));
}

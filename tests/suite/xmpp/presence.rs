//! Subscriptions and presence between our own agents.

use agentdsl::Message;
use agentdsl::prelude::*;
use agentdsl::xmpp::{Account, Session, Show, Status};

use super::prosody::Prosody;
use super::rig::{Host, account, assert_has, config};

pub fn available(name: &str, status: &Status) -> String {
    format!("Available {{ who: {name}@localhost, status: {status:?} }}")
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn presence_is_seen_only_between_approval_and_denial() {
    let server = Prosody::start("");
    let (mut here, mut there) = (Host::new(config(&server)), Host::new(config(&server)));
    let (ann, bob) = (here.join("ann").await.session, there.join("bob").await.session);
    let busy = Status::new(Show::DoNotDisturb, "très <occupé>");
    bob.set_status(busy.clone()).unwrap();
    assert_has(bob.set_status(Status::new(Show::Away, "\u{1}")).unwrap_err(), "U+0001");
    assert_has(ann.subscribe("bob").unwrap_err(), "`bob` is no contact");

    ann.subscribe("bob@localhost").unwrap();
    there.hears(&["Requested { who: ann@localhost }"]).await;
    assert!(ann.contacts().iter().all(|contact| !contact.is_seen && contact.status.is_none()));
    bob.approve("ann@localhost").unwrap();
    here.hears(&["Approved { who: bob@localhost }", &available("bob", &busy)]).await;
    let contacts = ann.contacts().into_iter().map(|it| (it.jid, it.is_seen, it.sees_us, it.status));
    assert_eq!(Vec::from_iter(contacts), [("bob@localhost".into(), true, false, Some(busy))]);

    bob.deny("ann@localhost").unwrap();
    let news = here.heard.sorted(2).await;
    assert_eq!(news, ["Denied { who: bob@localhost }", "Unavailable { who: bob@localhost }"]);
    here.finish().await;
    there.finish().await;
}

agent! {
    struct Eager { session: Session }

    start => {
        self.post(Message::new("ann@localhost", "hello"))?;
        self.session.subscribe("ann@localhost")?;
    }
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn an_agent_that_is_logged_in_while_reserved_can_send_as_it_starts() {
    let server = Prosody::start("");
    let (mut here, there) = (Host::new(config(&server)), Host::new(config(&server)));
    here.join("ann").await;
    let place = there.system.reserve::<Eager>("eager").unwrap();
    let account = Account::new("eager@localhost/desk", "secret").register();
    let session = there.node.log_in(&place.addr(), account).await.unwrap();
    place.spawn(Eager::new(session)).unwrap();
    here.hears(&[r#"eager@localhost/desk: "hello" "" {}"#, "Requested { who: eager@localhost }"])
        .await;
    here.finish().await;
    there.finish().await;
}

agent! { struct Mute; }

#[tokio::test]
#[ignore = "needs Prosody"]
async fn an_agent_with_no_plan_for_requests_needs_approve_all() {
    let server = Prosody::start("");
    let (mut here, mut there) = (Host::new(config(&server)), Host::new(config(&server)));
    let (ann, mute) =
        (here.join("ann").await.session, there.system.spawn("mute", Mute::new()).unwrap());
    let session = there.node.log_in(&mute, account("mute")).await.unwrap();
    ann.subscribe("mute@localhost").unwrap();
    assert_has(there.reports.next().await, "left `ann@localhost` waiting to see its presence");

    session.log_out().await;
    there.node.log_in(&mute, account("mute").approve_all()).await.unwrap();
    here.hears(&["Approved { who: mute@localhost }", &available("mute", &Status::default())]).await;
    mute.stop();
    here.hears(&["Unavailable { who: mute@localhost }"]).await;
    here.finish().await;
    there.finish().await;
}

//! Connections that break, with mail under way in both directions.

use std::ops::Range;

use agentdsl::Message;
use agentdsl::prelude::*;
use agentdsl::xmpp::{Config, Show, Status};

use super::presence::available;
use super::prosody::Prosody;
use super::relay::{Relay, State};
use super::rig::{Double, Host, Member, Note, Talker, account, assert_has, config, config_via};
use crate::lines::eventually;

/// Ann is behind the relay, and Bob is not.
struct Pair {
    relay: Relay,
    here: Host,
    there: Host,
    ann: Member,
    bob: Member,
    _server: Prosody,
}

impl Pair {
    async fn new(settings: &str, adjust: impl FnOnce(Config) -> Config) -> Self {
        let server = Prosody::start(settings);
        let relay = Relay::to(server.address).await;
        let here = Host::new(adjust(config_via(&server, relay.address)));
        let there = Host::new(config(&server));
        let (ann, bob) = (here.join("ann").await, there.join("bob").await);
        Self { relay, here, there, ann, bob, _server: server }
    }

    async fn ann_sends(&self, numbers: Range<u32>) {
        send(&self.ann, self.here.remote("bob"), numbers).await;
    }

    async fn bob_sends(&self, numbers: Range<u32>) {
        send(&self.bob, self.there.remote("ann"), numbers).await;
        eventually(self.there.node.flush()).await;
    }

    async fn finish(self) {
        self.there.finish().await;
        self.here.finish().await;
    }
}

async fn send(from: &Member, to: Addr<Talker>, numbers: Range<u32>) {
    from.does(move || numbers.for_each(|n| to.send(Note(n.to_string())).unwrap())).await;
}

async fn hears_notes(host: &mut Host, from: &str, numbers: Range<u32>) {
    for n in numbers {
        assert_eq!(host.heard.next().await, format!("{from}@localhost: {n}"));
    }
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn a_link_that_is_cut_resumes_with_each_message_once_and_in_order() {
    let mut pair = Pair::new("", |config| config).await;
    // In the first, Ann's mail never reaches the server. In the second, only its receipts are lost.
    for (state, first) in [(State::Swallowing, 0), (State::Deaf, 350), (State::Swallowing, 700)] {
        let (before, during) = (first..first + 300, first + 300..first + 350);
        pair.relay.set(state).await;
        pair.ann_sends(before.clone()).await;
        pair.bob_sends(before).await;
        eventually(pair.relay.has_swallowed(50_000)).await;
        pair.relay.set(State::Cut).await;
        pair.here.hears(&["Lost"]).await;
        pair.ann_sends(during.clone()).await;
        pair.bob_sends(during).await;

        pair.relay.set(State::Open).await;
        pair.here.hears(&["Resumed"]).await;
        hears_notes(&mut pair.here, "bob", first..first + 350).await;
        hears_notes(&mut pair.there, "ann", first..first + 350).await;
        // The server holds only 500 stanzas for Ann, so her count must reach it before the next cut.
        let ann = pair.there.remote("ann");
        assert_eq!(pair.bob.does(move || ann.ask(Double(1))).await.await.unwrap(), 2);
    }
    pair.finish().await;
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn a_link_that_falls_silent_is_noticed_and_replaced() {
    let mut pair = Pair::new("", |config| config.keep_alive(millis(100)).timeout(secs(4))).await;
    pair.relay.set(State::Swallowing).await;
    pair.ann_sends(0..3).await;
    pair.here.hears(&["Lost"]).await;
    pair.relay.set(State::Open).await;
    pair.here.hears(&["Resumed"]).await;
    hears_notes(&mut pair.there, "ann", 0..3).await;
    pair.finish().await;
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn when_resumption_fails_mail_in_doubt_is_reported_and_the_rest_is_sent() {
    let mut pair = Pair::new("smacks_hibernation_time = 0.1", |config| config).await;
    let away = Status::new(Show::Away, "lunch");
    pair.ann.session.set_status(away.clone()).unwrap();
    pair.bob.session.subscribe("ann@localhost").unwrap();
    pair.here.hears(&["Requested { who: bob@localhost }"]).await;
    pair.ann.session.approve("bob@localhost").unwrap();
    pair.there.hears(&["Approved { who: ann@localhost }", &available("ann", &away)]).await;

    // Ann takes this, but the server never learns that she has, and so stores it for her.
    pair.relay.set(State::Mute).await;
    pair.bob_sends(0..1).await;
    hears_notes(&mut pair.here, "bob", 0..1).await;
    let bob = pair.here.remote("bob");
    let ask = pair.ann.does(move || {
        bob.send(Note("x".repeat(5000))).unwrap();
        bob.ask(Double(1))
    });
    let ask = ask.await;
    eventually(pair.relay.has_swallowed(5000)).await;
    pair.relay.set(State::Cut).await;
    pair.here.hears(&["Lost"]).await;
    pair.there.hears(&["Unavailable { who: ann@localhost }"]).await;
    pair.ann_sends(1..3).await;
    pair.bob_sends(1..3).await;

    pair.relay.set(State::Open).await;
    assert_has(eventually(ask).await.unwrap_err(), "the session could not be resumed");
    assert_has(pair.here.reports.next().await, "ann: `ann@localhost` could not resume its session");
    assert_has(
        pair.here.reports.next().await,
        "ann: the message `Note` may not have reached `bob@",
    );
    pair.here.hears(&["Renewed"]).await;
    hears_notes(&mut pair.here, "bob", 1..3).await;
    pair.there.hears(&[&available("ann", &away)]).await;
    hears_notes(&mut pair.there, "ann", 1..3).await;
    pair.finish().await;
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn more_mail_than_the_server_holds_for_a_broken_link_is_reported() {
    let mut pair = Pair::new("smacks_max_queue_size = 5", |config| config).await;
    pair.relay.set(State::Cut).await;
    pair.here.hears(&["Lost"]).await;
    pair.bob_sends(0..20).await;
    pair.relay.set(State::Open).await;
    assert_has(pair.here.reports.next().await, "mail for it may have been lost");
    pair.here.hears(&["Renewed"]).await;
    pair.ann_sends(0..1).await;
    hears_notes(&mut pair.there, "ann", 0..1).await;
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn closing_with_no_connection_reports_what_is_left() {
    let mut pair = Pair::new("", |config| config.timeout(secs(4))).await;
    pair.relay.set(State::Cut).await;
    pair.here.hears(&["Lost"]).await;
    pair.ann_sends(0..1).await;
    eventually(pair.here.node.close()).await;
    let reports = pair.here.reports.so_far().join("\n");
    assert_has(
        reports,
        "`Note` may not have reached `bob@localhost`: its sender logged out with no",
    );
    pair.finish().await;
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn after_the_server_restarts_an_agent_logs_in_again_unless_its_account_has_gone() {
    let mut server = Prosody::start("");
    let mut host = Host::new(config(&server));
    let ann = host.join("ann").await;
    server.restart(true);
    host.hears(&["Lost", "Renewed"]).await;
    assert_has(host.reports.next().await, "could not resume its session");
    host.node.log_in_outside(account("main")).await.unwrap();
    let main = host.remote("main");
    let failure = ann.does(move || main.ask(Double(1))).await.await.unwrap_err();
    assert_has(failure, "there is no such agent");
    assert_has(host.reports.next().await, "there is no such agent");

    eventually(host.node.flush()).await;
    server.restart(false);
    host.hears(&["Lost", "Refused"]).await;
    for report in host.reports.sorted(2).await {
        assert_has(report, "authentication failed");
    }
    let failure = ann.post(Message::new("bob@localhost", "")).await.unwrap_err();
    assert_has(failure, "`ann` is not logged in");
    host.finish().await;
}

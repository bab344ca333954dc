//! Mail between our own agents, and what becomes of mail that cannot go.

use agentdsl::Message;
use agentdsl::prelude::*;

use super::prosody::Prosody;
use super::rig::{Double, Host, Note, account, assert_has, config, talker};
use crate::lines::{Say, eventually};

const WITHOUT_RESUMPTION: &str = r#"modules_disabled = { "s2s", "s2s_auth_certs", "smacks" }"#;

#[tokio::test]
#[ignore = "needs Prosody"]
async fn sending_asking_goals_and_beliefs_work_with_or_without_stream_management() {
    for settings in ["", WITHOUT_RESUMPTION] {
        let server = Prosody::start(settings);
        let (here, mut there) = (Host::new(config(&server)), Host::new(config(&server)));
        there.join("bob").await;
        let bob = here.remote("Bob");
        assert_has(bob.send(Double(1)).unwrap_err(), "call `log_in_outside` first");
        here.node.log_in_outside(account("main")).await.unwrap();

        let text = "<a>&amp;]]> \r\n\0\u{1}\u{ffff} größe 🦀";
        bob.send_acknowledged(Note(text.into())).await.unwrap();
        bob.tell(talker::belief::Price("tea".into(), 4)).unwrap();
        assert_eq!(bob.ask(Double(21)).await.unwrap(), 42);
        let prices = bob.ask_facts::<talker::belief::Price>().await.unwrap();
        assert_eq!(prices, [talker::belief::Price("tea".into(), 4)]);
        bob.untell(talker::belief::Price("tea".into(), 4)).unwrap();
        let nap = bob.achieve(talker::goal::Nap);
        let note = format!("main@localhost: {text}");
        there.hears(&[&note, "main@localhost says tea is 4", "no tea", "asleep"]).await;
        nap.cancel();
        there.hears(&["woken"]).await;

        let failure = here.remote("nobody").ask(Double(1)).await.unwrap_err();
        assert_eq!(failure.kind(), FailureKind::Undelivered);
        assert_has(failure, "the server returned it (service-unavailable)");
        here.finish().await;
        there.finish().await;
    }
}

protocol! {
    pub Pricing {
        roles Buyer, Seller
        parameters out id: u32 key, out price: u32

        Buyer -> Seller: rfq[out id]
        Seller -> Buyer: quote[in id, out price]
    }
}

agent! {
    struct Customer { log: Say }
    plays pricing::Buyer;

    on enabled pricing::Rfq(form) => self.emit(form.id(1))?,
    on received pricing::Quote { price, .. } from who => self.log.say(format!("{who} asks {price}")),
}

agent! {
    struct Shop;
    plays pricing::Seller;

    on enabled pricing::Quote(form) => self.emit(form.price(3))?,
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn roles_are_played_and_what_is_not_marked_is_refused() {
    let server = Prosody::start("");
    let (mut town, mut mall) = (Host::new(config(&server)), Host::new(config(&server)));
    let ann = town.system.spawn("ann", Customer::new(town.log.clone())).unwrap();
    let shop = mall.system.spawn("shop", Shop::new()).unwrap();
    town.node.log_in(&ann, account("ann")).await.unwrap();
    mall.node.log_in(&shop, account("shop")).await.unwrap();
    let (buyer, seller) = (mall.node.at("ann@localhost"), town.node.at("shop@localhost"));
    let space = || Space::<pricing::Protocol>::new("market");
    space()
        .cast(pricing::Seller, &shop)
        .cast_remote(pricing::Buyer, buyer.unwrap())
        .open()
        .unwrap();
    space()
        .cast(pricing::Buyer, &ann)
        .cast_remote(pricing::Seller, seller.unwrap())
        .open()
        .unwrap();
    town.hears(&["shop@localhost asks 3"]).await;

    town.join("bob").await.post(Message::new("shop@localhost", "hello")).await.unwrap();
    let refusal = "`shop@localhost` refused the message `Message`: it has nothing of that name";
    assert_has(mall.reports.next().await, refusal);
    assert_has(town.reports.next().await, &format!("bob: `shop@localhost` says: {refusal}"));
    town.finish().await;
    mall.finish().await;
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn what_would_cost_the_connection_is_refused_before_it_is_sent() {
    let server = Prosody::start("");
    let (here, mut there) = (Host::new(config(&server)), Host::new(config(&server)));
    let (ann, _) = (here.join("ann").await, there.join("bob").await);
    let to_bob = |body: &str| Message::new("bob@localhost", body);
    for (message, why) in [
        (to_bob("a\u{1}"), "its body has the character U+0001, which XML cannot carry"),
        (to_bob("").thread("\0"), "its thread has the character U+0000"),
        (to_bob("").meta("k", "\u{fffe}"), "its metadata `k` has the character U+FFFE"),
        (to_bob("").meta("a\nb", ""), "a metadata key must be one line"),
        (to_bob("").meta("k".repeat(9000), ""), "of at most 1024 bytes"),
        (to_bob("").meta("_thread_node", "t"), "is reserved"),
        (to_bob(&"&".repeat(60_000)), "and the limit is 262144"),
        (Message::new("bob", ""), "no agent is named `bob`"),
    ] {
        assert_has(ann.post(message).await.unwrap_err(), why);
    }

    // The largest that is let through is one that the server takes.
    let refusal = ann.post(to_bob(&"x".repeat(300_000))).await.unwrap_err().to_string();
    let size: usize = refusal.split(' ').find_map(|word| word.parse().ok()).unwrap();
    let largest = "x".repeat(300_000 - (size - 262_144));
    assert!(ann.post(to_bob(&format!("{largest}x"))).await.is_err());
    ann.post(to_bob(&largest)).await.unwrap();
    let forged = Message { sender: "eve@localhost".into(), ..to_bob("</body>").thread("t") };
    ann.post(forged.meta("'k\"", "")).await.unwrap();
    let largest = format!(r#"ann@localhost/agentdsl: "{largest}" "" {{}}"#);
    there.hears(&[&largest, r#"ann@localhost/agentdsl: "</body>" "t" {"'k\"": ""}"#]).await;
    here.finish().await;
    there.finish().await;
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn a_bounce_is_reported_to_its_sender() {
    let server = Prosody::start("");
    let mut host = Host::new(config(&server));
    let ann = host.join("ann").await;
    for to in ["nobody@localhost", "nobody@localhost/phone", "bob@unserved.test"] {
        ann.post(Message::new(to, "hello")).await.unwrap();
        let report = host.reports.next().await;
        assert_has(&report, "ann: the message `Message` may not have reached `");
        assert_has(&report, "the server returned it");
    }
    host.finish().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs Prosody"]
async fn an_agent_that_ends_sends_what_is_left_and_mail_for_it_waits() {
    let server = Prosody::start("");
    let (mut here, mut there) = (Host::new(config(&server)), Host::new(config(&server)));
    let (ann, bob) = (here.join("ann").await, there.join("bob").await);
    bob.session.log_out().await;
    let to = here.remote("bob");
    ann.does(move || (0..3).for_each(|n| to.send(Note(n.to_string())).unwrap())).await;
    there.node.log_in_outside(account("main")).await.unwrap();
    let nap = there.remote("ann").achieve(talker::goal::Nap);
    here.hears(&["asleep"]).await;
    ann.addr.stop();
    here.hears(&["woken"]).await;
    assert_eq!(eventually(nap.into_future()).await.unwrap_err().kind(), FailureKind::Cancelled);

    there.node.log_in(&bob.addr, account("bob")).await.unwrap();
    there.hears(&["ann@localhost: 0", "ann@localhost: 1", "ann@localhost: 2"]).await;
    here.finish().await;
    there.finish().await;
}

agent! {
    struct Slow { log: Say }
    #[remote] on Note(text) => {
        self.sleep(millis(1)).await;
        self.log.say(text);
    }
}

#[tokio::test]
#[ignore = "needs Prosody"]
async fn a_full_queue_holds_the_sender_and_a_full_backlog_loses_nothing() {
    let server = Prosody::start("");
    let here = Host::new(config(&server).queue(100));
    let cramped = System::with_config(agentdsl::Config::default().backlog(8));
    let mut there = Host::on(cramped, config(&server));
    let slow = there.system.spawn("slow", Slow::new(there.log.clone())).unwrap();
    there.node.log_in(&slow, account("slow")).await.unwrap();
    here.node.log_in_outside(account("main")).await.unwrap();

    let slow = here.node.addr::<Slow>("slow@localhost").unwrap();
    let note = |n: usize| Note(format!("{n:03}"));
    (0..100).for_each(|n| slow.send(note(n)).unwrap());
    assert!(slow.send(note(100)).unwrap_err().is_full());
    for n in 100..400 {
        eventually(slow.send_when_ready(note(n))).await.unwrap();
    }
    assert_eq!(there.heard.sorted(400).await, Vec::from_iter((0..400).map(|n| note(n).0)));
    here.finish().await;
    there.finish().await;
}

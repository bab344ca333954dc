//! What can be sent, to whom, and what is refused.

use agentdsl::nats::{Config, Error, Node};
use agentdsl::prelude::*;
use serde_json::json;

use super::rig::{Clerk, Double, Process, clerk, client, note, stored};
use super::server::{JETSTREAM, Server};

async fn each_way_of_reaching_an_agent_works(settings: &str, config: Config) {
    let server = Server::start(settings);
    let mut here = Process::new("here", config.clone());
    let ann = here.clerk("there/ann");
    ann.send(note("größe\n\"before\" either has connected")).unwrap();
    here.node.connect(&server.url()).await.unwrap();
    let mut there = Process::new("there", config).at(&server.url()).await;
    assert_eq!(there.lines.next().await, "größe\n\"before\" either has connected");

    ann.tell(clerk::belief::Price("tea".into(), 4)).unwrap();
    ann.tell(clerk::belief::Price("jam".into(), 6)).unwrap();
    ann.untell(clerk::belief::Price("tea".into(), 4)).unwrap();
    let prices = ann.ask_facts::<clerk::belief::Price>().await.unwrap();
    assert_eq!(prices, [clerk::belief::Price("jam".into(), 6)]);
    assert_eq!(ann.ask(Double(21)).await.unwrap(), 42);

    let nap = ann.achieve(clerk::goal::Nap);
    assert_eq!(there.lines.next().await, "asleep");
    nap.cancel();
    assert_eq!(there.lines.next().await, "woken");

    ann.send(note("last words")).unwrap();
    here.end().await;
    assert_eq!(there.lines.next().await, "last words");
    assert_eq!(ann.send(note("too late")).unwrap_err().into_message().0, "too late");
    assert_eq!([here.reports.so_far(), there.reports.so_far()].concat(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn each_way_of_reaching_an_agent_works_through_jetstream() {
    each_way_of_reaching_an_agent_works(JETSTREAM, Config::default()).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn each_way_of_reaching_an_agent_works_without_jetstream() {
    each_way_of_reaching_an_agent_works("", Config::default().without_jetstream()).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_thousand_agents_share_one_connection_and_no_name_is_a_wildcard() {
    let server = Server::start(&format!("{JETSTREAM}\nmax_connections: 2"));
    let (here, there) =
        (Process::join(&server, "here").await, Process::join(&server, "there").await);
    let odd = ["*", ">", "a.b", "a.*", "a/b", "a b\r\nPUB x 0", "größe"].map(String::from);
    let mut clerks = Vec::new();
    for name in odd.into_iter().chain((0..1000).map(|n| n.to_string())) {
        let (log, lines) = crate::lines::Lines::new();
        there.system.spawn(&name, Clerk::new(log, there.gate.clone())).unwrap();
        here.clerk(&format!("there/{name}")).send(note(&name)).unwrap();
        clerks.push((name, lines));
    }
    here.clerk("there/ann").ask(Double(0)).await.unwrap();
    for (name, mut lines) in clerks {
        assert_eq!((lines.next().await, lines.so_far()), (name, vec![]));
    }
}

#[tokio::test]
async fn what_is_no_name_or_address_is_refused() {
    let here = Process::new("here", Config::default());
    for name in ["", "*", ">", "a.b", "a b", "a/b", "größe", &"n".repeat(65)] {
        let refusal = Node::new(&here.system, name).unwrap_err();
        assert!(
            matches!(&refusal, Error::Setting(why) if why.starts_with("a node's name")),
            "{name}"
        );
    }
    let config = Config::default().namespace("a.>");
    let refusal = Node::with_config(&here.system, "a", config).unwrap_err().to_string();
    assert!(refusal.starts_with("a namespace is made of"), "{refusal}");

    let long = format!("there/{}", "a".repeat(1024));
    for address in ["bob", "/bob", "*/", ">/bob", "a.b/bob", "bob@example.org/home", &long] {
        assert!(here.node.addr::<Clerk>(address).is_err(), "{address}");
        assert_eq!(here.system.lookup(address), None);
    }
    assert_eq!(here.system.lookup("here/ann").unwrap(), here.ann);
    assert_eq!(here.system.lookup("there/ann").unwrap(), here.clerk("there/ann"));
    assert_eq!(here.node.address_of(&here.ann).unwrap(), "here/ann");
}

agent! {
    struct Wordy { to: Addr<Clerk> }
    on _speak: () => self.to.send(note("hello"))?,
}

#[tokio::test]
async fn a_full_queue_and_a_large_message_are_given_back() {
    let mut here = Process::new("here", Config::default().queue(2).message_size(100));
    let ann = here.clerk("there/ann");
    let refusal = ann.send(note("x".repeat(99))).unwrap_err().to_string();
    assert!(refusal.ends_with("it is 101 bytes, and the limit is 100"), "{refusal}");
    let wordy = here.system.spawn("x".repeat(2000), Wordy::new(ann.clone())).unwrap();
    let refusal = wordy.ask(()).await.unwrap_err().to_string();
    assert!(refusal.contains("its sender cannot be answered"), "{refusal}");
    ann.send(note(1)).unwrap();
    let receipt = ann.send_acknowledged(note(2));
    assert!(ann.send(note(3)).unwrap_err().is_full());

    here.node.close().await;
    let lost = "the message `Note` may not have reached `there/ann`: the node has closed";
    assert_eq!(receipt.await.unwrap_err().cause().to_string(), lost);
    assert_eq!(here.reports.next().await, format!("there/ann: {lost}"));
    assert!(matches!(here.node.connect("127.0.0.1:1").await, Err(Error::Closed)));
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn the_largest_messages_arrive_in_order_among_small_ones() {
    let server = Server::start(JETSTREAM);
    let (here, mut there) =
        (Process::join(&server, "here").await, Process::join(&server, "there").await);
    let sizes = [1, 999_998, 2, 65_000, 999_998, 70_000, 3];
    sizes.iter().for_each(|size| here.clerk("there/ann").send(note("x".repeat(*size))).unwrap());
    for size in sizes {
        assert_eq!(there.lines.next().await.len(), size);
    }
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn what_is_malformed_is_reported_and_harms_nothing_beside_it() {
    let server = Server::start(JETSTREAM);
    let (mut there, other) = (Process::join(&server, "there").await, client(&server).await);
    let good = json!({ "do": "send", "to": "there/ann", "name": "Note", "value": "good" });
    let good = good.to_string();
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    for (bad, why) in [
        ("\u{0}{".to_owned(), "refused what is not a frame"),
        (good.replace("send", "steal"), "unknown variant `steal`"),
        (good.replace("Note", "Secret"), "nothing of that name marked `#[remote]`"),
        (good.replace("ann", "bob"), "there is no such agent"),
        (good.replace("\"good\"", &deep), "it is ill-formed"),
        (good.replace("\"do\"", "\"from\":\"a.>/x\",\"do\""), "whose sender is no address"),
    ] {
        let parcel = format!("{bad}\n{good}");
        other.request("agentdsl.stored.node.there", parcel.into()).await.unwrap();
        assert_eq!(there.lines.next().await, "good");
        let report = there.reports.next().await;
        assert!(report.contains(why), "{report}");
    }
    other.publish("agentdsl.bulletins", "[".into()).await.unwrap();
    assert!(there.reports.next().await.contains("refused a bulletin"));
    stored(&server, 0).await;

    let mut here = Process::join(&server, "here").await;
    here.clerk("there/bob").send(note("anyone?")).unwrap();
    let bounce = here.reports.next().await;
    assert!(bounce.ends_with("refused the message `Note`: there is no such agent"), "{bounce}");
}

//! Against unmodified SPADE and spade-bdi agents, each in a process of its own.

use agentdsl::Message;
use agentdsl::prelude::*;
use agentdsl::xmpp::{Atom, Show, Status};
use serde_json::{Value, json};

use super::presence::available;
use super::prosody::Prosody;
use super::rig::{Host, Python, account, assert_has, config};
use crate::lines::{Say, eventually};

#[path = "../../../examples/spade_chat.rs"]
#[allow(dead_code, reason = "its `main` reads the command line")]
mod spade_chat;

const TEXT: &str = "größe <&> \"世界\" 🦀\n  ok";

async fn next(python: &mut Python) -> Value {
    serde_json::from_str(&python.says.next().await).unwrap()
}

/// SPADE often says the same thing twice.
async fn until(python: &mut Python, wanted: Value) {
    while next(python).await != wanted {}
}

/// Without the resource, which the server chose.
async fn from_spade(host: &mut Host) -> String {
    let line = host.heard.next().await;
    line.strip_prefix("spade@localhost/").expect(&line).split_once(": ").unwrap().1.to_owned()
}

#[tokio::test]
#[ignore = "needs Prosody and Python"]
async fn messages_and_presence_go_both_ways() {
    let server = Prosody::start("");
    let (mut host, mut spade) = (Host::new(config(&server)), Python::peer("partner", &server));
    let ann = host.join("ann").await;
    assert_eq!(next(&mut spade).await, json!(["ready"]));

    let to_spade = |body| Message::new("spade@localhost", body);
    let metadata = json!({ "performative": "request", "größe": TEXT });
    let whole =
        to_spade(TEXT).thread("fädchen").meta("performative", "request").meta("größe", TEXT);
    ann.post(whole.clone()).await.unwrap();
    let seen = json!(["message", "ann@localhost", TEXT, "fädchen", metadata]);
    assert_eq!(next(&mut spade).await, seen);
    let rest = format!(r#""fädchen" {:?}"#, whole.metadata);
    assert_eq!(from_spade(&mut host).await, format!("{:?} {rest}", TEXT.to_uppercase()));

    let fields =
        json!({ "to": "ann@localhost", "body": TEXT, "thread": "fädchen", "metadata": metadata });
    spade.tell(json!(["send", fields]));
    assert_eq!(from_spade(&mut host).await, format!("{TEXT:?} {rest}"));

    // SPADE's reply keeps a thread that has no metadata beside it, and leaves an empty body out.
    for (message, reply) in
        [(to_spade("a").thread("t"), r#""A" "t" {}"#), (to_spade(""), r#""" "" {}"#)]
    {
        ann.post(message).await.unwrap();
        assert_eq!(from_spade(&mut host).await, reply);
    }

    // SPADE approves every request, and asks in return.
    ann.session.subscribe("spade@localhost").unwrap();
    let (approved, requested) =
        ("Approved { who: spade@localhost }", "Requested { who: spade@localhost }");
    let online = available("spade", &Status::default());
    assert_eq!(host.heard.sorted(3).await, [approved, &online, requested]);
    ann.session.approve("spade@localhost").unwrap();
    ann.session.set_status(Status::new(Show::Away, "à table")).unwrap();
    until(&mut spade, json!(["available", "ann@localhost", "away", "à table"])).await;
    spade.tell(json!(["busy", "occupé"]));
    let busy =
        available("spade", &Status { priority: 2, ..Status::new(Show::DoNotDisturb, "occupé") });
    host.hears(&[&busy]).await;

    ann.session.log_out().await;
    until(&mut spade, json!(["unavailable", "ann@localhost"])).await;
    host.node.log_in(&ann.addr, account("ann")).await.unwrap();
    host.hears(&[&busy]).await;
    spade.hang_up();
    host.hears(&["Unavailable { who: spade@localhost }"]).await;
    host.finish().await;
}

agent! {
    /// What `reasoner.asl` has plans for.
    struct Reasoner;

    #[remote] pub belief price(Atom, String, bool): f64;
    #[remote] pub belief said(String);
    #[remote] pub belief maybe(Option<u8>);
    #[remote] pub goal add(numbers: Vec<i32>);
    #[remote] pub goal pry;

    +!add(_) => {}
    +!pry => {}
}

const AWKWARD: &str = "a, b) \"c\" \\n \r\n\u{1} größe 🦀 (";

agent! {
    struct Trader { other: Addr<Reasoner>, log: Say }

    #[remote] pub belief open;
    #[remote] pub belief offer(Atom, u32);
    #[remote] pub belief heard(String, Vec<String>);
    #[remote] pub goal note(sum: i32);
    pub belief secret(u32);

    +open from who => {
        self.log.say(format!("{who} is open"));
        self.other.tell(reasoner::belief::Price("apple".into(), "ripe".into(), true, 1.5))?;
    }
    +offer(item, price) => {
        self.log.say(format!("{item} for {price}"));
        self.other.untell(reasoner::belief::Price(item, "ripe".into(), true, 1.5))?;
    }
    -offer(item, _) => {
        self.log.say(format!("no {item}"));
        self.other.achieve(reasoner::goal::Add { numbers: vec![2, -5] }).await?;
        self.log.say("asked".into());
    }
    +!note(sum) => self.log.say(format!("sum {sum}")),
    +heard(text, list) => self.log.say(format!("{text} {list:?}")),
    +secret(_) => self.log.say("leaked".into()),

    on text: String => self.other.tell(reasoner::belief::Said(text))?,
    on number: Option<u8> => self.other.tell(reasoner::belief::Maybe(number))?,
    on _: () => self.other.achieve(reasoner::goal::Pry).await?,
}

#[tokio::test]
#[ignore = "needs Prosody and Python"]
async fn a_spade_bdi_agent_and_ours_tell_untell_and_request_goals() {
    let server = Prosody::start("");
    let mut host = Host::new(config(&server));
    let other = host.node.spade_bdi::<Reasoner>("bdi@localhost").unwrap();
    let ann = host.system.spawn("ann", Trader::new(other, host.log.clone())).unwrap();
    host.node.log_in(&ann, account("ann")).await.unwrap();
    let _reasoner = Python::peer("reasoner", &server);
    host.hears(&["bdi@localhost is open", "apple for 3", "no apple"]).await;
    assert_eq!(host.heard.sorted(2).await, ["asked", "sum -3"]);

    for text in ["plain", "größe 🦀", "_X_1", "", AWKWARD] {
        ann.send(text.to_owned()).unwrap();
        host.hears(&[&format!("{text} {:?}", [text, "x"])]).await;
    }

    assert_has(ann.ask(None::<u8>).await.unwrap_err(), "spade-bdi can read only atoms");
    ann.ask(()).await.unwrap();
    assert_has(host.reports.next().await, "refused the belief `secret`");
    assert_has(host.reports.next().await, "it has a variable");
    host.finish().await;
}

#[tokio::test]
#[ignore = "needs Prosody and Python"]
async fn the_example_chats_with_its_python_half() {
    let server = Prosody::start("");
    // With the account made beforehand, the server keeps mail that comes before the login.
    let host = Host::new(config(&server));
    let early = agentdsl::xmpp::Account::new("host@localhost", "host").register();
    host.node.log_in_outside(early).await.unwrap();
    host.finish().await;

    let mut guest = Python::run("examples/spade_chat.py", &server);
    eventually(spade_chat::chat(config(&server))).await.unwrap();
    for answer in ["HELLO", "¿QUÉ TAL?", "goodbye, after 2 messages"] {
        assert_eq!(guest.says.next().await, format!("host@localhost: {answer}"));
    }
}

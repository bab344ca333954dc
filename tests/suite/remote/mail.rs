//! Each way to reach an agent, when it is in another process.

use agentdsl::prelude::*;
use agentdsl::remote::transport::Listing;
use agentdsl::{Message, Provider};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::wire::Wire;
use crate::lines::{Lines, Say, eventually};

#[derive(Debug, Serialize, Deserialize)]
pub struct Note(pub String);

#[derive(Serialize, Deserialize)]
pub struct Double(pub u32);

#[derive(Serialize, Deserialize)]
pub struct Forward {
    pub to: Recipient<Note>,
    pub copy: Addr<Clerk>,
}

#[derive(Serialize, Deserialize)]
struct Interview;

/// It has no serde, and needs none.
pub struct Secret;

agent! {
    pub struct Clerk { log: Say }

    #[remote] pub belief price(String): u32;
    #[remote] pub belief open;
    pub belief mood: u8;
    #[remote] pub rule cheap(item: String) if price(item, p), p < 5;
    #[remote("sum")] pub goal add(a: u32, b: u32) -> u32;
    #[remote] pub goal nap;
    pub goal resign;

    +!add(a, b) => a.checked_add(b).ok_or("too many")?,
    +!nap => {
        defer { self.log.say("woken".into()); }
        self.log.say("asleep".into());
        self.sleep(hours(1)).await;
    }
    +!resign => self.stop(),
    +price(item, p) from who => self.log.say(format!("{who} says {item} is {p}")),
    -price(item, _) => self.log.say(format!("no {item}")),
    +open => self.log.say("open".into()),

    #[remote] on Note(text) from who => self.log.say(format!("{text} from {who}")),
    #[remote("double")] on Double(n) -> u32 => n * 2,
    #[remote] on Forward { to, copy } => {
        to.send(Note("forwarded".into()))?;
        copy.send(Note("copied".into()))?;
    }
    #[remote] on Interview from who -> u32 => {
        who.send(Note("before".into()))?;
        self.raise(Note("raised".into()))?;
        u32::from(who.addr::<Clerk>().is_some())
    }
    #[remote] on message: Message => match &*message.body {
        "ping" => self.post(message.reply("pong"))?,
        body => self.log.say(format!("{body} from {}", message.sender)),
    },
    on Secret => self.log.say("secret".into()),
}

#[tokio::test]
async fn sending_asking_goals_and_beliefs_all_reach_a_remote_agent() {
    let wire = Wire::default();
    let (here, there, (log, mut lines)) =
        (wire.process("here"), wire.process("there"), Lines::new());
    there.network.know::<Clerk>();
    there.system.spawn("ann", Clerk::new(log)).unwrap();
    let ann = here.network.addr::<Clerk>("there/ann").unwrap();

    ann.send(Note("größe".into())).unwrap();
    ann.tell(clerk::belief::Price("tea".into(), 4)).unwrap();
    ann.tell(clerk::belief::Price("jam".into(), 6)).unwrap();
    ann.tell(clerk::belief::Open).unwrap();
    assert_eq!(ann.ask(Double(21)).await.unwrap(), 42);
    assert_eq!(ann.achieve(clerk::goal::Add { a: 2, b: 3 }).await.unwrap(), 5);
    assert_eq!(
        ann.ask_facts::<clerk::belief::Cheap>().await.unwrap(),
        [clerk::belief::Cheap("tea".into())]
    );
    ann.untell(clerk::belief::Price("tea".into(), 4)).unwrap();
    assert_eq!(
        ann.ask_facts::<clerk::belief::Price>().await.unwrap(),
        [clerk::belief::Price("jam".into(), 6)]
    );
    assert_eq!(
        lines.so_far(),
        ["größe from here/", "here/ says tea is 4", "here/ says jam is 6", "open", "no tea"]
    );

    let failure = ann.achieve(clerk::goal::Add { a: u32::MAX, b: 1 }).await.unwrap_err();
    assert_eq!((failure.kind(), failure.to_string()), (FailureKind::Failed, "too many".into()));
    ann.peer().recipient::<Double>().unwrap().ask(Double(1)).await.unwrap();
}

#[tokio::test]
async fn giving_up_on_a_remote_goal_cancels_it() {
    let wire = Wire::default();
    let (mut here, mut there, (log, mut lines)) =
        (wire.process("here"), wire.process("there"), Lines::new());
    there.network.know::<Clerk>();
    there.system.spawn("ann", Clerk::new(log)).unwrap();
    let ann = here.network.addr::<Clerk>("there/ann").unwrap();

    let nap = ann.achieve(clerk::goal::Nap);
    assert_eq!(lines.next().await, "asleep");
    nap.cancel();
    assert_eq!(nap.await.unwrap_err().kind(), FailureKind::Cancelled);
    assert_eq!(lines.next().await, "woken");

    // One that is cancelled before it has been read never starts.
    ann.achieve(clerk::goal::Nap).cancel();
    ann.ask(Double(1)).await.unwrap();
    assert_eq!([lines.so_far(), here.reports.so_far(), there.reports.so_far()].concat(), [""; 0]);
}

agent! {
    struct Visitor { log: Say }

    pub goal visit(clerk: Addr<Clerk>);
    pub goal write(to: &'static str);
    pub goal survey -> (usize, usize, usize);

    start => self.subscribe("clerks"),
    +!visit(clerk) => {
        let is_clerk = clerk.ask(Interview).await?;
        self.log.say(format!("answered {is_clerk}"));
    }
    +!write(to) => self.post(Message::new(to, "ping"))?,
    +!survey => (self.find::<Note>("clerks").len(), self.find::<Secret>("clerks").len(), self.find_agents::<Clerk>("clerks").len()),

    #[remote] on Note(text) from who => self.log.say(format!("{text} from {who}")),
    #[remote] on message: Message => self.log.say(format!("{} from {}", message.body, message.sender)),
    on change: Provider => self.log.say(format!("{change:?}")),
}

#[tokio::test]
async fn the_sender_can_be_answered_and_addresses_travel_inside_messages() {
    let wire = Wire::default();
    let (here, there, (log, mut lines)) =
        (wire.process("here"), wire.process("there"), Lines::new());
    here.network.know::<Visitor>();
    there.network.know::<Clerk>();
    let (elsewhere, mut its_lines) = Lines::new();
    there.system.spawn("ann", Clerk::new(elsewhere)).unwrap();
    let ann = here.network.addr::<Clerk>("there/ann").unwrap();

    // It has no name, and what the plan sent comes before its answer.
    let visitor = here.system.spawn_unnamed(Visitor::new(log)).unwrap();
    visitor.achieve(visitor::goal::Visit { clerk: ann.clone() }).await.unwrap();
    assert_eq!(lines.so_far(), ["before from there/ann", "answered 0"]);

    ann.send(Forward { to: visitor.recipient(), copy: ann.clone() }).unwrap();
    assert_eq!(lines.next().await, "forwarded from there/ann");
    assert_eq!(its_lines.sorted(2).await, ["copied from ann", "raised from ann"]);

    here.network.alias("ann", "there/ann").unwrap();
    for to in ["there/ann", "ann"] {
        visitor.achieve(visitor::goal::Write { to }).await.unwrap();
        assert_eq!(lines.next().await, "pong from there/ann");
    }
    assert_eq!(here.system.lookup("ann").unwrap(), ann);
    assert_eq!(here.system.lookup("nobody"), None);
}

#[tokio::test]
async fn a_remote_provider_is_found_by_what_it_takes() {
    let (here, (log, mut lines)) = (Wire::default().process("here"), Lines::new());
    let visitor = here.system.spawn("bob", Visitor::new(log)).unwrap();
    here.network.know::<Clerk>();
    let listing =
        Listing { service: "clerks".into(), address: "there/ann".into(), kind: "Clerk".into() };
    here.exchange.list(listing.clone()).unwrap();
    assert_eq!(visitor.achieve(visitor::goal::Survey).await.unwrap(), (1, 0, 1));
    here.exchange.unlist(listing);
    assert_eq!(visitor.achieve(visitor::goal::Survey).await.unwrap(), (0, 0, 0));
    let changes =
        ["Arrived", "Left"].map(|it| format!("{it} {{ service: \"clerks\", who: there/ann }}"));
    assert_eq!(lines.so_far(), changes);
}

#[tokio::test]
async fn frames_are_as_the_manual_shows_them() {
    let wire = Wire::default();
    let here = wire.process("here");
    let ann = here.network.addr::<Clerk>("away/ann").unwrap();
    ann.send(Note("hello".into())).unwrap();
    ann.tell(clerk::belief::Price("tea".into(), 4)).unwrap();
    ann.untell(clerk::belief::Open).unwrap();
    let sum = ann.achieve(clerk::goal::Add { a: 2, b: 3 });

    let accept = |(json, ticket): (String, agentdsl::remote::transport::Ticket)| {
        ticket.accepted();
        serde_json::from_str(&json).unwrap()
    };
    let frames: Vec<Value> = wire.take_stranded().into_iter().map(accept).collect();
    let (to, from, id) = ("away/ann", "here/", &frames[3]["id"]);
    assert_eq!(
        frames,
        [
            json!({ "do": "send", "to": to, "from": from, "name": "Note", "value": "hello" }),
            json!({ "do": "tell", "to": to, "from": from, "name": "price", "value": ["tea", 4] }),
            json!({ "do": "untell", "to": to, "from": from, "name": "open", "value": [] }),
            json!({ "do": "achieve", "to": to, "from": from, "name": "sum", "id": id, "value": [2, 3] }),
        ]
    );
    // Only the one that was asked can answer.
    wire.inject(
        "here",
        json!({ "do": "reply", "to": from, "from": "away/eve", "id": id, "value": 666 }),
    );
    wire.inject("here", json!({ "do": "reply", "to": from, "from": to, "id": id, "value": 5 }));
    assert_eq!(eventually(sum.into_future()).await.unwrap(), 5);
}

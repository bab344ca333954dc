//! What an inspector shows of agents whose past it has not seen.

use std::sync::mpsc;

use agentdsl::inspector::Inspector;
use agentdsl::prelude::*;
use serde_json::{Value, json};

use super::agents::{Clerk, Fetch, Note, Porter, clerk, open_sale, stall};
use super::client::{Client, facts};

/// Of the agent as it stands now, from an inspector that has heard nothing.
fn late_snapshot(sim: &Sim, agent: u64) -> Value {
    Client::of(&Inspector::serve(sim).unwrap()).snapshot(agent)
}

fn column<'a>(rows: &'a Value, name: &str) -> Vec<&'a Value> {
    rows.as_array().unwrap().iter().map(|it| &it[name]).collect()
}

#[test]
fn beliefs_and_goal_stacks() {
    let mut sim = Sim::new(0);
    let clerk = sim.spawn("clerk", Clerk::new()).unwrap();
    let _first = clerk.achieve(clerk::goal::Errand { to: 1 });
    sim.run_for(minutes(150)).unwrap();
    let _second = clerk.achieve(clerk::goal::Errand { to: 2 });
    sim.run_for(minutes(1)).unwrap();

    let snapshot = late_snapshot(&sim, 1);
    assert_eq!(facts(&snapshot), ["coins(3)", "rich"]);
    let stacks = snapshot["goals"]["items"].as_array().unwrap();
    assert_eq!(stacks.len(), 2);
    assert_eq!(column(&stacks[0], "text"), ["errand(1)", "walk(1)", "rest"]);
    assert_eq!(column(&stacks[1], "text"), ["errand(2)", "rest"]);
}

#[test]
fn behaviours_which_can_be_stopped_one_at_a_time() {
    let mut sim = Sim::new(0);
    let porter = sim.spawn("porter", Porter::new()).unwrap();
    sim.run_for(secs(1)).unwrap();

    let inspector = Inspector::serve(&sim).unwrap();
    let client = Client::of(&inspector);
    let running = &client.snapshot(1)["behaviours"]["items"];
    assert_eq!(running[0]["state"], "Open");
    assert_eq!(running[0]["moves"], json!([[null, 0], [0, 1], [1, 0], [1, 2]]));
    assert_eq!(
        column(&running[1]["nodes"], "status"),
        ["Running", "Succeeded", "Failed", "Succeeded", "Running"]
    );

    client
        .command(json!({ "stop_behaviour": client.news(json!({ "agent": 1 }))["behaviours"][0] }));
    drop(inspector);
    sim.run_for(secs(1)).unwrap();
    assert!(sim.peek(&porter).wound_up);
    assert_eq!(column(&late_snapshot(&sim, 1)["behaviours"]["items"], "name"), ["Rounds"]);
}

#[test]
fn enactments_with_what_is_bound_and_awaited() {
    let mut sim = Sim::new(0);
    let stall = open_sale(&sim);
    let standing = |sim: &Sim, agent| {
        let it = &late_snapshot(sim, agent)["enactments"]["items"][0];
        json!([column(&it["parameters"], "value"), it["enabled"], it["awaited"]])
    };
    sim.run_for(secs(1)).unwrap();
    let asked = json!(["7", "\"tea\"", null, null]);
    assert_eq!(standing(&sim, 1), json!([asked, [], [["Sale/quote", "stall"]]]));
    assert_eq!(standing(&sim, 2), json!([asked, ["Sale/quote"], []]));

    stall.tell(stall::belief::Price(4)).unwrap();
    sim.run_for(secs(1)).unwrap();
    let quoted = json!(["7", "\"tea\"", "4", null]);
    assert_eq!(standing(&sim, 1), json!([quoted, ["Sale/pay"], []]));
    assert_eq!(standing(&sim, 2), json!([quoted, [], [["Sale/pay", "ann"]]]));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_flood_is_forgotten_but_not_the_state_or_a_failure_before_it() {
    let system = System::new();
    system.on_report(drop);
    let inspector = Inspector::serve(&system).unwrap();
    let clerk = system.spawn("clerk", Clerk::new()).unwrap();
    clerk.send(Fetch(1)).unwrap();
    clerk.send(Fetch(50)).unwrap();
    for n in 0..15_000 {
        clerk.send(Note(n.to_string())).unwrap();
    }
    clerk.ask(Note("last".into())).await.unwrap();

    let client = Client::of(&inspector);
    assert_eq!(facts(&client.answered_snapshot(1)), ["note(\"last\")", "coins(2)"]);
    let news = client.news(json!({ "why": 1 }));
    let events = &news["update"]["events"];
    assert!(news["skipped"].as_u64().unwrap() > 70_000 && column(events, "id").len() < 1200);
    assert_eq!(events[0]["text"], "reported: no plan applies to the message `Fetch(50)`");
}

struct Block(mpsc::Sender<()>, mpsc::Receiver<()>);

#[derive(Clone, PartialEq)]
struct Unprintable;

impl std::fmt::Debug for Unprintable {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        panic!("a mistake in `Debug`")
    }
}

agent! {
    struct Awkward;

    belief odd: Unprintable = Unprintable;
    belief seen(u32) = 0..600;

    on Block(began, released) => {
        began.send(())?;
        released.recv()?;
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_agent_that_holds_the_only_thread_does_not_hang_the_page() {
    let system = System::new();
    let agent = system.spawn("awkward", Awkward::new()).unwrap();
    let inspector = Inspector::serve(&system).unwrap();
    let client = Client::of(&inspector);
    let ((began, has_begun), (release, released)) = (mpsc::channel(), mpsc::channel());
    agent.send(Block(began, released)).unwrap();
    has_begun.recv().unwrap();
    assert_eq!(client.snapshot(1), Value::Null);
    assert_eq!(client.news(json!({}))["update"]["mailboxes"], json!([[0, 1, 1]]));

    release.send(()).unwrap();
    let snapshot = client.answered_snapshot(1);
    assert_eq!(facts(&snapshot)[..2], ["odd(…", "seen(0)"]);
    assert_eq!(
        (facts(&snapshot).len(), &snapshot["beliefs"][1]["facts"]["cut"]),
        (501, &json!(true))
    );
    assert!(agent.peer().is_alive());
}

agent! {
    struct Recluse;

    belief stage: u32 = 0;

    #[atomic]
    start => {
        self.sleep(secs(1)).await;
        +stage(1);
    }
}

#[test]
fn an_agent_in_an_atomic_wait_is_read_once_that_is_over() {
    let mut sim = Sim::new(0);
    sim.spawn("recluse", Recluse::new()).unwrap();
    assert_eq!(late_snapshot(&sim, 1), Value::Null);
    sim.run().unwrap();
    assert_eq!(facts(&late_snapshot(&sim, 1)), ["stage(1)"]);
}

protocol! {
    Order {
        roles Shop, Packer
        parameters out order: u32 key, out item: u32 key, out address: String, out packed: bool

        Shop -> Packer: open[out order, out address]
        Shop -> Packer: add[in order, out item]
        Packer -> Shop: pack[in order, in item, out packed]
    }
}

agent! {
    struct Shop;
    plays order::Shop;

    on enabled order::Open(form) => self.emit(form.order(1).address("pier"))?,
    on enabled order::Add(form) => for item in [5, 6] {
        self.emit(form.clone().item(item))?;
    }
}

agent! {
    struct Packer;
    plays order::Packer;
}

#[test]
fn each_child_enactment_is_listed_apart_from_its_parent() {
    let mut sim = Sim::new(0);
    let shop = sim.spawn("shop", Shop::new()).unwrap();
    let packer = sim.spawn("packer", Packer::new()).unwrap();
    let space = Space::<order::Protocol>::new("depot");
    space.cast(order::Shop, &shop).cast(order::Packer, &packer).open().unwrap();
    sim.run_for(secs(1)).unwrap();

    let listed = &late_snapshot(&sim, 2)["enactments"]["items"];
    let items = column(listed, "parameters").into_iter().map(|it| &it[1]["value"]);
    assert_eq!(json!(Vec::from_iter(items)), json!([null, "5", "6"]));
    assert_eq!(json!(column(listed, "enabled")), json!([[], ["Order/pack"], ["Order/pack"]]));
    assert_eq!(json!(column(listed, "awaited")), json!([[["Order/add", "shop"]], [], []]));
}

//! Services that are offered on other nodes.

use agentdsl::Provider;
use agentdsl::nats::Config;
use agentdsl::prelude::*;

use super::rig::{Cable, Clerk, Note, Offer, Process, State, note, until};
use super::server::{JETSTREAM, Server};
use crate::lines::Say;

const SERVICE: &str = "clerks.* >";

struct Greet;

agent! {
    struct Watcher { log: Say }

    start => self.subscribe(SERVICE),
    on Provider::Arrived { who, .. } => self.log.say(format!("+{who}")),
    on Provider::Left { who, .. } => self.log.say(format!("-{who}")),
    on Greet => for clerk in self.find::<Note>(SERVICE) {
        clerk.send(note("hello"))?;
    },
}

fn offer(clerk: &Addr<Clerk>, is_offered: bool) {
    clerk.send(Offer(SERVICE.into(), is_offered)).unwrap();
}

fn watch(process: &Process) -> Addr<Watcher> {
    process.system.spawn("watcher", Watcher::new(process.log.clone())).unwrap()
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn providers_come_and_go_with_their_agents_and_their_nodes() {
    let server = Server::start(JETSTREAM);
    let mut early = Process::join(&server, "early").await;
    offer(&early.ann, true);
    let mut here = Process::join(&server, "here").await;
    let watcher = watch(&here);
    assert_eq!(here.lines.next().await, "+early/ann");
    watcher.send(Greet).unwrap();
    assert_eq!(early.lines.next().await, "hello");

    offer(&early.ann, false);
    assert_eq!(here.lines.next().await, "-early/ann");
    offer(&early.ann, true);
    assert_eq!(here.lines.next().await, "+early/ann");
    early.ann.stop();
    assert_eq!(here.lines.next().await, "-early/ann");

    // Only its farewell can end this one's listing in time.
    let closing = Process::new("closing", Config::default().silence(hours(1)));
    offer(&closing.ann, true);
    let closing = closing.at(&server.url()).await;
    assert_eq!(here.lines.next().await, "+closing/ann");
    closing.node.close().await;
    assert_eq!(here.lines.next().await, "-closing/ann");

    let (dying, life) = Process::mortal(&server, "dying", Config::default().silence(secs(2)));
    offer(&dying.ann, true);
    assert_eq!(here.lines.next().await, "+dying/ann");
    life.crash();
    assert_eq!(here.lines.next().await, "-dying/ann");
    assert_eq!(here.reports.so_far(), [""; 0]);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_node_that_was_cut_off_learns_only_what_has_changed() {
    let server = Server::start(JETSTREAM);
    let (cable, there) = (Cable::to(&server).await, Process::join(&server, "there").await);
    let mut here = Process::new("here", Config::default()).at(&cable.url).await;
    let clerk = |name| there.system.spawn(name, Clerk::new(there.log.clone(), there.gate.clone()));
    let (bob, cy) = (clerk("bob").unwrap(), clerk("cy").unwrap());
    offer(&there.ann, true);
    offer(&bob, true);
    watch(&here);
    assert_eq!(here.lines.sorted(2).await, ["+there/ann", "+there/bob"]);

    let witness = Process::join(&server, "witness").await;
    cable.set(State::Deaf);
    offer(&bob, false);
    offer(&cy, true);
    until(async || witness.system.providers(SERVICE).iter().any(|it| it.name() == "there/cy"))
        .await;
    cable.set(State::Whole);
    assert_eq!(here.lines.sorted(2).await, ["+there/cy", "-there/bob"]);
    assert_eq!(here.system.providers(SERVICE).len(), 2);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_directory_larger_than_any_message_reaches_a_newcomer() {
    let server = Server::start(JETSTREAM);
    let mut there = Process::join(&server, "there").await;
    there.ann.send(Offer("x".repeat(2 << 20), true)).unwrap();
    let report = there.reports.next().await;
    assert!(report.ends_with("the names are over 2500 bytes"), "{report}");
    for n in 0..5000 {
        let clerk = Clerk::new(there.log.clone(), there.gate.clone());
        offer(&there.system.spawn(format!("{n:0>200}"), clerk).unwrap(), true);
    }
    let here = Process::join(&server, "here").await;
    until(async || here.system.providers(SERVICE).len() == 5000).await;
}

//! Once and in order, whatever happens to the server and the way to it.

use std::ops::Range;

use agentdsl::nats::Config;
use agentdsl::prelude::*;
use async_nats::jetstream;
use futures_util::{StreamExt as _, TryStreamExt as _};

use super::rig::{Cable, Clerk, Double, Process, Slow, State, client, note, stored, stream, until};
use super::server::{JETSTREAM, Server};
use crate::lines::eventually;

struct Count(Range<u32>);

agent! {
    struct Counter { to: Addr<Clerk> }

    on Count(numbers) => for n in numbers {
        self.to.send_when_ready(note(n)).await?;
    },
}

async fn expect_numbers(process: &mut Process, numbers: Range<u32>) {
    for n in numbers {
        assert_eq!(process.lines.next().await, n.to_string());
    }
}

/// The server then stores each copy of a parcel, so that only the receiver can tell.
async fn forget_duplicates(server: &Server) {
    let mut config = stream(server).await.cached_info().config.clone();
    config.duplicate_window = millis(100);
    jetstream::new(client(server).await).update_stream(config).await.unwrap();
}

async fn expect_nothing_more(server: &Server, here: &mut Process, there: &mut Process) {
    eventually(here.clerk("there/ann").ask(Double(0))).await.unwrap();
    stored(server, 0).await;
    let more = [there.lines.so_far(), here.reports.so_far(), there.reports.so_far()];
    assert_eq!(more.concat(), [""; 0]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs nats-server"]
async fn the_server_is_killed_during_100_000_messages_and_each_is_handled_once_in_order() {
    let mut server = Server::start(JETSTREAM);
    let mut here = Process::new("here", Config::default().queue(2000)).at(&server.url()).await;
    let mut there = Process::join(&server, "there").await;
    let counter = here.system.spawn("counter", Counter::new(here.clerk("there/ann"))).unwrap();
    for first in (0..100_000).step_by(25_000) {
        counter.send(Count(first..first + 25_000)).unwrap();
        expect_numbers(&mut there, first..first + 5000).await;
        server.restart();
        expect_numbers(&mut there, first + 5000..first + 25_000).await;
    }
    expect_nothing_more(&server, &mut here, &mut there).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_parcel_whose_acknowledgement_was_lost_is_stored_twice_and_handled_once() {
    let server = Server::start(JETSTREAM);
    let cable = Cable::to(&server).await;
    let mut here = Process::new("here", Config::default()).at(&cable.url).await;
    forget_duplicates(&server).await;
    let ann = here.clerk("there/ann");

    cable.set(State::Deaf);
    ann.send(note(0)).unwrap();
    stored(&server, 1).await;
    ann.send(note(1)).unwrap();
    tokio::time::sleep(millis(1500)).await;
    cable.set(State::Whole);
    stored(&server, 3).await;

    let mut there = Process::join(&server, "there").await;
    expect_numbers(&mut there, 0..2).await;
    expect_nothing_more(&server, &mut here, &mut there).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn lost_deliveries_are_not_overtaken_and_a_waiting_plan_is_not_begun_again() {
    let server = Server::start(JETSTREAM);
    let (cable, mut here) = (Cable::to(&server).await, Process::join(&server, "here").await);
    let mut there = Process::new("there", Config::default()).at(&cable.url).await;
    let ann = here.clerk("there/ann");
    ann.send(Slow(0)).unwrap();
    assert_eq!(there.lines.next().await, "began 0");

    for (state, numbers) in [(State::Deaf, 0..5), (State::Cut, 5..10), (State::Whole, 10..15)] {
        cable.set(state);
        for n in numbers {
            ann.send_acknowledged(note(n)).await.unwrap();
        }
    }
    expect_numbers(&mut there, 0..15).await;
    there.gate.add_permits(1);
    assert_eq!(there.lines.next().await, "ended 0");
    expect_nothing_more(&server, &mut here, &mut there).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_delivery_that_goes_astray_on_a_live_connection_is_fetched_again() {
    let server = Server::start(JETSTREAM);
    let mut here = Process::join(&server, "here").await;
    let config = Config::default().silence(millis(500));
    let mut there = Process::new("there", config).at(&server.url()).await;
    let (stream, other) = (stream(&server).await, client(&server).await);
    let ann = here.clerk("there/ann");

    // Either a later parcel shows the gap, or none does.
    for followers in [3, 0] {
        // Pulls take turns, so one of these parcels goes to the other client.
        let names: Vec<_> = stream.consumer_names().try_collect().await.unwrap();
        let name = names.iter().find(|it| it.starts_with("node~there~")).unwrap();
        let next = format!("$JS.API.CONSUMER.MSG.NEXT.agentdsl.{name}");
        let mut inbox = other.subscribe(format!("astray.{followers}")).await.unwrap();
        other.publish_with_reply(next, format!("astray.{followers}"), "1".into()).await.unwrap();
        let astray = tokio::spawn(async move { eventually(inbox.next()).await.unwrap() });
        let mut sent = 0;
        while !astray.is_finished() {
            ann.send_acknowledged(note(sent)).await.unwrap();
            sent += 1;
        }
        assert!(astray.await.unwrap().payload.starts_with(b"{\"do\":\"send\""));
        (sent..sent + followers).for_each(|n| ann.send(note(n)).unwrap());
        expect_numbers(&mut there, 0..sent + followers).await;
    }
    expect_nothing_more(&server, &mut here, &mut there).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn what_outwaits_its_patience_is_reported_and_later_mail_goes_on() {
    let mut server = Server::start(JETSTREAM);
    let mut here =
        Process::new("here", Config::default().patience(secs(1))).at(&server.url()).await;
    server.kill();
    let ann = here.clerk("there/ann");
    ann.send(note("lost")).unwrap();
    let failure = eventually(ann.ask(Double(1))).await.unwrap_err().to_string();
    assert!(failure.ends_with("is not connected to a server (gave up after 1s)"), "{failure}");
    let reports = here.reports.so_far().concat();
    assert!(reports.contains("`Note` may not have reached `there/ann`"), "{reports}");

    server.restart();
    until(async || ann.send_acknowledged(note("later")).await.is_ok()).await;
    let mut there = Process::join(&server, "there").await;
    // What was reported may still arrive, but not after what was sent later.
    assert!(there.lines.next().await == "later" || there.lines.next().await == "later");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs nats-server"]
async fn a_cluster_loses_the_server_that_leads_the_stream_and_no_message() {
    let mut servers = Server::cluster();
    let urls = servers.each_ref().map(Server::url).join(",");
    let config = Config::default().replicas(3).queue(2000).silence(secs(2));
    let [mut here, mut there] = ["here", "there"].map(|name| Process::new(name, config.clone()));
    for process in [&here, &there] {
        // Until the servers have elected a leader, JetStream is not there.
        until(async || process.node.connect(&urls).await.is_ok()).await;
    }
    let cluster = stream(&servers[0]).await.cached_info().cluster.clone().unwrap();
    let leader: usize = cluster.leader.unwrap().parse().unwrap();

    let counter = here.system.spawn("counter", Counter::new(here.clerk("there/ann"))).unwrap();
    counter.send(Count(0..20_000)).unwrap();
    expect_numbers(&mut there, 0..5000).await;
    servers[leader].kill();
    expect_numbers(&mut there, 5000..20_000).await;
    expect_nothing_more(&servers[(leader + 1) % 3], &mut here, &mut there).await;
}

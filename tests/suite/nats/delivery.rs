//! What becomes of mail when its recipient's process is away, busy, or ends.

use agentdsl::nats::{Config, Error};
use agentdsl::prelude::*;

use super::rig::{Cable, Double, Process, Slow, State, clerk, note, stored, stream, until};
use super::server::{JETSTREAM, Server};
use crate::lines::eventually;

#[tokio::test]
#[ignore = "needs nats-server"]
async fn acknowledged_mail_outlives_its_sender_and_the_server() {
    let mut server = Server::start(JETSTREAM);
    let (here, life) = Process::mortal(&server, "here", Config::default());
    here.clerk("there/ann").send_acknowledged(note("one")).await.unwrap();
    here.clerk("there/ann").send(note("two")).unwrap();
    here.node.flush().await;
    life.crash();
    server.restart();

    let mut there = Process::join(&server, "there").await;
    assert_eq!([there.lines.next().await, there.lines.next().await], ["one", "two"]);
    stored(&server, 0).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn what_a_crash_cuts_short_is_handled_by_the_next_run() {
    let server = Server::start(JETSTREAM);
    let here = Process::join(&server, "here").await;
    let (mut first, life) = Process::mortal(&server, "there", Config::default());
    let ann = here.clerk("there/ann");
    ann.ask(note("done")).await.unwrap();
    stored(&server, 0).await;
    ann.send(Slow(1)).unwrap();
    let answer = ann.ask(Slow(2));
    assert_eq!(first.lines.sorted(3).await, ["began 1", "began 2", "done"]);
    life.crash();

    let mut second = Process::join(&server, "there").await;
    second.gate.add_permits(2);
    assert_eq!(eventually(answer).await.unwrap(), 2);
    assert_eq!(second.lines.sorted(4).await, ["began 1", "began 2", "ended 1", "ended 2"]);
    stored(&server, 0).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn after_a_shutdown_only_what_was_unfinished_is_handled_again() {
    let server = Server::start(JETSTREAM);
    let mut here = Process::new("here", Config::default());
    let ann = here.clerk("there/ann");
    // All of these travel as one NATS message.
    ann.send(note("before")).unwrap();
    ann.send(Slow(1)).unwrap();
    let answer = ann.ask(Slow(2));
    ann.send(note("after")).unwrap();
    here.node.connect(&server.url()).await.unwrap();

    let mut first = Process::join(&server, "there").await;
    assert_eq!(first.lines.sorted(4).await, ["after", "before", "began 1", "began 2"]);
    first.system.shutdown().await;
    ann.send_acknowledged(note("meanwhile")).await.unwrap();
    first.node.close().await;

    let mut second = Process::join(&server, "there").await;
    assert_eq!(second.lines.sorted(3).await, ["began 1", "began 2", "meanwhile"]);
    second.gate.add_permits(2);
    assert_eq!(eventually(answer).await.unwrap(), 2);
    second.end().await;
    assert_eq!(second.lines.so_far(), ["ended 1", "ended 2"]);
    assert_eq!([here.reports.so_far(), first.reports.so_far()].concat(), [""; 0]);
    stored(&server, 0).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn mail_that_waits_for_room_is_kept_when_the_node_closes() {
    let server = Server::start(JETSTREAM);
    let here = Process::join(&server, "here").await;
    here.clerk("there/ann").send(Slow(1)).unwrap();
    here.clerk("there/ann").send(note("no room")).unwrap();
    let system = System::with_config(agentdsl::Config::default().backlog(1));
    let config = Config::default().silence(millis(500));
    let mut first = Process::on(system, "there", config).at(&server.url()).await;
    assert_eq!(first.lines.next().await, "began 1");
    first.node.close().await;

    let mut second = Process::join(&server, "there").await;
    assert_eq!(second.lines.sorted(2).await, ["began 1", "no room"]);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn thousands_of_waiting_plans_hold_up_no_other_mail() {
    let server = Server::start(JETSTREAM);
    let (here, there) =
        (Process::join(&server, "here").await, Process::join(&server, "there").await);
    let ann = here.clerk("there/ann");
    for n in 0..1500 {
        ann.send_acknowledged(Slow(n)).await.unwrap();
    }
    assert_eq!(eventually(ann.ask(Double(2))).await.unwrap(), 4);
    stored(&server, 1500).await;
    there.gate.add_permits(1500);
    stored(&server, 0).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_full_stream_refuses_new_mail_and_keeps_the_old() {
    let server = Server::start(JETSTREAM);
    let config = Config::default().storage(50_000).patience(secs(3));
    let here = Process::new("here", config).at(&server.url()).await;
    let send = |size| here.clerk("there/ann").send_acknowledged(note("x".repeat(size)));
    send(30_000).await.unwrap();
    let refusal = send(30_001).await.unwrap_err().to_string();
    assert!(refusal.contains("the stream is full"), "{refusal}");

    let held_back = send(30_002);
    let mut there = Process::join(&server, "there").await;
    held_back.await.unwrap();
    assert_eq!([there.lines.next().await.len(), there.lines.next().await.len()], [30_000, 30_002]);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn an_answer_that_cannot_be_stored_fails_its_ask() {
    let server = Server::start(JETSTREAM);
    let config = Config::default().storage(50_000).patience(secs(1));
    let there = Process::new("there", config).at(&server.url()).await;
    let here = Process::join(&server, "here").await;
    there.ann.tell(clerk::belief::Price("x".repeat(60_000), 1)).unwrap();
    let prices = here.clerk("there/ann").ask_facts::<clerk::belief::Price>();
    let failure = eventually(prices).await.unwrap_err().to_string();
    assert!(failure.contains("the answer was not sent: the stream is full"), "{failure}");
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn an_ask_that_nobody_is_there_to_answer_fails() {
    let server = Server::start(JETSTREAM);
    let config = Config::default().silence(secs(1)).patience(secs(2));
    let here = Process::new("here", config.clone()).at(&server.url()).await;
    let (mut dying, life) = Process::mortal(&server, "dying", config);
    let slow = Process::join(&server, "slow").await;
    let awaited = here.clerk("slow/ann").ask(Slow(7));
    let asks = ["dying/ann", "never/ann", "*/nothing"].map(|it| here.clerk(it).ask(Slow(0)));
    assert_eq!(dying.lines.next().await, "began 0");
    life.crash();
    for ask in asks {
        let failure = eventually(ask).await.unwrap_err().to_string();
        assert!(failure.contains("did not answer: no node has been there"), "{failure}");
    }
    slow.gate.add_permits(1);
    assert_eq!(awaited.await.unwrap(), 7);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn without_jetstream_an_ask_fails_with_the_process_that_had_it() {
    let (server, config) = (Server::start(""), Config::default().without_jetstream());
    let here = Process::new("here", config.clone()).at(&server.url()).await;
    let (mut first, life) = Process::mortal(&server, "there", config.clone());
    here.clerk("there/ann").ask(Double(0)).await.unwrap();
    let answer = here.clerk("there/ann").ask(Slow(0));
    assert_eq!(first.lines.next().await, "began 0");
    here.node.flush().await;
    life.crash();
    let _second = Process::new("there", config).at(&server.url()).await;
    let failure = eventually(answer).await.unwrap_err().to_string();
    assert!(failure.ends_with("its node has gone"), "{failure}");
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_name_is_refused_while_another_process_has_it() {
    let server = Server::start(JETSTREAM);
    for config in [Config::default(), Config::default().without_jetstream()] {
        let first = Process::new("twin", config.clone()).at(&server.url()).await;
        let second = Process::new("twin", config.clone());
        let refusal = second.node.connect(&server.url()).await.unwrap_err();
        assert!(matches!(&refusal, Error::NameTaken(name) if name == "twin"), "{refusal}");
        Process::new("twin", config.namespace("other")).at(&server.url()).await.end().await;

        first.end().await;
        second.at(&server.url()).await.end().await;
    }
    assert_eq!(stream(&server).await.cached_info().state.consumer_count, 0);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn of_processes_that_start_together_with_one_name_one_connects() {
    let server = Server::start(JETSTREAM);
    let (twins, url) = ([(); 3].map(|()| Process::new("twin", Config::default())), server.url());
    let outcomes =
        futures_util::future::join_all(twins.iter().map(|it| it.node.connect(&url))).await;
    let refusals = outcomes.iter().filter(|it| matches!(it, Err(Error::NameTaken(_))));
    assert_eq!(refusals.count(), 2, "{outcomes:?}");
    assert!(outcomes.iter().any(Result::is_ok), "{outcomes:?}");
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_node_whose_name_was_taken_while_it_was_cut_off_ends() {
    let server = Server::start(JETSTREAM);
    let cable = Cable::to(&server).await;
    let mut first = Process::new("twin", Config::default()).at(&cable.url).await;
    cable.set(State::Cut);
    let mut second = Process::new("twin", Config::default());
    until(async || second.node.connect(&server.url()).await.is_ok()).await;
    cable.set(State::Whole);
    assert!(matches!(eventually(first.node.ended()).await, Error::NameTaken(_)));
    assert!(first.reports.next().await.starts_with("nats:twin: another process is connected"));

    Process::join(&server, "here").await.clerk("twin/ann").ask(note("which?")).await.unwrap();
    assert_eq!((first.lines.so_far().len(), second.lines.so_far().len()), (0, 1));
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn without_jetstream_one_of_two_that_meet_with_one_name_ends() {
    let (server, config) = (Server::start(""), Config::default().without_jetstream());
    let cable = Cable::to(&server).await;
    let first = Process::new("twin", config.clone()).at(&cable.url).await;
    cable.set(State::Cut);
    let second = Process::new("twin", config.clone());
    until(async || second.node.connect(&server.url()).await.is_ok()).await;
    cable.set(State::Whole);
    let end = eventually(async {
        tokio::select! {
            end = first.node.ended() => end,
            end = second.node.ended() => end,
        }
    });
    assert!(matches!(end.await, Error::NameTaken(_)));
    let here = Process::new("here", config).at(&server.url()).await;
    assert_eq!(eventually(here.clerk("twin/ann").ask(Double(2))).await.unwrap(), 4);
}

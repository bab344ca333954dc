//! Several nodes that share one service's load.

use agentdsl::nats::Config;
use agentdsl::prelude::*;

use super::rig::{Double, Process, Slow, clerk, note, stored};
use super::server::{JETSTREAM, Server};
use crate::lines::eventually;

async fn worker(server: &Server, name: &str, config: Config) -> Process {
    let worker = Process::new(name, config);
    worker.node.share("work", &worker.ann).unwrap();
    worker.at(&server.url()).await
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn each_job_goes_to_one_agent_that_has_room() {
    let server = Server::start(JETSTREAM);
    let here = Process::join(&server, "here").await;
    let asks: Vec<_> = (0..200).map(|n| here.clerk("*/work").ask(Slow(n))).collect();
    let mut stuck = worker(&server, "stuck", Config::default().jobs(3)).await;
    let mut begun = stuck.lines.sorted(3).await;
    let mut quick = worker(&server, "quick", Config::default()).await;
    quick.gate.add_permits(200);
    begun.extend(quick.lines.sorted(2 * 197).await.into_iter().take(197));
    assert_eq!(stuck.lines.so_far(), [""; 0]);

    stuck.gate.add_permits(3);
    for (n, ask) in (0..).zip(asks) {
        assert_eq!(eventually(ask).await.unwrap(), n);
        assert!(begun.contains(&format!("began {n}")));
    }
    stored(&server, 0).await;
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_job_stays_with_a_live_worker_and_passes_on_from_a_dead_one() {
    let (server, config) = (Server::start(JETSTREAM), Config::default().silence(secs(2)));
    let here = Process::join(&server, "here").await;
    let (mut first, life) = Process::mortal(&server, "first", config.clone());
    first.node.share("work", &first.ann).unwrap();
    let answer = here.clerk("*/work").ask(Slow(1));
    assert_eq!(first.lines.next().await, "began 1");

    let mut second = worker(&server, "second", config).await;
    tokio::time::sleep(secs(3)).await;
    assert_eq!([first.lines.so_far(), second.lines.so_far()].concat(), [""; 0]);
    life.crash();
    second.gate.add_permits(1);
    assert_eq!(eventually(answer).await.unwrap(), 1);
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_worker_that_shuts_down_gives_its_jobs_back() {
    let (server, config) = (Server::start(JETSTREAM), Config::default().silence(hours(1)));
    let here = Process::join(&server, "here").await;
    let mut first = worker(&server, "first", config.clone()).await;
    here.clerk("*/work").send(Slow(1)).unwrap();
    assert_eq!(first.lines.next().await, "began 1");
    first.end().await;
    assert_eq!(worker(&server, "second", config).await.lines.next().await, "began 1");
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn a_service_outlives_the_server_and_its_goals_can_be_cancelled() {
    let mut server = Server::start(JETSTREAM);
    let here = Process::join(&server, "here").await;
    let mut worker = worker(&server, "worker", Config::default().silence(secs(2))).await;
    let nap = here.clerk("*/work").achieve(clerk::goal::Nap);
    assert_eq!(worker.lines.next().await, "asleep");
    nap.cancel();
    assert_eq!(worker.lines.next().await, "woken");

    let asks: Vec<_> = (0..500).map(|n| here.clerk("*/work").ask(Double(n))).collect();
    for (n, ask) in (0..).zip(asks) {
        assert_eq!(eventually(ask).await.unwrap(), 2 * n);
        if n == 50 {
            server.restart();
        }
    }
}

#[tokio::test]
#[ignore = "needs nats-server"]
async fn the_name_of_a_service_is_never_a_wildcard() {
    let server = Server::start(JETSTREAM);
    let (names, mut workers) = (["*", ">", "a.b", "a.*", "a=2Eb", "a b/größe"], Vec::new());
    for (n, name) in names.iter().enumerate() {
        workers.push(Process::join(&server, &format!("worker-{n}")).await);
        workers[n].node.share(name, &workers[n].ann).unwrap();
    }
    for name in names {
        eventually(workers[0].clerk(&format!("*/{name}")).ask(note(name))).await.unwrap();
    }
    let heard: Vec<_> = workers.iter_mut().map(|it| it.lines.so_far()).collect();
    assert_eq!(heard, names.map(|name| [name]));
}

#[tokio::test]
async fn what_cannot_be_shared_is_refused() {
    let here = Process::new("here", Config::default());
    let bare = Process::new("bare", Config::default().without_jetstream());
    for (refusal, why) in [
        (here.node.share("", &here.ann), "needs a name"),
        (here.node.share(&"s".repeat(65), &here.ann), "may have 64 bytes"),
        (here.node.share("work", &here.clerk("there/ann")), "only by its own node"),
        (bare.node.share("work", &bare.ann), "needs JetStream"),
    ] {
        assert!(refusal.unwrap_err().to_string().contains(why), "{why}");
    }
    assert!(bare.node.at("*/work").unwrap_err().to_string().contains("needs JetStream"));
}

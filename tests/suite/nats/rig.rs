//! Processes for the tests, and the agent that most of them talk to.

use std::sync::{Arc, mpsc};
use std::thread;

use agentdsl::nats::{Config, Node};
use agentdsl::prelude::*;
use async_nats::jetstream::{self, stream::Stream};
use serde::{Deserialize, Serialize};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Builder;
use tokio::sync::{Semaphore, oneshot, watch};

use super::server::Server;
use crate::lines::{Lines, Say, eventually};

#[derive(Debug, Serialize, Deserialize)]
pub struct Note(pub String);

#[derive(Serialize, Deserialize)]
pub struct Double(pub u32);

/// Its plan waits for the gate.
#[derive(Serialize, Deserialize)]
pub struct Slow(pub u32);

#[derive(Serialize, Deserialize)]
pub struct Offer(pub String, pub bool);

pub fn note(text: impl ToString) -> Note {
    Note(text.to_string())
}

agent! {
    pub struct Clerk { log: Say, gate: Arc<Semaphore> }

    #[remote] pub belief price(String): u32;
    #[remote] pub goal nap;

    +!nap => {
        defer { self.log.say("woken".into()); }
        self.log.say("asleep".into());
        self.sleep(hours(1)).await;
    }

    #[remote] on Note(text) => self.log.say(text),
    #[remote] on Double(n) -> u32 => n * 2,
    #[remote] on Slow(n) -> u32 => {
        self.log.say(format!("began {n}"));
        self.gate.clone().acquire_owned().await?.forget();
        self.log.say(format!("ended {n}"));
        n
    }
    #[remote] on Offer(service, true) => self.register(&service),
    #[remote] on Offer(service, false) => self.deregister(&service),
}

/// A system and its node, with a clerk named `ann`.
pub struct Process {
    pub system: System,
    pub node: Node,
    pub ann: Addr<Clerk>,
    pub gate: Arc<Semaphore>,
    pub log: Say,
    pub lines: Lines,
    pub reports: Lines,
}

impl Process {
    pub fn new(name: &str, config: Config) -> Self {
        Self::on(System::new(), name, config)
    }

    pub fn on(system: System, name: &str, config: Config) -> Self {
        let ((report, reports), (log, lines)) = (Lines::new(), Lines::new());
        system.on_report(move |it| report.say(format!("{}: {}", it.agent, it.failure.cause())));
        let (node, gate) =
            (Node::with_config(&system, name, config).unwrap(), Arc::new(Semaphore::new(0)));
        node.know::<Clerk>();
        let ann = system.spawn("ann", Clerk::new(log.clone(), gate.clone())).unwrap();
        Self { system, node, ann, gate, log, lines, reports }
    }

    pub async fn join(server: &Server, name: &str) -> Self {
        Self::new(name, Config::default()).at(&server.url()).await
    }

    pub async fn at(self, url: &str) -> Self {
        self.node.connect(url).await.unwrap();
        self
    }

    /// On a runtime of its own, which can be made to vanish as a killed process does.
    pub fn mortal(server: &Server, name: &'static str, config: Config) -> (Self, Life) {
        let (url, (born, birth), (die, death)) =
            (server.url(), mpsc::channel(), oneshot::channel());
        let thread = thread::spawn(move || {
            Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
                born.send(Self::new(name, config).at(&url).await).unwrap();
                death.await.ok();
            });
        });
        (birth.recv().unwrap(), Life(die, thread))
    }

    pub fn clerk(&self, address: &str) -> Addr<Clerk> {
        self.node.addr(address).unwrap()
    }

    pub async fn end(&self) {
        self.system.shutdown().await;
        eventually(self.node.close()).await;
    }
}

pub struct Life(oneshot::Sender<()>, thread::JoinHandle<()>);

impl Life {
    pub fn crash(self) {
        drop(self.0);
        self.1.join().unwrap();
    }
}

pub async fn client(server: &Server) -> async_nats::Client {
    async_nats::connect(server.url()).await.unwrap()
}

pub async fn stream(server: &Server) -> Stream {
    jetstream::new(client(server).await).get_stream("agentdsl").await.unwrap()
}

/// Waits until the stream holds this many NATS messages.
pub async fn stored(server: &Server, count: u64) {
    let mut stream = stream(server).await;
    until(async || stream.info().await.unwrap().state.messages == count).await;
}

pub async fn until(mut holds: impl AsyncFnMut() -> bool) {
    eventually(async {
        while !holds().await {
            tokio::time::sleep(millis(10)).await;
        }
    })
    .await;
}

/// A way to the server that can be cut.
pub struct Cable {
    pub url: String,
    state: watch::Sender<State>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Whole,
    /// What the server sends is thrown away.
    Deaf,
    Cut,
}

impl Cable {
    pub async fn to(server: &Server) -> Self {
        let (listener, port) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), server.port);
        let url = format!("nats://{}", listener.local_addr().unwrap());
        let (state, watcher) = watch::channel(State::Whole);
        tokio::spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                tokio::spawn(carry(near, port, watcher.clone()));
            }
        });
        Self { url, state }
    }

    pub fn set(&self, state: State) {
        self.state.send_replace(state);
    }
}

async fn carry(mut near: TcpStream, port: u16, mut state: watch::Receiver<State>) {
    let Ok(mut far) = TcpStream::connect(("127.0.0.1", port)).await else { return };
    let ((mut from_near, mut to_near), (mut from_far, mut to_far)) = (near.split(), far.split());
    let down = async {
        tokio::select! {
            biased;
            _ = state.wait_for(|it| *it != State::Whole) => {}
            _ = tokio::io::copy(&mut from_far, &mut to_near) => return,
        }
        let mut nowhere = tokio::io::sink();
        tokio::select! {
            _ = state.wait_for(|it| *it != State::Deaf) => {}
            _ = tokio::io::copy(&mut from_far, &mut nowhere) => {}
        }
    };
    tokio::select! {
        biased;
        () = down => {}
        _ = tokio::io::copy(&mut from_near, &mut to_far) => {}
    }
}

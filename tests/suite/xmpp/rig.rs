//! What stands for a process in these tests, an agent that says all that it hears, and Python peers.

use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};

use agentdsl::Message;
use agentdsl::prelude::*;
use agentdsl::xmpp::{Account, Config, Connection, Node, Presence, Session, Subscription};
use serde::{Deserialize, Serialize};

use super::prosody::Prosody;
use crate::lines::{Lines, Say, eventually};

#[derive(Debug, Serialize, Deserialize)]
pub struct Note(pub String);

#[derive(Serialize, Deserialize)]
pub struct Double(pub u32);

pub struct Post(pub Message);

/// Has something done in the agent's name.
pub struct Do(pub Box<dyn FnOnce() + Send>);

agent! {
    pub struct Talker { log: Say }

    #[remote] pub belief price(String): u32;
    #[remote] pub goal nap;

    +price(item, p) from who => self.log.say(format!("{who} says {item} is {p}")),
    -price(item, _) => self.log.say(format!("no {item}")),
    +!nap => {
        defer { self.log.say("woken".into()); }
        self.log.say("asleep".into());
        self.sleep(hours(1)).await;
    }

    #[remote] on Note(text) from who => self.log.say(format!("{who}: {text}")),
    #[remote] on Double(n) -> u32 => n * 2,
    #[remote] on Message { sender, body, thread, metadata, .. } => {
        self.log.say(format!("{sender}: {body:?} {thread:?} {metadata:?}"));
    }
    on Post(message) => self.post(message)?,
    on Do(action) => action(),

    on event: Presence => self.log.say(format!("{event:?}")),
    on event: Subscription => self.log.say(format!("{event:?}")),
    on event: Connection => self.log.say(format!("{event:?}")),
}

pub fn account(name: &str) -> Account {
    Account::new(format!("{name}@localhost"), "secret").register()
}

pub fn config(server: &Prosody) -> Config {
    config_via(server, server.address)
}

pub fn config_via(server: &Prosody, address: SocketAddr) -> Config {
    let config = Config::default().server(address.to_string());
    config.root_certificate(server.certificate()).timeout(secs(60))
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{text:?} should have {part:?}");
}

pub struct Host {
    pub system: System,
    pub node: Node,
    pub reports: Lines,
    pub log: Say,
    pub heard: Lines,
}

impl Host {
    pub fn new(config: Config) -> Self {
        Self::on(System::new(), config)
    }

    pub fn on(system: System, config: Config) -> Self {
        let ((reporter, reports), (log, heard)) = (Lines::new(), Lines::new());
        system.on_report(move |it| reporter.say(format!("{}: {}", it.agent, it.failure.cause())));
        Self { node: Node::with_config(&system, config), system, reports, log, heard }
    }

    pub fn talker(&self, name: &str) -> Addr<Talker> {
        self.system.spawn(name, Talker::new(self.log.clone())).unwrap()
    }

    pub async fn join(&self, name: &str) -> Member {
        let addr = self.talker(name);
        Member { session: self.node.log_in(&addr, account(name)).await.unwrap(), addr }
    }

    pub fn remote(&self, name: &str) -> Addr<Talker> {
        self.node.addr(&format!("{name}@localhost")).unwrap()
    }

    pub async fn hears(&mut self, lines: &[&str]) {
        for line in lines {
            assert_eq!(self.heard.next().await, *line);
        }
    }

    /// Logs out, stops the agents, and checks that nothing more was said or reported.
    pub async fn finish(mut self) {
        eventually(self.node.close()).await;
        eventually(self.system.shutdown()).await;
        assert_eq!((self.reports.so_far(), self.heard.so_far()), (vec![], vec![]));
    }
}

pub struct Member {
    pub addr: Addr<Talker>,
    pub session: Session,
}

impl Member {
    pub async fn post(&self, message: Message) -> Result<(), Failure> {
        self.addr.ask(Post(message)).await
    }

    pub async fn does<T: Send + 'static>(&self, action: impl FnOnce() -> T + Send + 'static) -> T {
        let (done, result) = tokio::sync::oneshot::channel();
        self.addr.send(Do(Box::new(|| drop(done.send(action()))))).unwrap();
        eventually(result).await.unwrap()
    }
}

/// `AGENTDSL_PYTHON` names an interpreter that has SPADE 4.1.4 and spade-bdi 0.3.3.
pub struct Python {
    process: Child,
    pub says: Lines,
}

impl Python {
    pub fn peer(name: &str, server: &Prosody) -> Self {
        Self::run(&format!("tests/suite/xmpp/python/{name}.py"), server)
    }

    pub fn run(script: &str, server: &Prosody) -> Self {
        let interpreter = std::env::var_os("AGENTDSL_PYTHON")
            .expect("set AGENTDSL_PYTHON to the path that `.ci/python` prints");
        let mut process = Command::new(interpreter)
            .args(["-X", "utf8", script, &server.address.port().to_string()])
            .env("SSL_CERT_FILE", server.certificate())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("AGENTDSL_PYTHON should name an interpreter");
        let (output, (log, says)) = (BufReader::new(process.stdout.take().unwrap()), Lines::new());
        std::thread::spawn(move || output.lines().map_while(Result::ok).for_each(|it| log.say(it)));
        Self { process, says }
    }

    pub fn tell(&mut self, line: impl std::fmt::Display) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    /// Ends its input, at which it stops its agent.
    pub fn hang_up(&mut self) {
        self.process.stdin = None;
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

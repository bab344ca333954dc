//! Round trips between two agents through Prosody, over TLS, beside SPADE. Only ours also have the
//! server acknowledge each stanza.
//!
//! Our agents either ask each other, or post the very stanza that SPADE's do. The server is what
//! limits them, and by default it spends about half of its time collecting garbage. So there is
//! also a row in which it collects less often, for both sides.

#[path = "../../tests/suite/xmpp/prosody.rs"]
#[allow(dead_code, reason = "only the tests restart it")]
mod prosody;

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::ops::RangeInclusive;
use std::process::{Command, Stdio};
use std::{env, thread};

use agentdsl::Message;
use agentdsl::prelude::*;
use agentdsl::remote::Reachable;
use agentdsl::xmpp::{Account, Config, Node};
use serde::{Deserialize, Serialize};
use tokio::runtime::Runtime;
use tokio::sync::oneshot;

use self::prosody::Prosody;
use crate::messages::finish::Finish;
use crate::protocols::{PYTHON, time_script};
use crate::row::{Row, Target, nanos_each, time};
use crate::runtime::{run_task, with_sockets};
use crate::size::Size;

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/python/spade_peer.py");
const IN_FLIGHT: u64 = 64;

const LAZY_GC: &str = r#"gc = { mode = "incremental", threshold = 400, speed = 200 }"#;

#[derive(Clone, Copy)]
enum Style {
    Typed,
    Spade,
}

const ROWS: [(&str, Style, &str); 3] = [
    ("xmpp/ask", Style::Typed, ""),
    ("xmpp/spade_stanza", Style::Spade, ""),
    ("xmpp/spade_stanza/lazy_gc", Style::Spade, LAZY_GC),
];

pub fn rows(size: Size) -> Vec<Row> {
    let Some(python) = env::var_os(PYTHON).filter(|python| !python.is_empty()) else {
        eprintln!("for the rows beside SPADE, install Prosody and set {PYTHON}=$(bash .ci/python)");
        return Vec::new();
    };
    let trips = size.of(10_000);
    let row = |(workload, style, settings)| {
        let python = python.clone();
        Row::new(workload, Target::Ratio(2.0), move || {
            ours(&Prosody::start(settings), style, trips)
        })
        .beside("SPADE", move || spade(&python, &Prosody::start(settings), trips))
    };
    ROWS.map(row).into()
}

fn spade(python: &OsStr, server: &Prosody, trips: u64) -> f64 {
    let port = server.address.port().to_string();
    let mut echo = Command::new(python);
    echo.args([PEER, "echo", &port]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut echo = echo.spawn().expect("Python should start");
    let said = echo.stdout.take().and_then(|output| BufReader::new(output).lines().next()?.ok());
    assert_eq!(said.as_deref(), Some("ready"));

    let arguments = ["ask".to_owned(), port, trips.to_string(), IN_FLIGHT.to_string()];
    let elapsed = time_script(python, PEER, &arguments, (1..=trips).sum());
    echo.wait().expect("the echo should end with its input");
    nanos_each(elapsed, trips)
}

/// Each agent has a thread, as each of SPADE's has a process.
fn ours(server: &Prosody, style: Style, trips: u64) -> f64 {
    let (here, there, finish) = (with_sockets(), with_sockets(), Finish::default());
    let (far, _) = log_in(&there, server, "echo", Echo::new());
    thread::scope(|scope| {
        // Dropping the sender ends the echo's thread, even after a failed check.
        let (_running, stopped) = oneshot::channel::<()>();
        scope.spawn(|| there.block_on(stopped));
        let (near, asker) = log_in(&here, server, "asker", Asker::new(finish.clone()));
        let echo = near.addr::<Echo>("echo@localhost").expect("it is a JID");
        let run = |numbers| {
            finish.expect(1);
            let echo = matches!(style, Style::Typed).then(|| echo.clone());
            asker.send(Run(numbers, echo)).expect("the asker should be running");
            run_task(&here, finish.clone().total())
        };
        run(0..=0);
        let cost = time(trips, (1..=trips).sum(), || run(1..=trips));
        run_task(&here, async move {
            near.close().await;
            far.close().await;
        });
        cost
    })
}

fn log_in<A: Reachable>(
    runtime: &Runtime,
    server: &Prosody,
    name: &str,
    agent: A,
) -> (Node, Addr<A>) {
    runtime.block_on(async {
        let system = System::new();
        let config = Config::default().server(server.address.to_string());
        let node = Node::with_config(&system, config.root_certificate(server.certificate()));
        let addr = system.spawn(name, agent).expect("the agent should start");
        let account = Account::new(format!("{name}@localhost"), "secret").register();
        node.log_in(&addr, account).await.expect("the agent should log in");
        (node, addr)
    })
}

/// Has each of these numbers sent and returned: by asking this agent, or else by post.
struct Run(RangeInclusive<u64>, Option<Addr<Echo>>);

#[derive(Serialize, Deserialize)]
struct Request(String);

agent! {
    struct Asker { finish: Finish, unsent: RangeInclusive<u64> = 0..=0, awaited: usize = 0, total: u64 = 0 }

    goal post_next;
    goal keep_asking(echo: Addr<Echo>);

    on Run(numbers, echo) => {
        (self.awaited, self.unsent) = (numbers.clone().count(), numbers);
        for _ in 0..IN_FLIGHT {
            match &echo {
                Some(echo) => { !!keep_asking(echo); }
                None => { !post_next; }
            }
        }
    }
    +!keep_asking(echo) => while let Some(number) = self.unsent.next() {
        let answer = echo.ask(Request(format!("{number:032}"))).await?;
        self.count(answer.parse()?);
    },
    +!post_next => if let Some(number) = self.unsent.next() {
        let request = Message::new("echo@localhost", format!("{number:032}"));
        self.post(request.meta("performative", "request"))?;
    },
    #[remote]
    on Message { body, .. } => {
        self.count(body.parse()?);
        !post_next;
    }

    fn count(&mut self, number: u64) {
        self.total += number;
        self.awaited -= 1;
        if self.awaited == 0 {
            self.finish.report(self.total);
        }
    }
}

agent! {
    struct Echo;

    #[remote]
    on Request(text) -> String => text,
    #[remote]
    on message: Message => self.post(message.reply(&message.body))?,
}

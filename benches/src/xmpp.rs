//! Round trips between two agents through Prosody, beside SPADE. Both send the same stanza, over
//! TLS, and only ours also have the server acknowledge it.
//!
//! The server is what limits our agents, and by default it spends about half of its time collecting
//! garbage. So there is a second row, in which it collects less often, for both sides.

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

const SERVERS: [(&str, &str); 2] = [
    ("xmpp/round_trips", ""),
    ("xmpp/round_trips_lazy_gc", r#"gc = { mode = "incremental", threshold = 400, speed = 200 }"#),
];

pub fn rows(size: Size) -> Vec<Row> {
    let Some(python) = env::var_os(PYTHON).filter(|python| !python.is_empty()) else {
        eprintln!("for the rows beside SPADE, install Prosody and set {PYTHON}=$(bash .ci/python)");
        return Vec::new();
    };
    let trips = size.of(10_000);
    let row = |(workload, settings)| {
        let python = python.clone();
        Row::new(workload, Target::Ratio(2.0), move || ours(&Prosody::start(settings), trips))
            .beside("SPADE", move || spade(&python, &Prosody::start(settings), trips))
    };
    SERVERS.map(row).into()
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
fn ours(server: &Prosody, trips: u64) -> f64 {
    let (here, there, finish) = (with_sockets(), with_sockets(), Finish::default());
    let (far, _) = log_in(&there, server, "echo", Echo::new());
    thread::scope(|scope| {
        // Dropping the sender ends the echo's thread, even after a failed check.
        let (_running, stopped) = oneshot::channel::<()>();
        scope.spawn(|| there.block_on(stopped));
        let (near, asker) = log_in(&here, server, "asker", Asker::new(finish.clone()));
        let run = |numbers| {
            finish.expect(1);
            asker.send(Run(numbers)).expect("the asker should be running");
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

/// Has each of these numbers sent and returned.
struct Run(RangeInclusive<u64>);

agent! {
    struct Asker { finish: Finish, unsent: RangeInclusive<u64> = 0..=0, awaited: usize = 0, total: u64 = 0 }

    goal ask_next;

    on Run(numbers) => {
        (self.awaited, self.unsent) = (numbers.clone().count(), numbers);
        for _ in 0..IN_FLIGHT {
            !ask_next;
        }
    }
    +!ask_next => if let Some(number) = self.unsent.next() {
        let request = Message::new("echo@localhost", format!("{number:032}"));
        self.post(request.meta("performative", "request"))?;
    },
    #[remote]
    on Message { body, .. } => {
        self.total += body.parse::<u64>()?;
        self.awaited -= 1;
        if self.awaited == 0 {
            self.finish.report(self.total);
        }
        !ask_next;
    }
}

agent! {
    struct Echo;

    #[remote]
    on message: Message => self.post(message.reply(&message.body))?,
}

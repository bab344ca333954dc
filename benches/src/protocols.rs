//! Purchases of four messages each, beside Python's `bspl`. One operation is one message, sent by
//! one role and taken in by the other.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::process::{Command, Stdio};
use std::sync::Once;
use std::time::Duration;
use std::{env, thread};

use agentdsl::prelude::*;
use agentdsl::udp::Node;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;

use crate::messages::finish::Finish;
use crate::row::{Row, Target, nanos_each, time};
use crate::runtime::{self, run_task};
use crate::size::Size;

pub const PYTHON: &str = "AGENTDSL_PYTHON";
const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/python/peer.py");

const ITEM: &str = "pen";
const MESSAGES_PER_PURCHASE: u64 = 4;
/// Python resends nothing, so a message for each open purchase must fit in a socket's buffer.
const IN_FLIGHT: u64 = 32;

pub fn rows(size: Size) -> Vec<Row> {
    let purchases = size.of(5_000);
    let row = |workload, ratio, ours: fn(u64) -> f64, peer, arguments: Vec<String>| {
        let target = Target::Ratio(ratio);
        match env::var_os(PYTHON).filter(|python| !python.is_empty()) {
            Some(python) => Row::new(workload, target, move || ours(purchases))
                .beside(peer, move || in_python(&python, &arguments, purchases)),
            None => Row::new(workload, target, move || {
                say_how_to_get_python();
                ours(purchases)
            }),
        }
    };
    let store = vec!["store".to_owned(), purchases.to_string()];
    let udp = vec!["udp".to_owned(), purchases.to_string(), IN_FLIGHT.to_string()];
    vec![
        row("protocols/in_process", 30.0, in_process, "bspl store", store),
        row("protocols/udp", 10.0, over_udp, "bspl adapter", udp),
    ]
}

fn say_how_to_get_python() {
    static SAID: Once = Once::new();
    SAID.call_once(|| eprintln!("to compare with Python's bspl, set {PYTHON}=$(bash .ci/python)"));
}

fn in_python(python: &OsStr, arguments: &[String], purchases: u64) -> f64 {
    let elapsed = time_script(python, PEER, arguments, sum_of_parcels(purchases));
    nanos_each(elapsed, MESSAGES_PER_PURCHASE * purchases)
}

/// The peer times itself, which leaves out the interpreter's start.
pub fn time_script(python: &OsStr, script: &str, arguments: &[String], expected: u64) -> Duration {
    let output = Command::new(python).arg(script).args(arguments).stderr(Stdio::inherit()).output();
    let output = output.unwrap_or_else(|error| panic!("{PYTHON} should name a program: {error}"));
    assert!(output.status.success(), "the Python peer failed: {}", output.status);
    let printed = String::from_utf8_lossy(&output.stdout);
    let numbers: Result<Vec<u64>, _> = printed.split_whitespace().map(str::parse).collect();
    let Ok(&[nanos, total]) = numbers.as_deref() else {
        panic!("the Python peer should print two numbers, not {printed:?}");
    };
    assert_eq!(total, expected, "wrong result");
    Duration::from_nanos(nanos)
}

fn sum_of_parcels(purchases: u64) -> u64 {
    (1..=purchases).map(|id| 2 * (id + ITEM.len() as u64 + 1)).sum()
}

fn in_process(purchases: u64) -> f64 {
    let host = Host::new(runtime::with_threads(1));
    let finish = Finish::default();
    let buyer = host.spawn(Customer::new(1..=purchases, purchases, finish.clone()));
    let seller = host.spawn(Shop::new());
    let casting = shop().cast(purchase::Buyer, &buyer).cast(purchase::Seller, &seller);
    casting.open().expect("the space should open");
    run_task(&host.runtime, seller.ask(Ready)).expect("an answer");
    time_purchases(&host, &buyer, finish, purchases)
}

/// Each node has a thread, as each of Python's adapters has a process.
fn over_udp(purchases: u64) -> f64 {
    let (here, there) = (Host::new(runtime::with_sockets()), Host::new(runtime::with_sockets()));
    let (near, far) = (here.bind(), there.bind());
    let finish = Finish::default();
    let buyer = here.spawn(Customer::new(1..=purchases, purchases, finish.clone()));
    let seller = there.spawn(Shop::new());
    for casting in [
        shop().cast(purchase::Buyer, &buyer).cast_remote(purchase::Seller, near.at(far.address())),
        shop().cast(purchase::Seller, &seller).cast_remote(purchase::Buyer, far.at(near.address())),
    ] {
        casting.open().expect("the space should open");
    }

    thread::scope(|scope| {
        // Dropping the sender ends the seller's thread, even after a failed check.
        let (_running, stopped) = oneshot::channel::<()>();
        scope.spawn(|| there.runtime.block_on(stopped));
        run_task(&here.runtime, seller.ask(Ready)).expect("an answer");
        let cost = time_purchases(&here, &buyer, finish, purchases);
        run_task(&here.runtime, async move {
            far.close().await;
            near.close().await;
        });
        cost
    })
}

fn shop() -> agentdsl::Casting<purchase::Protocol> {
    Space::<purchase::Protocol>::new("shop")
}

fn time_purchases(host: &Host, buyer: &Addr<Customer>, finish: Finish, purchases: u64) -> f64 {
    run_task(&host.runtime, buyer.ask(Ready)).expect("an answer");
    finish.expect(1);
    time(MESSAGES_PER_PURCHASE * purchases, sum_of_parcels(purchases), || {
        for _ in 0..IN_FLIGHT {
            buyer.send(Buy).expect("the buyer should be running");
        }
        run_task(&host.runtime, finish.total())
    })
}

/// A `System` on a runtime of its own.
struct Host {
    system: System,
    runtime: Runtime,
}

impl Host {
    fn new(runtime: Runtime) -> Self {
        Self { system: runtime.block_on(async { System::new() }), runtime }
    }

    fn spawn<A: Agent>(&self, agent: A) -> Addr<A> {
        self.system.spawn_unnamed(agent).expect("the agent should start")
    }

    fn bind(&self) -> Node {
        self.runtime.block_on(Node::bind(&self.system, "127.0.0.1:0")).expect("a loopback port")
    }
}

protocol! {
    include "python/purchase.bspl" { id: u64, price: u64, payment: u64, parcel: u64 };
}

/// Answered once the agent has started and has heard of the space.
struct Ready;

/// Opens one purchase. Each delivery then opens the next.
struct Buy;

agent! {
    struct Customer { unopened: RangeInclusive<u64>, awaited: u64, finish: Finish, total: u64 = 0 }
    plays purchase::Buyer;

    goal open_next;

    on Ready => {}
    on Buy => !open_next,
    +!open_next if enabled purchase::Request(form) => if let Some(id) = self.unopened.next() {
        self.emit(form.id(id).item(ITEM))?;
    },
    on enabled purchase::Accept(form) => {
        let payment = form.price + 1;
        self.emit(form.payment(payment))?;
    }
    on received purchase::Deliver { parcel, .. } => {
        self.total += parcel;
        self.awaited -= 1;
        if self.awaited == 0 {
            self.finish.report(self.total);
        }
        !open_next;
    }
}

agent! {
    struct Shop;
    plays purchase::Seller;

    on Ready => {}
    on enabled purchase::Quote(form) => {
        let price = form.id + form.item.len() as u64;
        self.emit(form.price(price))?;
    }
    on enabled purchase::Deliver(form) => {
        let parcel = 2 * form.payment;
        self.emit(form.parcel(parcel))?;
    }
}

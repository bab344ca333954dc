//! Messages from one process's thread to another's through JetStream, beside a bare `async-nats`
//! client. One operation is one message: stored, acknowledged to its sender, handled once and in
//! order, and acknowledged to the server.

#[path = "../../tests/suite/nats/server.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod server;

use std::collections::VecDeque;
use std::thread;

use agentdsl::nats::Node;
use agentdsl::prelude::*;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::message::PublishMessage;
use async_nats::jetstream::{self, Context, stream};
use futures_util::StreamExt as _;
use serde::{Deserialize, Serialize};

use self::server::{JETSTREAM, Server};
use crate::messages::finish::Finish;
use crate::row::{Row, Target, time};
use crate::runtime::{run_task, with_sockets};
use crate::size::Size;

const TEXT: &str = "the quick brown fox jumps over the lazy dog";
/// The bare client's publications that may await their acknowledgements.
const WINDOW: usize = 4096;
/// About as many as a node puts in one NATS message under this load.
const PACKED: u64 = 500;

pub fn rows(size: Size) -> Vec<Row> {
    let messages = size.of(100_000);
    let row = |workload, peer, packed| {
        Row::new(workload, Target::Ratio(0.8), move || ours(messages))
            .beside(peer, move || bare(messages, packed))
    };
    vec![
        row("nats/throughput", "async-nats", 1),
        row("nats/packed", "async-nats, packed by hand", PACKED),
    ]
}

#[derive(Serialize, Deserialize)]
struct Reading {
    number: u64,
    text: String,
}

impl Reading {
    fn new(number: u64) -> Self {
        Self { number, text: TEXT.to_owned() }
    }
}

/// Counts the bytes of the readings, which must come in order.
#[derive(Default)]
struct Tally {
    count: u64,
    bytes: u64,
}

impl Tally {
    fn add(&mut self, reading: &Reading) {
        assert_eq!(reading.number, self.count, "out of order");
        self.count += 1;
        self.bytes += reading.text.len() as u64;
    }
}

/// Each side has a thread, and the time ends when both are done.
fn time_both(messages: u64, send: impl FnOnce() + Send, receive: impl FnOnce() -> u64) -> f64 {
    time(messages, messages * TEXT.len() as u64, || {
        thread::scope(|scope| {
            scope.spawn(send);
            receive()
        })
    })
}

agent! {
    struct Meter { awaited: u64, finish: Finish, tally: Tally = Tally::default() }

    #[remote]
    on reading: Reading => {
        self.tally.add(&reading);
        if self.tally.count == self.awaited {
            self.finish.report(self.tally.bytes);
        }
    }
}

fn ours(messages: u64) -> f64 {
    let (server, finish) = (Server::start(JETSTREAM), Finish::default());
    let (here, there) = (with_sockets(), with_sockets());
    let join = async |name| {
        let system = System::new();
        let node = Node::new(&system, name).expect("a name");
        node.know::<Meter>();
        node.connect(&server.url()).await.expect("a connection");
        (system, node)
    };
    let ((_, near), (system, far)) = (here.block_on(join("here")), there.block_on(join("there")));
    system.spawn("meter", Meter::new(messages, finish.clone())).expect("the agent should start");
    let meter = near.addr::<Meter>("there/meter").expect("an address");
    finish.expect(1);

    let send = async move {
        for number in 0..messages {
            meter.send_when_ready(Reading::new(number)).await.expect("the node should be open");
            // Plain code that never waits would keep the node from its only thread.
            tokio::task::coop::consume_budget().await;
        }
        near.flush().await;
    };
    let receive = async move {
        let bytes = finish.total().await;
        // This waits until the server has every acknowledgement.
        far.close().await;
        bytes
    };
    time_both(messages, || run_task(&here, send), || run_task(&there, receive))
}

/// Each NATS message holds `packed` readings.
fn bare(messages: u64, packed: u64) -> f64 {
    let (server, here, there) = (Server::start(JETSTREAM), with_sockets(), with_sockets());
    let connect =
        async || jetstream::new(async_nats::connect(server.url()).await.expect("a connection"));
    let sender = here.block_on(connect());
    let consumer = there.block_on(async { subscribe(connect().await).await });
    time_both(
        messages,
        || run_task(&here, publish(sender, messages, packed)),
        || run_task(&there, consume(consumer, messages, packed)),
    )
}

async fn subscribe(context: Context) -> PullConsumer {
    let stream = context.create_stream(stream::Config {
        name: "readings".to_owned(),
        retention: stream::RetentionPolicy::WorkQueue,
        discard: stream::DiscardPolicy::New,
        max_bytes: 1 << 30,
        ..stream::Config::default()
    });
    let config = pull::Config { max_ack_pending: -1, memory_storage: true, ..Default::default() };
    stream.await.expect("a stream").create_consumer(config).await.expect("a consumer")
}

async fn publish(context: Context, messages: u64, packed: u64) {
    let mut unacknowledged = VecDeque::new();
    for first in (0..messages).step_by(packed as usize) {
        let mut payload = Vec::with_capacity(80 * packed as usize);
        for number in first..messages.min(first + packed) {
            serde_json::to_writer(&mut payload, &Reading::new(number)).expect("JSON");
        }
        let message = PublishMessage::build().message_id(first.to_string()).payload(payload.into());
        unacknowledged.push_back(context.send_publish("readings", message).await.expect("room"));
        if unacknowledged.len() == WINDOW {
            unacknowledged.pop_front().expect("one").await.expect("an acknowledgement");
        }
    }
    for acknowledgement in unacknowledged {
        acknowledgement.await.expect("an acknowledgement");
    }
}

async fn consume(consumer: PullConsumer, messages: u64, packed: u64) -> u64 {
    let pulls = consumer.stream().max_messages_per_batch((WINDOW / packed as usize).max(32));
    let (mut deliveries, mut tally) = (pulls.messages().await.expect("a pull"), Tally::default());
    loop {
        let message = deliveries.next().await.expect("more").expect("a message");
        for reading in serde_json::Deserializer::from_slice(&message.payload).into_iter() {
            tally.add(&reading.expect("JSON"));
        }
        if tally.count == messages {
            message.double_ack().await.expect("the server's answer");
            return tally.bytes;
        }
        message.ack().await.expect("room");
    }
}

//! Gets frames to the server, in order.
//!
//! A node is sent one parcel at a time, again and again until it is acknowledged, and what is sent
//! meanwhile fills the next. So whatever is lost or repeated, no parcel overtakes another.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::response::Response;
use async_nats::{Client, Request, RequestErrorKind};
use bytes::Bytes;
use futures_util::future::join_all;
use serde::de::IgnoredAny;

use super::address::{self, Destination};
use super::line::Line;
use super::parcel::{self, Label};
use crate::FailureKind;
use crate::remote::transport::{Frame, Ticket, Verb};
use crate::sync::lock;

/// A shared service's messages have no order, so this many can be on their way at once.
const JOBS_IN_FLIGHT: usize = 256;

type Queue = VecDeque<(Frame, Ticket)>;

pub(super) struct Outbox {
    pub line: Arc<Line>,
    /// By [`address::prefix`]. Each has a [`Lane`] at work on it.
    queues: Mutex<foldhash::HashMap<String, Queue>>,
    parcels: AtomicU64,
}

impl Outbox {
    pub(super) fn new(line: Arc<Line>) -> Self {
        Self { line, queues: Mutex::default(), parcels: AtomicU64::new(0) }
    }

    pub(super) fn send(self: &Arc<Self>, frame: Frame, ticket: Ticket) {
        if frame.verb == Verb::Cancel && matches!(destination(&frame.to), Destination::Service(_)) {
            return drop(self.line.runtime.spawn(self.clone().call_off(frame, ticket)));
        }
        let mut queues = lock(&self.queues);
        if let Some(queue) = queues.get_mut(address::prefix(&frame.to)) {
            return queue.push_back((frame, ticket));
        }
        let lane = Lane { outbox: self.clone(), to: frame.to.clone(), is_listed: true };
        queues.insert(address::prefix(&lane.to).to_owned(), Queue::from([(frame, ticket)]));
        drop(queues);
        self.line.runtime.spawn(lane.run());
    }

    /// Nobody knows which of a service's agents has the job, so all are told.
    async fn call_off(self: Arc<Self>, frame: Frame, ticket: Ticket) {
        let subject = self.line.subjects.direct(destination(&frame.to));
        let payload = Bytes::from(parcel::pack([&frame].into_iter(), 0).0);
        let publish = |client: Client| {
            let (subject, payload) = (subject.clone(), payload.clone());
            async move { client.publish(subject, payload).await.map_err(|why| why.to_string()) }
        };
        match self.line.persist(publish).await {
            Ok(()) => ticket.accepted(),
            Err(why) => ticket.failed(why),
        }
    }

    /// Waits for the acknowledgement: JetStream's, or on a direct subject, the node's.
    async fn deliver(&self, subject: &str, payload: Vec<u8>) -> Result<(), String> {
        let label = Label { sender: self.line.run, number: self.parcels.fetch_add(1, Relaxed) };
        self.request(subject, Some(label), payload.into()).await
    }

    async fn request(&self, to: &str, label: Option<Label>, payload: Bytes) -> Result<(), String> {
        let attempt = |client: Client| {
            let (headers, payload) = (label.map(Label::headers), Some(payload.clone()));
            let request = Request { headers, payload, ..Request::new() };
            async move {
                match client.send_request(to.to_owned(), request).await {
                    Ok(answer) => read_acknowledgement(&answer.payload),
                    Err(why) if why.kind() == RequestErrorKind::NoResponders => {
                        Err(format!("nobody is listening on `{to}`"))
                    }
                    Err(why) => Err(why.to_string()),
                }
            }
        };
        self.line.persist(attempt).await
    }

    /// Reports each frame. Those who wait for an answer among them are told by the direct way.
    fn give_up(self: &Arc<Self>, frames: Queue, why: &str) {
        let mut apologies = Vec::new();
        for (frame, ticket) in frames {
            if matches!(frame.verb, Verb::Reply | Verb::Fail) && frame.id.is_some() {
                let cause = format!("the answer was not sent: {why}");
                let apology = Frame::failure(frame.to, FailureKind::Undelivered, &cause);
                apologies.push(Frame { from: frame.from, id: frame.id, ..apology });
            }
            ticket.failed(why);
        }
        if !apologies.is_empty() {
            self.line.runtime.spawn(self.clone().apologise(apologies));
        }
    }

    /// If this fails, the askers' node is gone or was cut off, and has given up by itself.
    async fn apologise(self: Arc<Self>, apologies: Vec<Frame>) {
        tokio::select! {
            _ = self.line.up() => {}
            _ = self.line.ended() => return,
        }
        let subject = self.line.subjects.direct(destination(&apologies[0].to));
        let mut rest = &apologies[..];
        while !rest.is_empty() {
            let (payload, count) = parcel::pack(rest.iter(), self.line.config.parcel_size());
            let Ok(()) = self.request(&subject, None, payload.into()).await else { return };
            rest = &rest[count..];
        }
    }
}

fn destination(address: &str) -> Destination<'_> {
    Destination::of(address).expect("a link is made only for an address")
}

fn read_acknowledgement(json: &[u8]) -> Result<(), String> {
    match serde_json::from_slice(json).map_err(|why| format!("the server's answer: {why}"))? {
        Response::Ok(IgnoredAny) => Ok(()),
        Response::Err { error } if error.error_code() == ErrorCode::STREAM_STORE_FAILED => {
            Err(format!(
                "the stream is full ({error}); start the nodes whose mail is waiting, or raise \
                 its `max_bytes`"
            ))
        }
        Response::Err { error } => Err(format!("JetStream refused it: {error}")),
    }
}

/// Empties the queue for one destination, and then removes it.
struct Lane {
    outbox: Arc<Outbox>,
    /// Any address there.
    to: String,
    is_listed: bool,
}

impl Lane {
    async fn run(mut self) {
        let (outbox, to) = (self.outbox.clone(), self.to.clone());
        let (Line { config, subjects, .. }, to) = (&*outbox.line, destination(&to));
        let subject = if config.has_jetstream { subjects.queue(to) } else { subjects.direct(to) };
        let (width, size) = match to {
            Destination::Node(_) => (1, config.parcel_size()),
            Destination::Service(_) => (JOBS_IN_FLIGHT, 0),
        };
        let mut queue = Queue::new();
        while self.refill(&mut queue) {
            let (mut parcels, mut packed) = (Vec::new(), 0);
            while packed < queue.len() && parcels.len() < width {
                let (payload, count) = parcel::pack(queue.range(packed..).map(|it| &it.0), size);
                let delivery = outbox.deliver(&subject, payload);
                parcels.push(async move { (delivery.await, count) });
                packed += count;
            }
            let (mut lost, mut trouble) = (Queue::new(), None);
            for (outcome, count) in join_all(parcels).await {
                match outcome {
                    Ok(()) => queue.drain(..count).for_each(|(_, ticket)| ticket.accepted()),
                    Err(why) => {
                        lost.extend(queue.drain(..count));
                        trouble = Some(why);
                    }
                }
            }
            // What is behind has been waiting too, and would only meet the same trouble.
            if let Some(why) = trouble {
                lost.append(&mut queue);
                self.refill(&mut lost);
                outbox.give_up(lost, &why);
            }
        }
    }

    /// Adds what has been sent since. False if there is nothing to do, and the lane has ended.
    fn refill(&mut self, queue: &mut Queue) -> bool {
        let (mut queues, key) = (lock(&self.outbox.queues), address::prefix(&self.to));
        queues.get_mut(key).into_iter().for_each(|newer| queue.append(newer));
        if queue.is_empty() {
            queues.remove(key);
            self.is_listed = false;
        }
        self.is_listed
    }
}

/// The runtime has ended. Dropping the tickets reports them, which must be outside the lock.
impl Drop for Lane {
    fn drop(&mut self) {
        if self.is_listed {
            let unsent = lock(&self.outbox.queues).remove(address::prefix(&self.to));
            drop(unsent);
        }
    }
}

//! Reads and writes one connection at the same time, for as long as it lasts.

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::{Sink, SinkExt, StreamExt};
use tokio::time::{Instant, Sleep};
use tokio_xmpp::minidom::Element;
use tokio_xmpp::parsers::iq::Iq;
use tokio_xmpp::parsers::ping::Ping;
use tokio_xmpp::parsers::{ns, sm};

use super::ledger::WINDOW;
use super::{Outgoing, Pump};
use crate::time::millis;
use crate::xmpp::login::Receipts;
use crate::xmpp::stream::{self, Break, Stream};
use crate::xmpp::xml::Received;

/// An acknowledgement costs the server about as much as a stanza. So in steady traffic, one is
/// asked for or given only after this long, or after this many stanzas.
const PACE: Duration = millis(20);
const BATCH: usize = WINDOW / 2;

/// How many elements are read before the agent and the writing get a turn.
const SLICE: usize = 64;

const PING: &str = "receipt";

pub(super) struct Traffic<'a> {
    pump: &'a mut Pump,
    stream: Stream,
    /// If an acknowledgement has been asked for, the count that it will reach.
    asked: Option<u32>,
    /// The server has been silent, and is to be asked even if nothing is in flight.
    is_suspect: bool,
    /// Whether the server waits for our count, and the last that it was given.
    owes_count: bool,
    count_given: u32,
    pace: Pin<Box<Sleep>>,
}

impl<'a> Traffic<'a> {
    pub(super) fn new(pump: &'a mut Pump, stream: Stream) -> Self {
        let (count_given, pace) = (pump.taken, Box::pin(tokio::time::sleep(Duration::ZERO)));
        Self { pump, stream, asked: None, is_suspect: false, owes_count: false, count_given, pace }
    }

    /// Ends well once the agent has left, and the server has all that it sent.
    pub(super) async fn run(mut self) -> Result<(), Break> {
        let mut departure = pin!(self.pump.departure());
        poll_fn(|cx| {
            self.pump.is_leaving = self.pump.is_leaving || departure.as_mut().poll(cx).is_ready();
            self.read(cx)?;
            ready!(self.poll_write(cx))?;
            let Pump { is_leaving, ledger, outbox, .. } = &self.pump;
            let is_done = *is_leaving && ledger.is_empty() && outbox.is_empty();
            if is_done { Poll::Ready(Ok::<_, Break>(())) } else { Poll::Pending }
        })
        .await?;
        // Nothing is at stake any more, however this goes.
        let patience = self.pump.login.dialer.config.timeout;
        drop(tokio::time::timeout(patience, self.say_goodbye()).await);
        Ok(())
    }

    fn read(&mut self, cx: &mut Context<'_>) -> Result<(), Break> {
        for _ in 0..SLICE {
            if self.pump.poll_deliveries(cx).is_pending() {
                return Ok(());
            }
            let Poll::Ready(read) = self.stream.poll_next_unpin(cx) else { return Ok(()) };
            match stream::sort(read)? {
                Some(received) => self.take(&received)?,
                None => self.is_suspect = true,
            }
        }
        cx.waker().wake_by_ref();
        Ok(())
    }

    fn take(&mut self, received: &Received) -> Result<(), Break> {
        let element = &received.element;
        let count = if element.is("a", ns::SM) {
            element.attr("h").and_then(|count| count.parse().ok())
        } else if self.answers_ping(element) {
            self.asked
        } else {
            if element.has_ns(ns::JABBER_CLIENT) {
                self.pump.take_stanza(received);
            }
            self.owes_count |= element.is("r", ns::SM);
            return Ok(());
        };
        self.asked = None;
        if count.is_some_and(|count| self.pump.acknowledge(count)) {
            return Ok(());
        }
        Err(io::Error::other("the server acknowledged what was never sent").into())
    }

    fn answers_ping(&self, element: &Element) -> bool {
        !self.is_counted()
            && element.is("iq", ns::JABBER_CLIENT)
            && element.attr("id") == Some(PING)
            && element.attr("from").is_none_or(|from| from == self.pump.line.jid.domain().as_str())
    }

    fn is_counted(&self) -> bool {
        matches!(self.pump.receipts, Some(Receipts::Counted(_)))
    }

    fn poll_write(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        loop {
            ready!(Sink::<&sm::R>::poll_ready(Pin::new(&mut self.stream), cx))?;
            let Pump { ledger, outbox, .. } = &mut *self.pump;
            if ledger.in_flight() >= WINDOW {
                break;
            }
            if !ledger.has_unwritten()
                && let Poll::Ready(Some(stanza)) = outbox.poll_recv(cx)
            {
                ledger.push(stanza);
            }
            match ledger.next_to_write() {
                Some(Outgoing::Mail { mail, .. }) => self.stream.start_send_unpin(mail),
                Some(Outgoing::Presence(presence, _)) => self.stream.start_send_unpin(&**presence),
                Some(Outgoing::Iq(iq)) => self.stream.start_send_unpin(&**iq),
                None => break,
            }?;
        }
        self.write_acknowledgements(cx)?;
        Sink::<&sm::R>::poll_flush(Pin::new(&mut self.stream), cx)
    }

    fn write_acknowledgements(&mut self, cx: &mut Context<'_>) -> io::Result<()> {
        let (in_flight, taken) = (self.pump.ledger.in_flight(), self.pump.taken);
        let asks = self.asked.is_none() && (in_flight > 0 || self.is_suspect);
        let is_urgent = (asks && in_flight >= BATCH)
            || (self.owes_count && taken.wrapping_sub(self.count_given) as usize >= BATCH);
        if !(asks || self.owes_count) || !(is_urgent || self.pace.as_mut().poll(cx).is_ready()) {
            return Ok(());
        }
        self.pace.as_mut().reset(Instant::now() + PACE);
        if self.owes_count {
            self.stream.start_send_unpin(&sm::A::new(taken))?;
            (self.owes_count, self.count_given) = (false, taken);
        }
        if !asks {
            return Ok(());
        }
        (self.asked, self.is_suspect) = (Some(self.pump.ledger.count_written()), false);
        if self.is_counted() {
            return self.stream.start_send_unpin(&sm::R);
        }
        let server = self.pump.line.jid.domain().to_owned();
        self.stream.start_send_unpin(&Iq::from_get(PING, Ping).with_to(server.into()))
    }

    async fn say_goodbye(&mut self) -> Result<(), Break> {
        if self.is_counted() {
            self.stream.send(&sm::A::new(self.pump.taken)).await?;
        }
        self.stream.shutdown().await?;
        loop {
            if let Some(received) = stream::sort(self.stream.next().await)? {
                self.take(&received)?;
            }
        }
    }
}

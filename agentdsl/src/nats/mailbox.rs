//! Takes a node's mail from the stream, once and in order, and acknowledges it when it is handled.
//!
//! JetStream redelivers late, and so out of order. Whenever a delivery may have been lost, the
//! consumer is therefore replaced. The new one starts from the oldest parcel that is not
//! acknowledged, and the ledger knows which of those have come before.

use std::pin::pin;
use std::sync::{Arc, Mutex};

use async_nats::jetstream::stream::RawMessageErrorKind;
use async_nats::jetstream::{self, AckKind};
use async_nats::{Client, Subject};
use futures_util::StreamExt as _;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::claim::Claim;
use super::error::{Error, jetstream_error};
use super::ledger::{Arrival, Ledger};
use super::parcel::{self, Label};
use super::station::Station;
use crate::remote::transport::Fate;
use crate::sync::lock;

/// Half as many again may be on their way, which must stay below a server's 64 MiB for one client.
const PARCELS_IN_A_PULL: usize = 32;

pub(super) struct Mailbox {
    station: Arc<Station>,
    claim: Claim,
    /// Where the last run's handover is in the stream.
    inherited: Option<u64>,
    books: Arc<Books>,
}

/// What the frames that are being handled report to.
struct Books {
    ledger: Mutex<Ledger<Subject>>,
    receipts: UnboundedSender<Receipt>,
}

enum Receipt {
    For(Subject),
    /// Asks to hear when the server has taken those before.
    Last(oneshot::Sender<()>),
}

impl Mailbox {
    /// Gives the task that sends its acknowledgements too.
    pub(super) async fn open(
        station: Arc<Station>,
        client: Client,
    ) -> Result<(Self, impl Future<Output = ()>), Error> {
        let claim = Claim::make(&station.line, client.clone()).await?;
        let subject = station.line.subjects.handover(&station.line.node);
        let note = match claim.stream.get_last_raw_message_by_subject(&subject).await {
            Ok(note) => Some(note),
            Err(why) if why.kind() == RawMessageErrorKind::NoMessageFound => None,
            Err(why) => return Err(jetstream_error(why)),
        };
        let handover = note.as_ref().and_then(|it| serde_json::from_slice(&it.payload).ok());
        let ledger = Mutex::new(Ledger::new(handover.unwrap_or_default()));
        let (receipts, mut due) = unbounded_channel();
        // One that is lost is sent again when the next consumer delivers its parcel.
        let acknowledge = async move {
            let mut latest = None;
            while let Some(receipt) = due.recv().await {
                match receipt {
                    Receipt::For(parcel) => {
                        _ = client.publish(parcel.clone(), AckKind::Ack.into()).await;
                        latest = Some(parcel);
                    }
                    Receipt::Last(done) => {
                        if let Some(parcel) = latest.take() {
                            _ = client.request(parcel, AckKind::Ack.into()).await;
                        }
                        _ = done.send(());
                    }
                }
            }
        };
        let (books, inherited) = (Arc::new(Books { ledger, receipts }), note.map(|it| it.sequence));
        Ok((Self { station, claim, inherited, books }, acknowledge))
    }

    /// Hands mail to the agents until the node begins to close, or its name is taken.
    pub(super) async fn serve(&mut self) -> Result<(), Error> {
        let line = &self.station.line;
        let reclaim = |client| async {
            match Claim::make(line, client).await {
                Err(Error::JetStream(why)) => Err(why),
                decided => Ok(decided),
            }
        };
        loop {
            self.follow().await;
            let claimed = self.station.insist("cannot fetch this node's mail", reclaim).await;
            let Some(claim) = claimed else { return Ok(()) };
            self.claim = claim?;
        }
    }

    /// Reads from the consumer for as long as nothing can have been missed.
    async fn follow(&self) -> Option<()> {
        let (station, consumer) = (&self.station, &self.claim.consumer);
        let silence = station.line.config.silence;
        let (_, lost) = station.unless_closing(station.line.up()).await?;
        let pulls = consumer.stream().max_messages_per_batch(PARCELS_IN_A_PULL).expires(silence);
        let (mut messages, mut lost, mut taken) = (pulls.messages().await.ok()?, pin!(lost), 0);
        loop {
            let next = async {
                loop {
                    if let Ok(message) = timeout(silence, messages.next()).await {
                        return message?.ok();
                    }
                    // The loss of the latest delivery leaves no gap to be seen.
                    let delivered = consumer.get_info().await.ok()?.delivered.consumer_sequence;
                    (delivered == taken).then_some(())?;
                }
            };
            let message = tokio::select! {
                biased;
                () = &mut lost => return None,
                message = station.unless_closing(next) => message??,
            };
            taken += 1;
            let info = message.info().ok().filter(|it| it.consumer_sequence == taken)?;
            // What another program has published is the only parcel of a sender of its own.
            let unlabelled = Label {
                sender: info.published.unix_timestamp_nanos() as u64,
                number: info.stream_sequence,
            };
            self.unpack(Label::on(&message).unwrap_or(unlabelled), &message).await?;
            tokio::task::yield_now().await;
        }
    }

    async fn unpack(&self, label: Label, message: &jetstream::Message) -> Option<()> {
        let (station, lines) = (&self.station, Vec::from_iter(parcel::lines(&message.payload)));
        let arrival = lock(&self.books.ledger).enter(label, lines.len(), message.reply.clone()?);
        let is_due = match arrival {
            Arrival::New(is_due) => is_due,
            Arrival::Open => return Some(()),
            Arrival::Done(parcel) => return self.books.receipts.send(Receipt::For(parcel)).ok(),
        };
        for (place, line) in lines.into_iter().enumerate().filter(|(place, _)| is_due[*place]) {
            let Some(frame) = parcel::read(&station.exchange, line) else {
                self.books.settle(label, place);
                continue;
            };
            let books = self.books.clone();
            let settle = move |fate| {
                if fate == Fate::Settled {
                    books.settle(label, place);
                }
            };
            let receive =
                async { station.exchange.receive(frame, None, Some(station.track(settle))).await };
            station.unless_closing(receive).await?;
        }
        Some(())
    }

    /// Tells the next run what it need not repeat, and frees the name.
    pub(super) async fn close(self, client: &Client) {
        let (Self { station, claim, inherited, books }, (done, taken)) = (self, oneshot::channel());
        let handover = lock(&books.ledger).handover();
        if let Some(place) = inherited {
            _ = claim.stream.delete_message(place).await;
        }
        if !handover.is_empty() {
            let note = serde_json::to_vec(&handover).expect("numbers are JSON");
            _ = client
                .request(station.line.subjects.handover(&station.line.node), note.into())
                .await;
        }
        _ = books.receipts.send(Receipt::Last(done));
        _ = taken.await;
        claim.release().await;
    }
}

impl Books {
    fn settle(&self, label: Label, place: usize) {
        // Under the lock, so that a parcel is either in the handover or acknowledged before it.
        let mut ledger = lock(&self.ledger);
        if let Some(parcel) = ledger.settle(label, place) {
            _ = self.receipts.send(Receipt::For(parcel));
        }
    }
}

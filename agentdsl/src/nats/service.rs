//! Feeds one agent from a queue that it shares with others, no faster than it finishes.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use async_nats::Client;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt as _;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::timeout;

use super::address::Destination;
use super::station::Station;
use super::subjects::escape;
use super::{parcel, store};
use crate::Peer;
use crate::remote::transport::{Fate, Verb};
use crate::time::millis;

pub(super) const NEEDS_JETSTREAM: &str =
    "a shared service needs JetStream; leave out `Config::without_jetstream`";

pub(super) struct Share {
    station: Arc<Station>,
    service: String,
    agent: Peer,
    room: Arc<Semaphore>,
    /// The system is shutting down, so further jobs would only be given back.
    interrupted: Notify,
}

impl Share {
    pub(super) fn new(station: Arc<Station>, service: String, agent: Peer) -> Arc<Self> {
        let room = Arc::new(Semaphore::new(station.line.config.jobs.into()));
        Arc::new(Self { station, service, agent, room, interrupted: Notify::new() })
    }

    /// Lasts until the agent ends or the node closes.
    pub(super) async fn run(self: Arc<Self>) {
        let Station { herald, line, .. } = &*self.station;
        herald.note_share(&self.service, true);
        tokio::select! {
            biased;
            _ = line.ended() => {}
            _ = self.agent.ended() => {}
            () = self.interrupted.notified() => {}
            _ = self.take_cancellations() => {}
            _ = self.take_jobs() => {}
        }
        herald.note_share(&self.service, false);
    }

    async fn take_cancellations(&self) -> Option<()> {
        let Station { exchange, line, .. } = &*self.station;
        let subject = line.subjects.direct(Destination::Service(&self.service));
        let mut notices = line.up().await.0.subscribe(subject).await.ok()?;
        loop {
            let frame = parcel::read(exchange, &notices.next().await?.payload);
            if let Some(frame) = frame.filter(|it| it.verb == Verb::Cancel) {
                exchange.receive(frame, None, None).await;
            }
        }
    }

    async fn take_jobs(self: &Arc<Self>) -> Option<()> {
        let trouble = format!("cannot fetch the mail for `*/{}`", self.service);
        loop {
            let consumer = self.station.insist(&trouble, |client| self.consumer(client)).await?;
            let (_, lost) = self.station.unless_closing(self.station.line.up()).await?;
            tokio::select! {
                () = lost => {}
                _ = self.station.unless_closing(self.pull(&consumer)) => {}
            }
            tokio::time::sleep(self.station.line.config.beat() / 10).await;
        }
    }

    async fn consumer(&self, client: Client) -> Result<PullConsumer, String> {
        let (line, name) = (&self.station.line, format!("service~{}", escape(&self.service)));
        let config = pull::Config {
            durable_name: Some(name.clone()),
            filter_subject: line.subjects.queue(Destination::Service(&self.service)),
            ack_wait: line.config.silence,
            max_ack_pending: -1,
            ..pull::Config::default()
        };
        let stream = store::open(line, &client).await?;
        stream.get_or_create_consumer(&name, config).await.map_err(|why| why.to_string())
    }

    /// Asks for as many jobs as there is room for, until something goes wrong.
    async fn pull(self: &Arc<Self>, consumer: &PullConsumer) -> Option<()> {
        let lease = consumer.cached_info().config.ack_wait;
        loop {
            drop(self.room.acquire().await);
            let batch = consumer.batch().max_messages(self.room.available_permits());
            let mut jobs = pin!(batch.expires(lease).messages().await.ok()?);
            while let Some(job) = jobs.next().await {
                self.begin(job.ok()?, self.room.clone().acquire_owned().await.ok()?, lease).await;
            }
        }
    }

    async fn begin(self: &Arc<Self>, job: Message, place: OwnedSemaphorePermit, lease: Duration) {
        let (station, (report, fate)) = (&self.station, oneshot::channel());
        let frame = parcel::read(&station.exchange, &job.payload);
        let (this, duty) = (self.clone(), station.duty());
        tokio::spawn(async move {
            tokio::select! {
                () = this.hold(job, fate, lease) => drop((place, duty)),
                _ = this.station.line.ended() => {}
            }
        });
        let Some(frame) = frame else {
            _ = report.send(Fate::Settled);
            return;
        };
        let handled = station.track(|fate| _ = report.send(fate));
        station.exchange.receive(frame, Some(self.agent.clone()), Some(handled)).await;
    }

    /// Keeps the job from the others until it is done, or else gives it back.
    async fn hold(&self, job: Message, mut fate: oneshot::Receiver<Fate>, lease: Duration) {
        let verdict = loop {
            match timeout(lease / 5, &mut fate).await {
                Err(_) => _ = job.ack_with(AckKind::Progress).await,
                Ok(Ok(Fate::Settled)) => break AckKind::Ack,
                Ok(_) => {
                    if self.agent.0.iter().any(|it| it.identity().world.is_shutting_down()) {
                        self.interrupted.notify_one();
                    }
                    // The pause lets this agent's own pull be withdrawn first.
                    break AckKind::Nak(Some(millis(100)));
                }
            }
        };
        _ = job.ack_with(verdict).await;
    }
}

//! What a node's handles share with its tasks.

use std::sync::Arc;

use async_nats::Client;
use tokio::sync::watch;

use super::config::Config;
use super::error::Error;
use super::herald::Herald;
use super::line::Line;
use super::outbox::Outbox;
use super::transport::Nats;
use crate::remote::transport::{Exchange, Fate, Handled};
use crate::{Failure, FailureKind, System};

pub(super) struct Station {
    pub line: Arc<Line>,
    pub exchange: Arc<Exchange>,
    pub herald: Arc<Herald>,
    is_closing: watch::Sender<bool>,
    /// Each [`Duty`] is a receiver.
    duties: watch::Sender<()>,
}

/// Unfinished work, which a node that is closing waits for.
pub(super) type Duty = watch::Receiver<()>;

impl Station {
    pub(super) fn new(system: &System, node: String, config: Config) -> Self {
        let (line, herald) = (Arc::new(Line::new(node, config)), Arc::new(Herald::default()));
        let nats = Nats { outbox: Arc::new(Outbox::new(line.clone())), herald: herald.clone() };
        let name = format!("nats:{}", line.node);
        Self {
            exchange: Exchange::new(system, &name, line.config.limits, nats),
            line,
            herald,
            is_closing: watch::Sender::new(false),
            duties: watch::Sender::new(()),
        }
    }

    pub(super) fn duty(&self) -> Duty {
        self.duties.subscribe()
    }

    pub(super) async fn duties_done(&self) {
        self.duties.closed().await;
    }

    /// For a frame that is about to be handed to an agent.
    pub(super) fn track(&self, call: impl FnOnce(Fate) + Send + 'static) -> Handled {
        let duty = self.duty();
        Handled::new(&self.exchange, move |fate| {
            call(fate);
            drop(duty);
        })
    }

    pub(super) fn begin_closing(&self) {
        self.exchange.close();
        self.is_closing.send_replace(true);
    }

    pub(super) async fn closing(&self) {
        _ = self.is_closing.subscribe().wait_for(|it| *it).await;
    }

    pub(super) async fn unless_closing<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        if self.exchange.is_closed() {
            return None;
        }
        tokio::select! {
            biased;
            done = work => Some(done),
            () = self.closing() => None,
        }
    }

    /// Repeats `attempt` until it succeeds or the node closes, and reports a long wait.
    pub(super) async fn insist<T, F: Future<Output = Result<T, String>>>(
        &self,
        trouble: &str,
        mut attempt: impl FnMut(Client) -> F,
    ) -> Option<T> {
        loop {
            match self.unless_closing(self.line.persist(&mut attempt)).await? {
                Ok(done) => return Some(done),
                Err(why) => self.exchange.complain(format_args!("{trouble}: {why}")),
            }
        }
    }

    pub(super) fn end(&self, why: Error) {
        if !matches!(why, Error::Closed) {
            self.exchange.me.report(Failure::new(FailureKind::Protocol, why.clone()));
        }
        self.begin_closing();
        self.exchange.end();
        self.line.end(why);
    }
}

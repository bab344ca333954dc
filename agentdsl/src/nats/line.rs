//! The connection, which comes and goes, and how to get something done in spite of that.

use std::hash::{BuildHasher, RandomState};

use async_nats::Client;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::config::Config;
use super::error::Error;
use super::subjects::Subjects;
use crate::time::{millis, secs};

/// What every part of a node knows.
pub(super) struct Line {
    pub node: String,
    /// Tells this process from any other that has or had its name.
    pub run: u64,
    pub config: Config,
    pub subjects: Subjects,
    pub runtime: Handle,
    state: watch::Sender<State>,
    end: watch::Sender<Option<Error>>,
}

#[derive(Default)]
pub(super) struct State {
    client: Option<Client>,
    is_down: bool,
}

impl Line {
    pub(super) fn new(node: String, config: Config) -> Self {
        Self {
            node,
            run: RandomState::new().hash_one(()),
            subjects: Subjects { namespace: config.namespace.clone() },
            config,
            runtime: Handle::current(),
            state: watch::Sender::default(),
            end: watch::Sender::default(),
        }
    }

    pub(super) fn run_name(&self) -> String {
        format!("{:016x}", self.run)
    }

    pub(super) fn open(&self, client: Client) {
        self.state.send_modify(|state| state.client = Some(client));
    }

    pub(super) fn set_down(&self, is_down: bool) {
        self.state.send_if_modified(|it| std::mem::replace(&mut it.is_down, is_down) != is_down);
    }

    pub(super) fn end(&self, why: Error) {
        self.state.send_modify(|state| state.client = None);
        self.end.send_modify(|end| _ = end.get_or_insert(why));
    }

    pub(super) fn ending(&self) -> Option<Error> {
        self.end.borrow().clone()
    }

    pub(super) async fn ended(&self) -> Error {
        let mut end = self.end.subscribe();
        end.wait_for(Option::is_some).await.ok().and_then(|it| it.clone()).unwrap_or(Error::Closed)
    }

    /// Waits for a connection. With it comes a future that ends when that one is lost.
    pub(super) async fn up(&self) -> (Client, impl Future<Output = ()> + use<>) {
        let mut state = self.state.subscribe();
        let up = state.wait_for(|it| it.client.is_some() && !it.is_down).await;
        let client = up.ok().and_then(|it| it.client.clone()).expect("the sender is in `self`");
        (client, async move { _ = state.changed().await })
    }

    /// Repeats `attempt` until it succeeds, patience runs out or the node ends.
    pub(super) async fn persist<T, F: Future<Output = Result<T, String>>>(
        &self,
        mut attempt: impl FnMut(Client) -> F,
    ) -> Result<T, String> {
        const DOWN: &str = "the node is not connected to a server";
        let (mut why, mut pause) = (None, millis(5));
        let attempts = async {
            loop {
                let (client, lost) = self.up().await;
                tokio::select! {
                    biased;
                    () = lost => why = None,
                    outcome = attempt(client) => match outcome {
                        Ok(done) => return done,
                        Err(trouble) => why = Some(trouble),
                    },
                }
                sleep(pause).await;
                pause = secs(1).min(pause * 2);
            }
        };
        let patience = self.config.patience;
        let outcome = tokio::select! {
            biased;
            end = self.ended() => return Err(end.to_string()),
            outcome = timeout(patience, attempts) => outcome,
        };
        outcome.map_err(|_| {
            let is_up = matches!(*self.state.borrow(), State { client: Some(_), is_down: false });
            let why = if is_up { why.as_deref().unwrap_or("the server is silent") } else { DOWN };
            format!("{why} (gave up after {patience:?})")
        })
    }
}

//! Snapshots that have been asked for. An agent is asked once, however long it takes to answer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use crate::snapshot::Snapshot;
use crate::sync::lock;

/// How long a page waits before it goes on without the answer.
const PATIENCE: Duration = Duration::from_millis(200);

/// How long an answer that came too late for one poll is good for the next.
const FRESH: Duration = Duration::from_secs(2);

type Given = Option<(Instant, Option<Arc<Snapshot>>)>;

#[derive(Default)]
pub(super) struct Requests(Mutex<HashMap<u64, watch::Receiver<Given>>>);

pub(super) struct Answer(watch::Sender<Given>);

impl Answer {
    pub(super) fn give(self, snapshot: Option<Snapshot>) {
        self.0.send_replace(Some((Instant::now(), snapshot.map(Arc::new))));
    }
}

impl Requests {
    /// The agent's answer, if it comes soon. `ask` is called unless a request is under way.
    pub(super) async fn answer(
        &self,
        agent: u64,
        ask: impl FnOnce(Answer),
    ) -> Option<Arc<Snapshot>> {
        let mut answer = {
            let mut open = lock(&self.0);
            open.retain(|_, it| {
                let given = it.borrow().as_ref().map(|(when, _)| when.elapsed() < FRESH);
                given.unwrap_or_else(|| it.has_changed().is_ok())
            });
            let request = open.entry(agent).or_insert_with(|| {
                let (sender, receiver) = watch::channel(None);
                ask(Answer(sender));
                receiver
            });
            request.clone()
        };
        let given = tokio::time::timeout(PATIENCE, answer.wait_for(Option::is_some)).await.ok()?;
        let snapshot = given.ok().and_then(|given| given.clone()?.1);
        lock(&self.0).remove(&agent);
        snapshot
    }
}

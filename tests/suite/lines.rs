//! How a test in real time hears what its agents say.

use agentdsl::minutes;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// Turns a hang into a failure.
pub async fn eventually<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(minutes(2), future).await.expect("it never happened")
}

#[derive(Clone)]
pub struct Say(UnboundedSender<String>);

impl Say {
    pub fn say(&self, line: String) {
        // A test that has ended is no longer listening.
        self.0.send(line).ok();
    }
}

pub struct Lines(UnboundedReceiver<String>);

impl Lines {
    pub fn new() -> (Say, Self) {
        let (sender, receiver) = unbounded_channel();
        (Say(sender), Self(receiver))
    }

    pub async fn next(&mut self) -> String {
        eventually(self.0.recv()).await.expect("the speaker has gone")
    }

    pub async fn sorted(&mut self, count: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for _ in 0..count {
            lines.push(self.next().await);
        }
        lines.sort();
        lines
    }

    pub fn so_far(&mut self) -> Vec<String> {
        std::iter::from_fn(|| self.0.try_recv().ok()).collect()
    }
}

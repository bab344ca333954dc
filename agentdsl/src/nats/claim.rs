//! A node's consumer. A work queue allows one for a subject, so it is also the lock on the name.

use std::hash::{BuildHasher, RandomState};

use async_nats::Client;
use async_nats::jetstream::ErrorCode;
use async_nats::jetstream::consumer::{PullConsumer, pull};
use async_nats::jetstream::stream::{ConsumerErrorKind, Stream};
use futures_util::TryStreamExt as _;

use super::address::Destination;
use super::error::{Error, jetstream_error};
use super::line::Line;
use super::{roll, store};
use crate::time::{hours, minutes};

pub(super) struct Claim {
    pub stream: Stream,
    pub consumer: PullConsumer,
}

impl Claim {
    /// Replaces any consumer of this process or of a dead one.
    pub(super) async fn make(line: &Line, client: Client) -> Result<Self, Error> {
        let stream = store::open(line, &client).await.map_err(Error::JetStream)?;
        let (prefix, own_run) = (format!("node~{}~", line.node), line.run_name());
        let config = pull::Config {
            name: Some(format!("{prefix}{own_run}~{:x}", RandomState::new().hash_one(()) as u32)),
            filter_subject: line.subjects.queue(Destination::Node(&line.node)),
            // A plan may wait for any time, and any number of them.
            ack_wait: hours(24),
            max_ack_pending: -1,
            memory_storage: true,
            inactive_threshold: line.config.silence + minutes(5),
            ..pull::Config::default()
        };
        // A process that starts at the same moment may get in first. The next round finds it.
        for _ in 0..3 {
            let names: Vec<_> =
                stream.consumer_names().try_collect().await.map_err(jetstream_error)?;
            for name in names {
                let holder = name.strip_prefix(&prefix).and_then(|it| it.split_once('~'));
                let Some((run, _)) = holder else { continue };
                let call = line.subjects.roll_of_run(&line.node, run);
                if run != own_run && roll::is_answered(&client, call).await {
                    return Err(Error::NameTaken(line.node.clone()));
                }
                // If it stays, the next step says so.
                _ = stream.delete_consumer(&name).await;
            }
            let why = match stream.create_consumer(config.clone()).await {
                Ok(consumer) => return Ok(Self { stream, consumer }),
                Err(why) => why,
            };
            let is_contested = matches!(why.kind(), ConsumerErrorKind::JetStream(it)
                if it.error_code() == ErrorCode::CONSUMER_WQ_CONSUMER_NOT_UNIQUE);
            if !is_contested {
                return Err(jetstream_error(why));
            }
        }
        Err(Error::JetStream(format!(
            "another consumer reads `{}`; delete it",
            config.filter_subject
        )))
    }

    pub(super) async fn release(self) {
        _ = self.stream.delete_consumer(&self.consumer.cached_info().name).await;
    }
}

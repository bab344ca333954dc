//! The stream that holds a namespace's mail until it has been handled.

use async_nats::Client;
use async_nats::jetstream::context::{CreateStreamError, CreateStreamErrorKind};
use async_nats::jetstream::stream::{Config, DiscardPolicy, RetentionPolicy, Stream};
use async_nats::jetstream::{self, ErrorCode};

use super::line::Line;

/// Creates it if need be. One that exists keeps its settings, unless they would lose mail.
pub(super) async fn open(line: &Line, client: &Client) -> Result<Stream, String> {
    let wanted = Config {
        name: line.config.namespace.clone(),
        subjects: vec![line.subjects.stored()],
        retention: RetentionPolicy::WorkQueue,
        discard: DiscardPolicy::New,
        max_bytes: line.config.storage,
        num_replicas: line.config.replicas,
        ..Config::default()
    };
    let stream = jetstream::new(client.clone()).get_or_create_stream(wanted.clone()).await;
    let stream = stream.map_err(|why| explain(&why))?;
    let found = &stream.cached_info().config;
    let drops_by_subject = found.max_messages_per_subject > 0 && !found.discard_new_per_subject;
    if (found.retention, found.discard) != (wanted.retention, wanted.discard)
        || found.subjects != wanted.subjects
        || !found.max_age.is_zero()
        || drops_by_subject
    {
        return Err(format!(
            "the stream `{}` exists, and could lose mail; make it a work queue for `{}` that \
             discards only new messages and has no `max_age`, or choose another \
             `Config::namespace`",
            wanted.name, wanted.subjects[0]
        ));
    }
    Ok(stream)
}

fn explain(why: &CreateStreamError) -> String {
    match why.kind() {
        CreateStreamErrorKind::JetStreamUnavailable => {
            "the server has none; start it with `-js`, or use `Config::without_jetstream`".into()
        }
        CreateStreamErrorKind::JetStream(refusal)
            if refusal.error_code() == ErrorCode::STORAGE_RESOURCES_EXCEEDED =>
        {
            "the server has no room for the stream; pass less to `Config::storage`".into()
        }
        _ => why.to_string(),
    }
}

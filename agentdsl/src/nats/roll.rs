//! Finds out whether a process is there.

use std::sync::Arc;

use async_nats::{Client, Request};
use futures_util::stream::{StreamExt as _, select};

use super::error::{Error, closed};
use super::line::Line;
use super::station::Station;
use crate::time::secs;

/// Silence costs a wait only if something else listens there: otherwise the server says so at once.
pub(super) async fn is_answered(client: &Client, subject: String) -> bool {
    client.send_request(subject, Request::new().timeout(Some(secs(3)))).await.is_ok()
}

/// Ends once the server has dealt with all that the client was given before.
pub(super) async fn call_self(line: &Line, client: &Client) {
    is_answered(client, line.subjects.roll_of_run(&line.node, &line.run_name())).await;
}

/// Takes the node's name if no live process has it, and gives the task of saying so to others.
pub(super) async fn join(
    station: Arc<Station>,
    client: Client,
) -> Result<impl Future<Output = ()>, Error> {
    let line = &station.line;
    let by_name = line.subjects.roll(&line.node);
    if is_answered(&client, by_name.clone()).await {
        return Err(Error::NameTaken(line.node.clone()));
    }
    let by_run = line.subjects.roll_of_run(&line.node, &line.run_name());
    let by_name = client.subscribe(by_name).await.map_err(closed)?;
    let mut calls = select(by_name, client.subscribe(by_run).await.map_err(closed)?);
    Ok(async move {
        while let Some(call) = calls.next().await {
            match call.reply {
                Some(caller) => _ = client.publish(caller, "".into()).await,
                // It is from a node that has missed a bulletin.
                None => station.herald.repeat(),
            }
        }
    })
}

//! Decides whether a frame may reach an agent, and hands it over.

use std::sync::Arc;
use std::time::Duration;

use super::call::Call;
use super::exchange::Exchange;
use super::frame::{Frame, Verb, describe};
use super::handled::Handled;
use crate::Peer;
use crate::mail::cell::{AnyCell, Awaited, wait_for};
use crate::sync::{OnDrop, lock};

/// How long an agent's full backlog may hold up a transport. Its plans may be waiting for answers
/// that are further back, so waiting for ever could be a deadlock.
const PATIENCE: Duration = Duration::from_secs(30);

impl Exchange {
    /// Takes a frame from the network. Call it for one frame at a time, in order: it waits while
    /// the recipient is full. What it refuses is reported, and its sender is told.
    ///
    /// `agent` stands in for the frame's `to`, where that names a service and not an agent.
    pub async fn receive(&self, mut frame: Frame, agent: Option<Peer>, handled: Option<Handled>) {
        let from = frame.from.as_deref().map(|from| self.stranger_at(from, frame.kind.as_deref()));
        let from = match from.transpose() {
            Ok(from) => from.unwrap_or(Peer(None)),
            Err(why) => {
                return self
                    .complain(format_args!("refused a frame whose sender is no address: {why}"));
            }
        };
        match (frame.verb, frame.id) {
            (Verb::Reply | Verb::Fail, _) => self.take_answer(&frame, &from),
            (Verb::Cancel, id) => id.into_iter().for_each(|id| self.cancel_answer(&from, id)),
            (_, id) => {
                let located = || self.transport.agent_at(self, &frame.to);
                let agent = agent.or_else(located).unwrap_or(Peer(None));
                let addressed = std::mem::take(&mut frame.to);
                let call = Call { exchange: self.shared(), from, agent, id, addressed, handled };
                return self.serve(call, &frame).await;
            }
        }
        handled.into_iter().for_each(Handled::settle);
    }

    async fn serve(&self, call: Call, frame: &Frame) {
        let agent = call.agent.0.clone();
        // A transport that stops waiting for room has not had its frame handled.
        let mut call = OnDrop(Some(call), |call: &mut Option<Call>| {
            call.take().and_then(|call| call.handled).into_iter().for_each(Handled::interrupt);
        });
        let admitted = match (self.check_size(frame), agent) {
            (Err(why), _) => Err(why),
            (_, None) => Err("there is no such agent".to_owned()),
            (_, Some(cell)) => self.wait_for_room(cell).await,
        };
        let mut call = call.0.take();
        if let (Err(why), Some(call)) =
            (admitted.and_then(|()| self.dispatch(&mut call, frame)), call)
        {
            call.refuse(&describe(frame.verb, &frame.name), &why);
        }
    }

    /// Once an agent has used up the wait, its mail is refused at once until it has room again.
    async fn wait_for_room(&self, cell: Arc<dyn AnyCell>) -> Result<(), String> {
        let id = cell.identity().id;
        let had_stalled = lock(&self.stalled).remove(&id);
        if !cell.is_full()
            || (!had_stalled
                && tokio::time::timeout(PATIENCE, wait_for(cell, Awaited::Room)).await.is_ok())
        {
            return Ok(());
        }
        lock(&self.stalled).insert(id);
        Err(format!("its backlog has been full for {PATIENCE:?}"))
    }

    fn dispatch(&self, call: &mut Option<Call>, frame: &Frame) -> Result<(), String> {
        let Some(Call { agent, from, handled, .. }) = call else { return Ok(()) };
        if frame.verb == Verb::Emit {
            self.take_role_message(frame, from, agent).map_err(|why| why.to_string())?;
            handled.take().into_iter().for_each(|handled| handled.settle_after_mail(agent.clone()));
            return Ok(());
        }
        let item =
            self.catalogue().kind_of(agent).map(|items| items.named(frame.verb, &frame.name));
        let item = item.ok_or("its type has not been passed to its node's `know`")?;
        (item.ok_or("it has nothing of that name marked `#[remote]`")?.take)(call, &frame.value)
    }
}

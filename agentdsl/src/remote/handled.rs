//! Tells a transport that can deliver a frame again when it no longer needs to.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};

use super::exchange::Exchange;
use crate::mail::envelope::Signal;
use crate::mail::reply::Arrival;
use crate::runtime::plan::Plan;
use crate::runtime::turn::{self, NOBODY};
use crate::runtime::world::World;
use crate::show::opaque_debug;
use crate::sync::lock;
use crate::{FailureKind, Peer};

/// What came of a frame that was received.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Its plan has ended and any answer is in safe hands, or it was refused for good.
    Settled,
    /// The system shut down first, or the transport stopped waiting for room. Its sender has been
    /// told nothing.
    Interrupted,
}

/// A call that is made once, from any thread, with a frame's [`Fate`].
pub struct Handled {
    call: Option<Box<dyn FnOnce(Fate) + Send>>,
    /// Absent if the frame cannot be delivered again.
    world: Option<Arc<World>>,
}

impl Handled {
    /// The call must not block.
    pub fn new(exchange: &Exchange, call: impl FnOnce(Fate) + Send + 'static) -> Self {
        Self { call: Some(Box::new(call)), world: Some(exchange.world.clone()) }
    }

    /// For a frame that cannot be delivered again, so that its sender hears of a shutdown.
    #[must_use]
    pub fn only_once(mut self) -> Self {
        self.world = None;
        self
    }

    pub(super) fn settle(mut self) {
        self.call.take().into_iter().for_each(|call| call(Fate::Settled));
    }

    pub(super) fn interrupt(mut self) {
        self.call.take().into_iter().for_each(|call| call(Fate::Interrupted));
    }

    /// Whether dropping it leaves the frame to be delivered again.
    pub(super) fn is_interrupted(&self) -> bool {
        self.world.as_ref().is_some_and(|world| world.is_shutting_down())
    }

    /// Whether the frame will be delivered again, as its plan failed only because others stopped.
    pub(super) fn is_cut_short_by(&self, failure: FailureKind) -> bool {
        matches!(failure, FailureKind::Cancelled | FailureKind::Undelivered)
            && self.is_interrupted()
    }

    /// Settles it once the plan has ended.
    pub(super) async fn settle_after(self, mut plan: Plan) {
        let reported = poll_fn(|cx| {
            turn::with(|turn| turn.reported.take());
            plan.as_mut().poll(cx).map(|()| turn::with(|turn| turn.reported.take()))
        });
        if !reported.await.is_some_and(|failure| self.is_cut_short_by(failure)) {
            self.settle();
        }
    }

    /// Settles it once the agent has handled the mail that it has now.
    pub(super) fn settle_after_mail(self, agent: Peer) {
        if let Some(cell) = agent.0.clone() {
            cell.post_signal(Signal::Reply(Arc::new(Marker(agent, Mutex::new(Some(self))))));
        }
    }
}

impl Drop for Handled {
    fn drop(&mut self) {
        if let Some(call) = self.call.take() {
            call(if self.is_interrupted() { Fate::Interrupted } else { Fate::Settled });
        }
    }
}

/// Passes through a mailbox as a reply does.
struct Marker(Peer, Mutex<Option<Handled>>);

impl Arrival for Marker {
    fn arrive(&self) -> u32 {
        let handled = lock(&self.1).take();
        handled.filter(|_| self.0.is_alive()).into_iter().for_each(Handled::settle);
        NOBODY
    }
}

opaque_debug!(Handled);

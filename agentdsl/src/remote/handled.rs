//! Tells a transport that can deliver a frame again when it no longer needs to.

use std::sync::{Arc, Mutex};

use super::exchange::Exchange;
use crate::Peer;
use crate::mail::cell::Signal;
use crate::mail::reply::Arrival;
use crate::runtime::turn::NOBODY;
use crate::runtime::world::World;
use crate::show::opaque_debug;
use crate::sync::lock;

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
    world: Arc<World>,
}

impl Handled {
    /// The call must not block.
    pub fn new(exchange: &Exchange, call: impl FnOnce(Fate) + Send + 'static) -> Self {
        Self { call: Some(Box::new(call)), world: exchange.world.clone() }
    }

    pub(super) fn settle(mut self) {
        self.call.take().into_iter().for_each(|call| call(Fate::Settled));
    }

    pub(super) fn interrupt(mut self) {
        self.call.take().into_iter().for_each(|call| call(Fate::Interrupted));
    }

    /// Whether dropping it leaves the frame to be delivered again.
    pub(super) fn is_interrupted(&self) -> bool {
        self.world.is_shutting_down()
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

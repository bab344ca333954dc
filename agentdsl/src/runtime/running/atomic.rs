//! What an agent does while a waiting plan has its state.

use std::task::Waker;

use super::{Busy, Running};
use crate::mail::envelope::{Envelope, Signal};
use crate::runtime::program::Program;
use crate::runtime::turn;
use crate::{Failure, FailureKind};

impl<A: Program> Running<A> {
    /// While an `#[atomic]` plan waits, only its own wake-ups and replies get through.
    #[cold]
    pub(super) fn step_around_holder(&mut self, spent: &mut u32) -> bool {
        let Some(holder) = self.busy.as_ref().and_then(|busy| busy.holder) else { return false };
        match Envelope::next(&mut self.first, self.inbox.as_deref_mut()) {
            None => return false,
            Some(Envelope::Signal(Signal::Wake(id))) if id == holder => self.poll(id, spent),
            Some(Envelope::Signal(Signal::Resume(id))) if id == holder => self.resume(id, spent),
            Some(Envelope::Signal(Signal::Reply(reply))) => turn::wake_here(reply.arrive()),
            Some(envelope) => self.busy().held.push_back(envelope),
        }
        true
    }

    /// After a poll that kept the baton, gave it up at last, or went wrong.
    #[cold]
    pub(super) fn sort_out_baton(&mut self, id: u32, pending: bool) {
        let lost = self.state.is_none() && !turn::with(|turn| turn.kept.get());
        if lost {
            turn::abort(Failure::new(
                FailureKind::Stuck,
                "a plan waited while it held the agent's state: a macro in it must hide an \
                 `.await`, or it has stopped awaiting an `#[atomic]` goal without dropping it; \
                 write the `.await` in the plan, or mark the plan `#[atomic]`",
            ));
        }
        let abort = turn::with(|turn| turn.abort.borrow().clone());
        if let Some(failure) = abort.filter(|_| pending) {
            self.cancel([id]);
            // Whoever asked for the intention has taken the failure, if anyone did.
            if turn::with(|turn| turn.abort.take()).is_some() {
                turn::current().report(failure);
            }
        }
        let holder = self.state.is_none().then_some(id);
        let busy = self.busy.get_or_insert_with(Busy::new);
        turn::with(|turn| {
            turn.abort.take();
            for waker in turn.starved.take() {
                if !busy.starved.iter().rev().take(8).any(|known| known.will_wake(&waker)) {
                    busy.starved.push(waker);
                }
            }
            turn.unusual.set(!turn.late.borrow().is_empty());
        });
        busy.holder = holder;
        if holder.is_none() {
            busy.starved.drain(..).for_each(Waker::wake);
            self.release_held();
        }
    }

    pub(super) fn release_held(&mut self) {
        let Some(busy) = self.busy.as_mut().filter(|busy| !busy.held.is_empty()) else { return };
        busy.held.extend(self.first.take());
        let inbox = self.inbox.get_or_insert_default();
        busy.held.append(inbox);
        **inbox = std::mem::take(&mut busy.held);
    }
}

//! Clean-up that runs however a plan ends: `defer` blocks, and behaviours' `stop` and `exit` hooks.

use std::marker::PhantomData;

use super::{baton, plan, turn};
use crate::failure::Outcome;

/// A block that runs when its plan ends, or else when the plan is dropped by a cancellation.
pub struct Deferred<A: 'static, F: FnOnce(&mut A) -> Outcome<()> + 'static> {
    block: Option<F>,
    agent: PhantomData<fn(&mut A)>,
}

impl<A: 'static, F: FnOnce(&mut A) -> Outcome<()> + 'static> Deferred<A, F> {
    /// A `defer` that the plan has not reached yet.
    #[must_use]
    pub fn unset() -> Self {
        Self { block: None, agent: PhantomData }
    }

    /// The plan has reached the `defer`.
    pub fn set(&mut self, block: F) {
        self.block = Some(block);
    }

    /// Runs the block after a plan that ended with `outcome`, and fails that plan if it fails.
    ///
    /// # Errors
    /// The plan's own failure comes first; a second one is reported.
    pub fn finish<T>(mut self, agent: &mut A, outcome: Outcome<T>) -> Outcome<T> {
        let cleaned = self.block.take().map_or(Ok(()), |block| block(agent));
        after_cleanup(outcome, cleaned)
    }
}

impl<A: 'static, F: FnOnce(&mut A) -> Outcome<()> + 'static> Drop for Deferred<A, F> {
    fn drop(&mut self) {
        if let Some(block) = self.block.take() {
            clean_up(block);
        }
    }
}

pub(crate) fn after_cleanup<T>(outcome: Outcome<T>, cleaned: Outcome<()>) -> Outcome<T> {
    if outcome.is_ok() {
        return cleaned.and(outcome);
    }
    plan::report_if_failed(cleaned);
    outcome
}

/// Runs the clean-up of a dropped plan: now if the state is home, or else when it next is.
pub(crate) fn clean_up<A: 'static>(block: impl FnOnce(&mut A) -> Outcome<()> + 'static) {
    if std::thread::panicking() {
        return;
    }
    let mut block = Some(|agent: &mut A| plan::report_if_failed(block(agent)));
    baton::note_user_code();
    baton::visit(|agent| block.take().map(|block| block(agent)));
    let Some(block) = block else { return };
    turn::with(|turn| {
        if turn.agent.borrow().is_some() {
            turn.unusual.set(true);
            turn.late.borrow_mut().push(Box::new(|state| state.downcast_mut().map_or((), block)));
        }
    });
}

impl<A, F: FnOnce(&mut A) -> Outcome<()>> std::fmt::Debug for Deferred<A, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Deferred").field("set", &self.block.is_some()).finish()
    }
}

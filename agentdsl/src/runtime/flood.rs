//! Lets an agent that has just been sent much mail run next, so that mailboxes stay small.

use std::cell::Cell;

use super::running::Task;
use super::turn::ready;
use crate::mail::identity::Identity;

/// So many unread messages are a flood.
const FLOOD: usize = 256;

thread_local! {
    /// The address of an agent that this thread has just flooded, and how many messages it has.
    static FLOODED: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

pub(crate) fn note(agent: &Identity, messages: usize) {
    if messages >= FLOOD {
        FLOODED.set((std::ptr::from_ref(agent).addr(), messages));
    }
}

pub(super) fn forget() {
    FLOODED.take();
}

#[inline(always)]
pub(crate) fn is_pending() -> bool {
    FLOODED.get().1 > 0
}

/// Lets an agent that the last turn flooded read that mail before anyone sends it more, while it is
/// still in the cache, and for as long as `is_quick` says that each few messages were. Gives the
/// steps that it took.
#[cold]
pub(crate) fn relieve(mut is_quick: impl FnMut() -> bool) -> usize {
    /// One that was woken in the last turn is among the last to be ready.
    const SEARCHED: usize = 64;
    const STEPS_BETWEEN_LOOKS: u32 = 64;

    let (agent, messages) = FLOODED.take();
    let mut task = ready(|ready| {
        let is_it = |task: &Task| std::ptr::from_ref(task.identity()).addr() == agent;
        let from_end = ready.iter().rev().take(SEARCHED).position(is_it)?;
        ready.remove(ready.len() - 1 - from_end)
    });
    let (mut steps, mut stride) = (0, 1);
    // Its mail was last counted when it doubled.
    while let Some(flooded) = task.take_if(|_| steps < 2 * messages && is_quick()) {
        let mut budget = stride;
        task = flooded.run(&mut budget);
        steps += (stride - budget).max(1) as usize;
        stride = STEPS_BETWEEN_LOOKS.min(stride * 4);
    }
    ready(|ready| ready.extend(task));
    steps
}

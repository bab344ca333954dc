//! Passes the room that a burst of mail needed from the agent that has read it to the next one.

use std::any::Any;
use std::cell::Cell;
use std::collections::VecDeque;

/// How many envelopes' room a sleeping agent keeps.
pub(crate) const KEPT_WHILE_ASLEEP: usize = 32;

/// The most that a thread keeps.
const SPARE_BYTES: usize = 4 << 20;

thread_local! {
    /// An empty queue, of whichever type was last given back.
    static SPARE: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
}

/// Takes the room from an empty queue, if it has more than a sleeping agent should.
#[inline]
pub(crate) fn give_back<T: 'static>(queue: &mut VecDeque<T>) {
    if queue.capacity() > KEPT_WHILE_ASLEEP {
        keep(std::mem::take(queue));
    }
}

#[cold]
fn keep<T: 'static>(queue: VecDeque<T>) {
    if queue.capacity() * size_of::<T>() <= SPARE_BYTES {
        let _ = SPARE.try_with(|spare| spare.set(Some(Box::new(queue))));
    }
}

/// Makes room in a full queue.
#[cold]
pub(super) fn grow<T: 'static>(queue: &mut VecDeque<T>) {
    let spare =
        (queue.len() >= KEPT_WHILE_ASLEEP).then(|| SPARE.try_with(Cell::take).ok()?).flatten();
    match spare.and_then(|spare| spare.downcast::<VecDeque<T>>().ok()) {
        Some(mut spare) if spare.capacity() > queue.len() => {
            spare.clear();
            spare.append(queue);
            *queue = *spare;
        }
        _ => queue.reserve(1),
    }
}

//! An agent's goal stacks, put together from the goals that are listed as waiting.

use std::any::Any;
use std::cell::Cell;
use std::cmp::Reverse;
use std::sync::Weak;

use serde::Serialize;

use super::Pursues;
use super::control::{Control, Goals};
use crate::runtime::turn;
use crate::show::shown;
use crate::snapshot::{Listed, MOST};
use crate::sync::lock;
use crate::trace::EventId;

#[derive(Serialize)]
pub(crate) struct Goal {
    text: String,
    status: String,
    /// The event, if anyone was listening then.
    adopted: Option<u64>,
}

/// Where a goal last waited.
#[derive(Clone, Copy, Default)]
pub(super) struct Stamp {
    /// `None` until it has started.
    intention: Option<u32>,
    /// A goal begins to wait after its sub-goal does, so this is higher than the sub-goal's.
    order: u64,
    adopted: Option<EventId>,
}

impl Stamp {
    #[inline]
    pub(super) fn renew(&mut self, adopted: Option<EventId>) {
        thread_local!(static LAST: Cell<u64> = const { Cell::new(0) });
        // Its own last stamp may be from a thread that has counted further.
        let order = LAST.get().max(self.order) + 1;
        LAST.set(order);
        *self = Self { intention: Some(turn::with(|turn| turn.intention.get().0)), order, adopted };
    }
}

pub(super) type Describe = fn(&dyn Any) -> Option<(Stamp, Goal)>;

pub(super) fn describe<A: Pursues<G>, G: Clone + Send + 'static>(
    control: &dyn Any,
) -> Option<(Stamp, Goal)> {
    let shared = lock(&control.downcast_ref::<Control<G, A::Output>>()?.shared);
    let goal = Goal {
        text: shown(A::show(&shared.goal)),
        status: format!("{:?}", shared.status()),
        adopted: shared.stamp.adopted.map(|id| id.0.get()),
    };
    Some((shared.stamp, goal))
}

impl Goals {
    pub(crate) fn stacks(&self) -> Listed<Vec<Goal>> {
        let (mut goals, mut cut) = (Vec::new(), false);
        for (_, of_type) in &self.0 {
            let controls = lock(&of_type.controls);
            let mut living = controls.iter().filter_map(Weak::upgrade).fuse();
            goals.extend(living.by_ref().take(MOST).filter_map(|it| of_type.describe?(&*it)));
            cut |= living.next().is_some();
        }
        goals.sort_by_key(|(it, _)| (it.intention.is_none(), it.intention, Reverse(it.order)));
        let (mut items, mut last) = (Vec::<Vec<Goal>>::new(), None);
        for (Stamp { intention, .. }, goal) in goals {
            match items.last_mut() {
                Some(stack) if intention.is_some() && intention == last => stack.push(goal),
                _ => items.push(vec![goal]),
            }
            last = intention;
        }
        Listed { items, cut }
    }
}

//! An agent's waiting intentions, and the wakers that bring them back.

use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use slab::Slab;

use super::plan::Plan;
use super::program::Program;
use super::turn;
use crate::mail::cell::Cell;
use crate::mail::envelope::Signal;
use crate::trace::{EventId, context};

/// How often one intention is polled between two messages before it has to queue behind the mail.
const POLLS_BETWEEN_MAIL: u8 = 16;

/// Marks the number of an intention that is giving way, among those that have been woken.
pub(super) const LATER: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Intentions {
    waiting: Slab<Intention>,
    /// The last waker that was freed, kept because the next intention usually takes its slot.
    spare: Option<(u32, Waker)>,
    started: u64,
    /// How many were started by mail, and so count towards the backlog.
    pub from_mail: u32,
    /// How many are `stop` plans.
    pub stopping: u32,
}

struct Intention {
    plan: Plan,
    waker: Waker,
    origin: Origin,
    serial: u64,
    /// The count of messages when it was last polled, and how often it has been polled since.
    polls: (u32, u8),
    /// It has a place behind the mail. With two, a loop would give way twice, and so on.
    requeued: bool,
    /// What its next event follows from, if it is traced.
    cause: Option<EventId>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Origin {
    Mail,
    Stop,
    Other,
}

impl Intentions {
    pub(super) fn insert<A: Program>(
        &mut self,
        plan: Plan,
        origin: Origin,
        cell: &Arc<Cell<A>>,
    ) -> u32 {
        let entry = self.waiting.vacant_entry();
        let id = u32::try_from(entry.key()).expect("fewer than four billion intentions");
        let spare = self.spare.take().filter(|(slot, _)| *slot == id);
        let waker = spare.map_or_else(|| waker(cell, id), |(_, waker)| waker);
        self.started += 1;
        self.from_mail += u32::from(origin == Origin::Mail);
        self.stopping += u32::from(origin == Origin::Stop);
        entry.insert(Intention {
            plan,
            waker,
            origin,
            serial: self.started,
            polls: (0, 0),
            requeued: false,
            cause: context::get().cause,
        });
        id
    }

    /// `None` if it has ended. A stale wake-up may poll a later intention, which is harmless.
    #[inline]
    pub(super) fn poll(&mut self, id: u32) -> Option<Poll<()>> {
        let intention = self.waiting.get_mut(id as usize)?;
        turn::with(|turn| turn.intention.set((id, intention.waker.data().addr())));
        context::begin(intention.cause);
        let polled = intention.plan.as_mut().poll(&mut Context::from_waker(&intention.waker));
        intention.cause = context::get().cause;
        Some(polled)
    }

    /// Counts a poll, and says whether this intention is keeping the mail waiting.
    #[inline]
    pub(super) fn is_hogging(&mut self, id: u32, messages: u32) -> bool {
        let Some(Intention { polls, .. }) = self.waiting.get_mut(id as usize) else { return false };
        *polls = (messages, if polls.0 == messages { polls.1.saturating_add(1) } else { 0 });
        polls.1 >= POLLS_BETWEEN_MAIL
    }

    /// Says whether it needs a place behind the mail, and from now on has one.
    pub(super) fn requeue(&mut self, id: u32) -> bool {
        self.waiting
            .get_mut(id as usize)
            .is_some_and(|it| !std::mem::replace(&mut it.requeued, true))
    }

    /// That place has come up.
    pub(super) fn dequeue(&mut self, id: u32) {
        if let Some(intention) = self.waiting.get_mut(id as usize) {
            (intention.polls.1, intention.requeued) = (0, false);
        }
    }

    pub(super) fn remove(&mut self, id: u32) -> Plan {
        let intention = self.waiting.remove(id as usize);
        self.from_mail -= u32::from(intention.origin == Origin::Mail);
        self.stopping -= u32::from(intention.origin == Origin::Stop);
        self.spare = Some((id, intention.waker));
        if self.waiting.capacity() > 64 && self.waiting.len() < self.waiting.capacity() / 64 {
            self.shrink();
        }
        intention.plan
    }

    #[cold]
    fn shrink(&mut self) {
        // Slots cannot move, so try only now and then: at each power of two on the way down.
        if self.waiting.len().count_ones() <= 1 && self.spare.as_ref().is_some_and(|it| it.0 > 64) {
            self.waiting.shrink_to_fit();
        }
    }

    /// All of them, newest first, which is the order to cancel them in.
    pub(super) fn newest_first(&self) -> Vec<u32> {
        let mut ids: Vec<_> = self.waiting.iter().map(|(id, it)| (it.serial, id as u32)).collect();
        ids.sort_unstable();
        ids.into_iter().rev().map(|(_, id)| id).collect()
    }
}

pub(super) fn waker<A: Program>(cell: &Arc<Cell<A>>, id: u32) -> Waker {
    Arc::new(IntentionWaker { cell: cell.clone(), id }).into()
}

struct IntentionWaker<A: Program> {
    cell: Arc<Cell<A>>,
    id: u32,
}

impl<A: Program> Wake for IntentionWaker<A> {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        let woken_here = turn::with(|turn| {
            let here = turn.is(&self.cell);
            if here {
                turn.woken.borrow_mut().push_back(if turn.giving_way.get() {
                    self.id | LATER
                } else {
                    self.id
                });
            }
            here
        });
        if !woken_here {
            self.cell.signal(Signal::Wake(self.id));
        }
    }
}

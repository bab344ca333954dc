//! What lies in a mailbox.

use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::reply::Arrival;
use crate::runtime::program::{Errand, Program};
use crate::trace::{EventId, context, hooks};

pub(crate) enum Envelope<A: Program> {
    Mail(A::Inbox),
    Errand(Box<dyn Errand<A>>),
    Signal(Signal),
    /// Mail or an errand, wrapped in the event that sent it.
    Caused(Box<(EventId, Self)>),
}

/// An envelope is made where it will lie, and read from there. Copying one whole, so soon after its
/// parts were written, stalls the processor for longer than all the rest of a send takes.
impl<A: Program> Envelope<A> {
    /// Holds a place for a moment. It owns nothing, so it need not be dropped.
    pub(super) const BLANK: Self = Self::Signal(Signal::Stop);

    #[inline(always)]
    pub(super) fn fill<T>(
        blank: &mut Self,
        item: ManuallyDrop<T>,
        seal: ManuallyDrop<impl FnOnce(T) -> Self>,
    ) {
        let (item, seal) = (ManuallyDrop::into_inner(item), ManuallyDrop::into_inner(seal));
        std::mem::forget(std::mem::replace(blank, seal(item)));
    }

    pub(crate) fn caused_by(self, cause: Option<EventId>) -> Self {
        match cause {
            Some(cause) => Self::Caused(Box::new((cause, self))),
            None => self,
        }
    }

    /// Has the envelope that is next follow from the event that sent it.
    #[cold]
    pub(crate) fn open_wrapping(first: &mut Option<Self>, rest: Option<&mut VecDeque<Self>>) {
        let (cause, envelope) = match Self::next(first, rest) {
            Some(Self::Caused(wrapped)) => (Some(wrapped.0), Some(wrapped.1)),
            other => (None, other),
        };
        *first = envelope;
        context::begin(cause);
        hooks::set_place(None);
    }

    /// Takes `first`, or else the oldest in `rest`.
    #[inline(always)]
    pub(crate) fn next(
        first: &mut Option<Self>,
        rest: Option<&mut VecDeque<Self>>,
    ) -> Option<Self> {
        let (is_first, mut rest) = (first.is_some(), rest);
        let place = if let Some(first) = first { first } else { rest.as_mut()?.front_mut()? };
        let envelope = std::mem::replace(place, Self::BLANK);
        std::mem::forget(if is_first { first.take() } else { rest?.pop_front() });
        Some(envelope)
    }
}

/// Signals travel with the mail, to keep their order, but do not count towards the backlog.
pub(crate) enum Signal {
    Wake(u32),
    /// The turn of an intention that gave way to the mail.
    Resume(u32),
    Reply(Arc<dyn Arrival>),
    Start(u8),
    Stop,
    Crash,
    Close,
    #[cfg(feature = "inspector")]
    Snapshot(Box<dyn FnOnce(Option<crate::snapshot::Snapshot>) + Send>),
}

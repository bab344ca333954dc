//! One intention at a time, most urgent first: for `#[exclusive]` goals and pre-emptive agents.

use std::collections::BTreeMap;
use std::future::{Future, poll_fn};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use super::baton;
use super::turn::Alone;
use crate::sync::{lock, remember};

/// A rank, then the order of arrival.
type Ticket = (u32, u64);

pub(crate) struct Turnstile {
    line: Mutex<Line>,
    /// The holder is being polled, so whatever asks now is one of its own sub-goals.
    pub inside: AtomicBool,
}

#[derive(Default)]
struct Line {
    /// Everyone who wants it, the holder included.
    seats: BTreeMap<Ticket, Option<Waker>>,
    holder: Option<Ticket>,
    arrivals: u64,
}

/// A place in the line, given up on drop.
pub(crate) struct Seat {
    pub turnstile: Arc<Turnstile>,
    ticket: Ticket,
}

impl Turnstile {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self { line: Mutex::default(), inside: AtomicBool::new(false) })
    }

    pub(crate) fn is_held_by_caller(&self) -> bool {
        self.inside.load(Relaxed)
    }

    pub(crate) fn queue(self: Arc<Self>, rank: u32) -> Seat {
        let mut line = lock(&self.line);
        line.arrivals += 1;
        let ticket = (rank, line.arrivals);
        line.seats.insert(ticket, None);
        let outranked = line.holder.filter(|holder| ticket < *holder);
        let waker = outranked.and_then(|holder| line.seats.get_mut(&holder)?.take());
        drop(line);
        waker.into_iter().for_each(Waker::wake);
        Seat { turnstile: self, ticket }
    }
}

impl Line {
    fn is_first(&self, ticket: Ticket) -> bool {
        self.seats.first_key_value().is_some_and(|(first, _)| *first == ticket)
    }
}

impl Seat {
    pub(crate) fn try_take(&self) -> bool {
        let mut line = lock(&self.turnstile.line);
        if line.holder.is_none() && line.is_first(self.ticket) {
            line.holder = Some(self.ticket);
        }
        line.holder == Some(self.ticket)
    }

    pub(crate) fn granted(&self) -> impl Future<Output = ()> {
        poll_fn(|cx| {
            if self.try_take() {
                return Poll::Ready(());
            }
            remember(lock(&self.turnstile.line).seats.entry(self.ticket).or_default(), cx);
            Poll::Pending
        })
    }

    /// Runs `work`, unless someone more urgent arrives: then drops it, and goes back in line.
    pub(crate) async fn until_outranked<F: Future + Unpin>(
        &mut self,
        mut work: F,
    ) -> Option<F::Output> {
        let output = poll_fn(|cx| {
            let mut line = lock(&self.turnstile.line);
            if !line.is_first(self.ticket) {
                return Poll::Ready(None);
            }
            remember(line.seats.entry(self.ticket).or_default(), cx);
            drop(line);
            baton::alone(Alone::Preemptive, || std::pin::Pin::new(&mut work).poll(cx)).map(Some)
        })
        .await;
        drop(work);
        if output.is_none() {
            self.step_down(false);
        }
        output
    }

    fn step_down(&self, leave: bool) {
        let mut line = lock(&self.turnstile.line);
        line.holder.take_if(|holder| *holder == self.ticket);
        if leave {
            line.seats.remove(&self.ticket);
        }
        let free = line.holder.is_none();
        let next = line.seats.first_entry().filter(|_| free).and_then(|mut it| it.get_mut().take());
        drop(line);
        next.into_iter().for_each(Waker::wake);
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.step_down(true);
    }
}

//! The part of an agent that others can reach: its name and its mailbox.
//!
//! A sleeping agent is stored in its own mailbox. Whoever posts to it takes it out under the same
//! lock and schedules it, so one lock orders the mail and hands the agent over, and no wake-up can
//! be missed.

use std::any::{Any, TypeId};
use std::collections::VecDeque;
use std::future::{Future, poll_fn};
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use super::buffers;
use super::envelope::{Envelope, Signal};
use super::error::Refusal;
use super::identity::Identity;
use super::letter::Bounce;
use super::peer::{Ended, Exit, Peer};
use super::port::Lookup;
use super::recipient::Recipient;
use crate::runtime::program::Program;
use crate::runtime::running::{Running, Task};
use crate::sync::{BriefGuard, BriefLock, OnDrop, Waiters, fill, push_pruning};
use crate::trace::{What, hooks};

pub(crate) struct Cell<A: Program> {
    pub identity: Identity,
    mailbox: BriefLock<Mailbox<A>>,
}

pub(crate) struct Mailbox<A: Program> {
    pub queue: VecDeque<Envelope<A>>,
    /// The agent, unless a thread is running it or is about to.
    pub agent: Option<Box<Running<A>>>,
    waiting: Option<Box<Waiting>>,
    backlog: u32,
    pub asleep: bool,
    pub stopping: bool,
    closed: bool,
}

/// Who wants to hear about this agent. Usually nobody.
#[derive(Default)]
struct Waiting {
    for_room: Waiters,
    for_end: Waiters,
    watchers: Vec<Recipient<Ended>>,
    exit: Option<Exit>,
}

/// Whether a full mailbox may refuse an envelope.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Limit {
    Applies,
    Waived,
}

impl<A: Program> Cell<A> {
    pub(crate) fn new(identity: Identity) -> Arc<Self> {
        let mailbox = Mailbox {
            queue: VecDeque::new(),
            agent: None,
            waiting: None,
            backlog: 0,
            asleep: false,
            stopping: false,
            closed: identity.abroad().is_some(),
        };
        Arc::new(Self { identity, mailbox: BriefLock::new(mailbox) })
    }

    #[inline]
    pub(crate) fn lock(&self) -> BriefGuard<'_, Mailbox<A>> {
        self.mailbox.lock()
    }

    /// Posts `item`, or gives it back.
    #[inline(always)]
    pub(crate) fn post<T>(
        &self,
        item: T,
        limit: Limit,
        seal: impl FnOnce(T) -> Envelope<A>,
    ) -> Result<(), (T, Refusal)> {
        // What a panic would have to drop must be in memory, and not in registers. None comes here.
        let (item, seal) = (ManuallyDrop::new(item), ManuallyDrop::new(seal));
        let mut mailbox = self.lock();
        if let Err(why) = self.admits(&mailbox, limit) {
            drop((mailbox, ManuallyDrop::into_inner(seal)));
            return Err((ManuallyDrop::into_inner(item), why));
        }
        mailbox.backlog += 1;
        self.push(mailbox, item, seal);
        Ok(())
    }

    #[inline]
    fn admits(&self, mailbox: &Mailbox<A>, limit: Limit) -> Result<(), Refusal> {
        if mailbox.closed {
            return Err(Refusal::Stopped);
        }
        let is_full = mailbox.backlog >= self.identity.world.config.backlog;
        if is_full && limit == Limit::Applies { Err(Refusal::Full) } else { Ok(()) }
    }

    pub(crate) fn check_room(&self) -> Result<(), Refusal> {
        self.admits(&self.lock(), Limit::Applies)
    }

    /// If the envelope is refused, whoever is waiting for it is told, or else the world is.
    pub(crate) fn post_or_bounce(self: &Arc<Self>, envelope: Envelope<A>, limit: Limit) {
        if let Err((envelope, why)) = self.post(envelope, limit, |it| it) {
            self.bounce(envelope, why);
        }
    }

    #[inline]
    pub(crate) fn signal(&self, signal: Signal) {
        let mailbox = self.lock();
        if !mailbox.closed {
            return self.push(
                mailbox,
                ManuallyDrop::new(signal),
                ManuallyDrop::new(Envelope::Signal),
            );
        }
        drop(mailbox);
        if let Signal::Reply(reply) = signal {
            reply.arrive();
        }
    }

    #[inline(always)]
    fn push<T>(
        &self,
        mut mailbox: BriefGuard<'_, Mailbox<A>>,
        item: ManuallyDrop<T>,
        seal: ManuallyDrop<impl FnOnce(T) -> Envelope<A>>,
    ) {
        if mailbox.asleep
            && let Some(mut agent) = mailbox.agent.take()
        {
            mailbox.asleep = false;
            drop(mailbox);
            Envelope::fill(agent.first.insert(Envelope::BLANK), item, seal);
            return self.identity.world.schedule(agent);
        }
        if mailbox.queue.len() == mailbox.queue.capacity() {
            buffers::grow(&mut mailbox.queue);
        }
        Envelope::fill(mailbox.queue.push_back_mut(Envelope::BLANK), item, seal);
        let queued = mailbox.queue.len();
        drop(mailbox);
        if queued.is_power_of_two() {
            self.identity.note_growth(queued);
        }
    }

    fn bounce(self: &Arc<Self>, envelope: Envelope<A>, why: Refusal) {
        let me = Peer(Some(self.clone()));
        match envelope {
            Envelope::Mail(inbox) => A::open(inbox, Bounce(&me)),
            Envelope::Errand(errand) => errand.refuse(&me, why),
            Envelope::Signal(Signal::Reply(reply)) => _ = reply.arrive(),
            Envelope::Signal(_) => {}
            Envelope::Caused(wrapped) => self.bounce(wrapped.1, why),
        }
    }

    /// Refuses all further mail, bounces what is unread, and tells whoever is watching.
    pub(crate) fn close(
        self: &Arc<Self>,
        exit: Exit,
        mut unread: VecDeque<Envelope<A>>,
        lingered: Option<bool>,
    ) {
        let mut mailbox = self.lock();
        mailbox.closed = true;
        unread.append(&mut std::mem::take(&mut mailbox.queue));
        drop(mailbox);
        for envelope in unread {
            // A message's own `Debug` or `Drop` must not keep the others from being bounced.
            drop(catch_unwind(AssertUnwindSafe(|| self.bounce(envelope, Refusal::Stopped))));
        }

        let (who, world) = (Peer(Some(self.clone())), &self.identity.world);
        if hooks::is_heard(&self.identity) && lingered.is_some() {
            hooks::about(&who, None, What::Ended { exit: exit.clone() });
        }
        world.directory.forget(&who);
        world.unregister(&self.identity, lingered);

        let mut mailbox = self.lock();
        let waiting = mailbox.waiting.get_or_insert_default();
        waiting.exit = Some(exit.clone());
        let wakers = [waiting.for_room.take(), waiting.for_end.take()];
        let watchers = std::mem::take(&mut waiting.watchers);
        drop(mailbox);
        wakers.into_iter().flatten().for_each(Waker::wake);
        for watcher in watchers {
            watcher.notify(Ended { who: who.clone(), exit: exit.clone() });
        }
    }
}

impl<A: Program> Mailbox<A> {
    #[inline]
    pub(crate) fn collect(&mut self, inbox: &mut VecDeque<Envelope<A>>) {
        if self.queue.is_empty() {
            return;
        }
        if inbox.is_empty() {
            std::mem::swap(&mut self.queue, inbox);
        } else {
            inbox.append(&mut self.queue);
        }
    }

    /// Takes finished messages off the backlog, and returns the senders that now have room.
    #[inline]
    pub(crate) fn retire(&mut self, messages: i32, limit: u32) -> Option<Vec<Waker>> {
        let before = self.backlog;
        self.backlog = before.wrapping_sub(messages.cast_unsigned());
        let waiting = self.waiting.as_mut().filter(|_| before >= limit && self.backlog < limit)?;
        Some(waiting.for_room.take())
    }

    #[inline]
    pub(crate) fn put_to_sleep(&mut self, agent: Box<Running<A>>) {
        buffers::give_back(&mut self.queue);
        fill(&mut self.agent, agent);
        self.asleep = true;
    }
}

/// A cell whose agent's type is not known.
pub(crate) trait AnyCell: Any + Send + Sync {
    fn identity(&self) -> &Identity;
    /// Its own name, or else its type's.
    fn name(&self) -> &str;
    /// Its type's name.
    #[cfg(any(feature = "remote", feature = "inspector"))]
    fn kind(&self) -> &'static str;
    fn post_signal(&self, signal: Signal);
    fn request_stop(&self);
    fn exit(&self) -> Option<Exit>;
    fn is_closed(&self) -> bool;
    #[cfg(feature = "remote")]
    fn is_full(&self) -> bool;
    fn watch(self: Arc<Self>, watcher: Recipient<Ended>);
    fn poll_for(&self, what: Awaited, key: &mut Option<usize>, cx: &Context<'_>) -> Poll<()>;
    fn stop_waiting(&self, what: Awaited, key: usize);
    fn take_agent(&self) -> Option<Task>;
    #[cfg(feature = "inspector")]
    fn backlog(&self) -> u32;
    /// `None` if the agent is not in its mailbox.
    #[cfg(feature = "inspector")]
    fn snapshot(&self) -> Option<Option<crate::snapshot::Snapshot>>;
    /// The `Recipient` of this type, if the agent can be one.
    fn port(self: Arc<Self>, recipient: TypeId) -> Option<Box<dyn Any>>;
}

#[derive(Clone, Copy)]
pub(crate) enum Awaited {
    Room,
    End,
}

impl Waiting {
    fn waiters(&mut self, what: Awaited) -> &mut Waiters {
        match what {
            Awaited::Room => &mut self.for_room,
            Awaited::End => &mut self.for_end,
        }
    }
}

pub(crate) fn wait_for(cell: Arc<dyn AnyCell>, what: Awaited) -> impl Future<Output = ()> + Send {
    let mut waiter =
        OnDrop((cell, None), move |(cell, key): &mut (Arc<dyn AnyCell>, Option<_>)| {
            key.inspect(|key| match (cell.identity().abroad(), what) {
                (Some(abroad), Awaited::Room) => abroad.route.stop_waiting(*key),
                _ => cell.stop_waiting(what, *key),
            });
        });
    poll_fn(move |cx| {
        let OnDrop((cell, key), _) = &mut waiter;
        match (cell.identity().abroad(), what) {
            (Some(abroad), Awaited::Room) => abroad.route.poll_room(key, cx),
            _ => cell.poll_for(what, key, cx),
        }
    })
}

impl<A: Program> AnyCell for Cell<A> {
    fn identity(&self) -> &Identity {
        &self.identity
    }

    fn name(&self) -> &str {
        self.identity.name.as_deref().unwrap_or(A::NAME)
    }

    #[cfg(any(feature = "remote", feature = "inspector"))]
    fn kind(&self) -> &'static str {
        A::NAME
    }

    fn post_signal(&self, signal: Signal) {
        self.signal(signal);
    }

    fn request_stop(&self) {
        let mut mailbox = self.lock();
        if !mailbox.closed && !std::mem::replace(&mut mailbox.stopping, true) {
            self.push(
                mailbox,
                ManuallyDrop::new(Signal::Stop),
                ManuallyDrop::new(Envelope::Signal),
            );
        }
    }

    fn exit(&self) -> Option<Exit> {
        self.lock().waiting.as_ref()?.exit.clone()
    }

    fn is_closed(&self) -> bool {
        self.lock().closed
    }

    #[cfg(feature = "remote")]
    fn is_full(&self) -> bool {
        self.check_room() == Err(Refusal::Full)
    }

    fn watch(self: Arc<Self>, watcher: Recipient<Ended>) {
        // Pruning locks other mailboxes, so it is done outside this one's lock.
        let mut watchers =
            std::mem::take(&mut self.lock().waiting.get_or_insert_default().watchers);
        push_pruning(&mut watchers, watcher, |watcher| watcher.peer().is_alive());
        let mut mailbox = self.lock();
        let waiting = mailbox.waiting.get_or_insert_default();
        watchers.append(&mut waiting.watchers);
        let Some(exit) = waiting.exit.clone() else { return waiting.watchers = watchers };
        drop(mailbox);
        let ended = Ended { who: Peer(Some(self)), exit };
        watchers.iter().for_each(|watcher| watcher.notify(ended.clone()));
    }

    fn poll_for(&self, what: Awaited, key: &mut Option<usize>, cx: &Context<'_>) -> Poll<()> {
        let mut mailbox = self.lock();
        let done = match what {
            Awaited::Room => mailbox.closed || mailbox.backlog < self.identity.world.config.backlog,
            Awaited::End => mailbox.waiting.as_ref().is_some_and(|it| it.exit.is_some()),
        };
        if done {
            return Poll::Ready(());
        }
        mailbox.waiting.get_or_insert_default().waiters(what).join(key, cx);
        Poll::Pending
    }

    fn stop_waiting(&self, what: Awaited, key: usize) {
        self.lock().waiting.get_or_insert_default().waiters(what).leave(key);
    }

    fn take_agent(&self) -> Option<Task> {
        let mut mailbox = self.lock();
        mailbox.asleep = false;
        mailbox.agent.take().map(|agent| agent as Task)
    }

    #[cfg(feature = "inspector")]
    fn backlog(&self) -> u32 {
        self.lock().backlog
    }

    #[cfg(feature = "inspector")]
    fn snapshot(&self) -> Option<Option<crate::snapshot::Snapshot>> {
        self.lock().agent.as_deref().map(crate::runtime::running::Run::snapshot)
    }

    fn port(self: Arc<Self>, recipient: TypeId) -> Option<Box<dyn Any>> {
        let mut lookup = Lookup { cell: &self, wanted: recipient, found: None };
        A::offer_ports(&mut lookup);
        lookup.found
    }
}

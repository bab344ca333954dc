//! One agent as a state machine: a driver gives it a budget, and it takes that many steps.
//!
//! A step polls a woken intention, or else takes a job from the agenda, or else opens an envelope.

mod atomic;
mod lifecycle;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::{Poll, Waker};

use self::lifecycle::Phase;
pub(crate) use self::lifecycle::Restart;
use super::intentions::{Intentions, LATER, Origin};
use super::mind::Job;
use super::plan::{self, Plan};
use super::program::{Event, Program};
use super::{baton, turn};
use crate::mail::buffers;
use crate::mail::cell::{AnyCell, Cell};
use crate::mail::envelope::{Envelope, Signal};
use crate::mail::identity::Identity;
use crate::mail::letter::Deliver;
use crate::time::Timer;
use crate::trace::{context, hooks};

/// How many new intentions may start in a row while mail waits.
const LAUNCHES_BETWEEN_MAIL: u8 = 64;

/// An agent that has work to do. Whoever holds it runs it, so its state needs no lock.
pub(crate) type Task = Box<dyn Run>;

pub(crate) trait Run: Send {
    /// Takes steps until the budget is spent. The agent comes back if it has more to do.
    fn run(self: Box<Self>, budget: &mut u32) -> Option<Task>;

    /// Leaves the agent in its cell, still awake, where [`Sim::peek`](crate::Sim::peek) finds it.
    fn shelve(self: Box<Self>) -> Arc<dyn AnyCell>;

    fn cell(&self) -> Arc<dyn AnyCell>;

    fn identity(&self) -> &Identity;

    /// Drops the agent without running any more of its code.
    fn abandon(self: Box<Self>);

    /// `None` while a plan has the state.
    #[cfg(feature = "inspector")]
    fn snapshot(&self) -> Option<crate::snapshot::Snapshot>;
}

pub(crate) struct Running<A: Program> {
    /// Absent while a plan holds the baton.
    pub state: Option<Box<A>>,
    cell: Arc<Cell<A>>,
    /// The same cell, to lend to the thread for each turn.
    me: Option<Arc<dyn AnyCell>>,
    /// The envelope that woke the agent, which so needs no queue.
    pub first: Option<Envelope<A>>,
    /// Mail taken from the mailbox in one batch. Boxed, since many agents never have two at once.
    #[allow(clippy::box_collection, reason = "it keeps an idle agent small")]
    inbox: Option<Box<VecDeque<Envelope<A>>>>,
    busy: Option<Box<Busy<A>>>,
    /// Messages opened so far, wrapping.
    opened: u32,
    /// Messages that the mailbox knows to be finished with, wrapping.
    retired: u32,
    launches: u8,
    phase: Phase,
}

/// What only an agent that waits needs.
struct Busy<A: Program> {
    intentions: Intentions,
    /// The `#[atomic]` intention that kept the baton.
    holder: Option<u32>,
    /// What arrived while it did.
    held: VecDeque<Envelope<A>>,
    starved: Vec<Waker>,
    /// What behaviours had yet to read when the state was last seen.
    unread: u32,
    deadline: Option<Timer>,
    /// How many messages had been opened when the deadline was last looked at.
    opened: u32,
    restart: Option<Restart<A>>,
}

impl<A: Program> Run for Running<A> {
    fn run(mut self: Box<Self>, budget: &mut u32) -> Option<Task> {
        // The mailbox is locked through this while the agent, with its own copy, moves into it.
        let cell = self.cell.clone();
        loop {
            self.take_turn(|agent| agent.work(budget))?;
            self = self.rest(&cell, *budget == 0)?;
            if *budget == 0 {
                return Some(self);
            }
        }
    }

    fn shelve(self: Box<Self>) -> Arc<dyn AnyCell> {
        let cell = self.cell.clone();
        cell.lock().agent = Some(self);
        cell
    }

    fn cell(&self) -> Arc<dyn AnyCell> {
        self.cell.clone()
    }

    fn identity(&self) -> &Identity {
        &self.cell.identity
    }

    fn abandon(mut self: Box<Self>) {
        self.discard();
    }

    #[cfg(feature = "inspector")]
    fn snapshot(&self) -> Option<crate::snapshot::Snapshot> {
        self.state.as_deref().map(crate::snapshot::Snapshot::of)
    }
}

impl<A: Program> Running<A> {
    pub(crate) fn new(cell: Arc<Cell<A>>, restart: Option<Restart<A>>) -> Box<Self> {
        let mut running = Box::new(Self {
            state: None,
            me: Some(cell.clone()),
            cell,
            first: None,
            inbox: None,
            busy: None,
            opened: 0,
            retired: 0,
            launches: 0,
            phase: Phase::Living,
        });
        if restart.is_some() {
            running.busy().restart = restart;
        }
        running
    }

    /// Runs `f` as this agent, and deals with a panic in it. `None` if the agent has ended.
    #[inline(always)]
    pub(crate) fn take_turn(&mut self, f: impl FnOnce(&mut Self)) -> Option<()> {
        self.swap_identity();
        turn::with(|turn| turn.tracing.on.set(hooks::is_heard(&self.cell.identity)));
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| f(self))) {
            self.panicked(panic);
        }
        if turn::has_woken() {
            self.keep_woken();
        }
        self.swap_identity();
        (self.phase != Phase::Ended).then_some(())
    }

    #[inline(always)]
    fn swap_identity(&mut self) {
        turn::with(|turn| std::mem::swap(&mut *turn.agent.borrow_mut(), &mut self.me));
    }

    /// Wake-ups left over at the end of a turn stay ahead of the mail.
    #[cold]
    fn keep_woken(&mut self) {
        let woken = turn::with(|turn| turn.woken.take());
        let inbox = self.inbox.get_or_insert_default();
        inbox.extend(self.first.take());
        for id in woken.into_iter().rev() {
            inbox.push_front(Envelope::Signal(Signal::Wake(id & !LATER)));
        }
    }

    #[inline(always)]
    fn work(&mut self, budget: &mut u32) {
        let mut spent = 0;
        while spent < *budget && self.step(&mut spent) {
            spent += 1;
            // What a step has woken belongs to it: where a turn ends must not change the order.
            if turn::has_woken() {
                self.poll_woken(&mut spent);
            }
        }
        *budget = budget.saturating_sub(spent);
    }

    fn poll_woken(&mut self, spent: &mut u32) {
        while let Some(woken) = turn::with(|turn| turn.woken.borrow_mut().pop_front()) {
            let (Some(busy), id) = (&mut self.busy, woken & !LATER) else { continue };
            if busy.holder.is_some_and(|holder| holder != id) {
                busy.held.push_back(Envelope::Signal(Signal::Wake(id)));
            } else if woken == id && !busy.intentions.is_hogging(id, self.opened) {
                self.poll(id, spent);
            } else if busy.intentions.requeue(id) {
                self.cell.signal(Signal::Resume(id));
            }
        }
    }

    /// False if there was nothing to do.
    #[inline(always)]
    fn step(&mut self, spent: &mut u32) -> bool {
        let Some(state) = &mut self.state else { return self.step_around_holder(spent) };
        if state.mind().jobs() > 0 && self.does_job(spent) {
            return true;
        }
        self.open_next(spent)
    }

    /// Does a job, unless so many intentions have started in a row that it is the mail's turn.
    #[inline]
    fn does_job(&mut self, spent: &mut u32) -> bool {
        if self.launches >= LAUNCHES_BETWEEN_MAIL
            && !self.state.as_ref().is_some_and(|it| it.mind().has_events())
        {
            self.launches = 0;
            self.cell.lock().collect(self.inbox.get_or_insert_default());
            if self.has_mail() {
                return false;
            }
        }
        self.do_job(spent);
        true
    }

    #[inline(always)]
    fn has_mail(&self) -> bool {
        self.first.is_some() || self.inbox.as_ref().is_some_and(|inbox| !inbox.is_empty())
    }

    #[inline]
    fn do_job(&mut self, spent: &mut u32) {
        let Some(state) = &mut self.state else { return };
        let (plan, origin) = match state.mind_mut().pop() {
            None => return,
            Some(Job::Event(event @ Event::Stop(_))) => {
                (plan::react(&mut **state, event), Origin::Stop)
            }
            Some(Job::Event(event)) => (plan::react(&mut **state, event), Origin::Other),
            Some(Job::Call(call)) => (call(state), Origin::Other),
            Some(Job::Launch(plan)) => {
                self.launches = self.launches.saturating_add(1);
                (Some(plan), Origin::Other)
            }
        };
        self.ran(plan, origin, spent);
    }

    #[inline(always)]
    fn open_next(&mut self, spent: &mut u32) -> bool {
        let Some(state) = &mut self.state else { return false };
        if context::is_on() {
            Envelope::open_wrapping(&mut self.first, self.inbox.as_deref_mut());
        }
        let plan = match Envelope::next(&mut self.first, self.inbox.as_deref_mut()) {
            None => return false,
            Some(Envelope::Mail(inbox)) => {
                self.opened = self.opened.wrapping_add(1);
                A::open(inbox, Deliver(&mut **state))
            }
            Some(Envelope::Errand(errand)) => {
                self.opened = self.opened.wrapping_add(1);
                errand.run(state)
            }
            // Whoever was listening when it was sent has stopped.
            Some(Envelope::Caused(wrapped)) => {
                self.first = Some(wrapped.1);
                return true;
            }
            Some(Envelope::Signal(signal)) => {
                self.heed(signal, spent);
                return true;
            }
        };
        self.ran(plan, Origin::Mail, spent);
        true
    }

    #[inline(always)]
    fn heed(&mut self, signal: Signal, spent: &mut u32) {
        match signal {
            Signal::Wake(id) => self.poll(id, spent),
            Signal::Resume(id) => self.resume(id, spent),
            Signal::Reply(reply) => match reply.arrive() {
                turn::NOBODY => {}
                id => self.poll(id, spent),
            },
            Signal::Start(group) => {
                self.state
                    .iter_mut()
                    .for_each(|it| it.mind_mut().push(Job::Event(Event::Start(group))));
            }
            Signal::Stop => self.begin_stop(),
            Signal::Crash => self.crash(),
            Signal::Close => self.end(crate::Exit::Stopped),
            #[cfg(feature = "inspector")]
            Signal::Snapshot(answer) => answer(Run::snapshot(self)),
        }
    }

    fn resume(&mut self, id: u32, spent: &mut u32) {
        self.busy.iter_mut().for_each(|busy| busy.intentions.dequeue(id));
        self.poll(id, spent);
    }

    /// Follows up a plan that has been chosen: starts it if it can wait.
    #[inline(always)]
    fn ran(&mut self, plan: Option<Plan>, origin: Origin, spent: &mut u32) {
        match plan {
            Some(plan) => self.launch(plan, origin, spent),
            None => self.after_step(true),
        }
    }

    #[inline(never)]
    fn launch(&mut self, plan: Plan, origin: Origin, spent: &mut u32) {
        let busy = self.busy.get_or_insert_with(Busy::new);
        let id = busy.intentions.insert(plan, origin, &self.cell);
        self.poll(id, spent);
    }

    fn poll(&mut self, id: u32, spent: &mut u32) {
        let Some(busy) = &mut self.busy else { return };
        turn::with(|turn| {
            turn.fuel.set(turn::FUEL);
            turn.kept.set(false);
            if let Some(state) = self.state.take() {
                baton::put(turn, state);
            }
        });
        let polled = busy.intentions.poll(id);
        if polled == Some(Poll::Ready(())) {
            drop(busy.intentions.remove(id));
        }
        let unusual = turn::with(|turn| {
            *spent += 1 + turn::FUEL - turn.fuel.get();
            self.state = baton::take(turn);
            turn.intention.set((turn::NOBODY, 0));
            turn.unusual.get()
        });
        if unusual || self.state.is_none() || busy.holder.is_some() {
            self.sort_out_baton(id, polled == Some(Poll::Pending));
        }
        self.after_step(turn::with(|turn| turn.ran_user_code.take()));
    }

    /// Drops intentions with the state at home, where their `defer` blocks find it.
    fn cancel(&mut self, ids: impl IntoIterator<Item = u32>) {
        let Some(busy) = &mut self.busy else { return };
        if let Some(state) = self.state.take() {
            turn::with(|turn| baton::put(turn, state));
        }
        for id in ids {
            drop(busy.intentions.remove(id));
        }
        self.state = turn::with(baton::take);
    }

    #[inline(always)]
    fn after_step(&mut self, ran_user_code: bool) {
        if ran_user_code && let Some(state) = &mut self.state {
            turn::with(|turn| {
                if turn.unusual.take() {
                    baton::run_late(turn, &mut **state);
                }
            });
            crate::belief::watch::fields_may_have_changed(&mut **state);
        }
        if self.phase != Phase::Living {
            self.go_on_stopping();
        }
    }

    fn busy(&mut self) -> &mut Busy<A> {
        self.busy.get_or_insert_with(Busy::new)
    }

    /// How many more messages the agent is finished with. Negative if copies have piled up.
    #[inline(always)]
    fn newly_retired(&mut self) -> i32 {
        let mut retired = self.opened;
        if let Some(busy) = &mut self.busy {
            if let Some(state) = &self.state {
                busy.unread = state.mind().unread();
            }
            retired = retired.wrapping_sub(busy.intentions.from_mail + busy.unread);
        }
        retired.wrapping_sub(std::mem::replace(&mut self.retired, retired)).cast_signed()
    }

    /// Trades with the mailbox, and goes to sleep in it if there is nothing left to do.
    #[inline(always)]
    fn rest(mut self: Box<Self>, cell: &Cell<A>, tired: bool) -> Option<Box<Self>> {
        let retired = self.newly_retired();
        let mut mailbox = cell.lock();
        if mailbox.stopping {
            drop(mailbox);
            self.mind_the_deadline(tired)?;
            mailbox = cell.lock();
        }
        let senders = mailbox.retire(retired, cell.identity.world.config.backlog);
        if !mailbox.queue.is_empty() && !self.has_mail() {
            mailbox.collect(self.inbox.get_or_insert_default());
        }
        let jobs = self.state.as_ref().is_some_and(|state| state.mind().jobs() > 0);
        let awake = if jobs || self.has_mail() {
            Some(self)
        } else {
            self.launches = 0;
            self.inbox.iter_mut().for_each(|inbox| buffers::give_back(inbox));
            mailbox.put_to_sleep(self);
            None
        };
        drop(mailbox);
        if let Some(senders) = senders {
            senders.into_iter().for_each(Waker::wake);
        }
        awake
    }
}

impl<A: Program> Busy<A> {
    fn new() -> Box<Self> {
        Box::new(Self {
            intentions: Intentions::default(),
            holder: None,
            held: VecDeque::new(),
            starved: Vec::new(),
            unread: 0,
            deadline: None,
            opened: 0,
            restart: None,
        })
    }
}

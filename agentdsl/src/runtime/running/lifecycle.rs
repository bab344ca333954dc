//! How an agent starts, stops, panics and starts again.

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Running, Task};
use crate::mail::cell::AnyCell;
use crate::mail::envelope::{Envelope, Signal};
use crate::runtime::intentions::{self, Origin};
use crate::runtime::mind::Job;
use crate::runtime::program::{Event, Program};
use crate::runtime::{baton, plan, turn};
use crate::time::Timer;
use crate::trace::{What, context, hooks};
use crate::{Exit, Failure, FailureKind, Peer};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Living,
    /// Its `stop` plans are running.
    Stopping,
    /// They have ended, and it handles mail until the rest of the world has stopped too.
    Lingering,
    Ended,
}

/// How to make the agent anew after a panic, and how many more times.
pub(crate) struct Restart<A> {
    pub make: Box<dyn FnMut() -> A + Send>,
    pub left: u32,
}

impl<A: Program> Running<A> {
    /// Takes the agent up to the first wait of its `start` plans.
    pub(crate) fn start(mut self: Box<Self>, state: A) -> Result<Option<Task>, Exit> {
        let cell = self.cell.clone();
        let alive = turn::nested(|| self.take_turn(|agent| agent.install(|_| Some(state))));
        match alive {
            Some(_) => Ok(self.rest(&cell, false).map(|awake| awake as Task)),
            None => Err(cell.exit().unwrap_or(Exit::Stopped)),
        }
    }

    /// Runs ordinary code on the state, as if it were a plan that cannot wait.
    pub(crate) fn visit(mut self: Box<Self>, f: impl FnOnce(&mut A)) -> Option<Task> {
        let cell = self.cell.clone();
        turn::nested(|| {
            self.take_turn(|agent| {
                context::begin(None);
                agent.state.as_deref_mut().map(f);
                agent.after_step(true);
            })
        })?;
        self.rest(&cell, false).map(|awake| awake as Task)
    }

    /// A panic in here is final: making the agent again would only repeat it.
    fn install(&mut self, make: impl FnOnce(Option<&mut Restart<A>>) -> Option<A>) {
        let mut restart = self.busy.as_mut().and_then(|busy| busy.restart.take());
        make(restart.as_mut()).into_iter().for_each(|state| self.begin(state));
        if restart.is_some() {
            self.busy().restart = restart;
        }
    }

    fn begin(&mut self, state: A) {
        if context::is_on() {
            hooks::set_place(None);
            context::begin(context::emit(None, What::Spawned { kind: A::NAME }));
        }
        let spawned = context::get().cause;
        let state = self.state.insert(Box::new(state));
        state.mind_mut().attach(self.cell.clone());
        state.wake_up();
        // Only the initial beliefs' events come before `start`, and not what those raise in turn.
        for _ in 0..state.mind().jobs() {
            self.do_job(&mut 0);
            self.poll_woken(&mut 0);
        }
        for group in 0..A::STARTS {
            match &mut self.state {
                Some(state) => {
                    context::begin(spawned);
                    let plan = plan::react(&mut **state, Event::Start(group));
                    self.ran(plan, Origin::Other, &mut 0);
                    self.poll_woken(&mut 0);
                }
                // An `#[atomic]` plan is waiting, and `start` queues behind it like anything else.
                None => self.busy().held.push_back(Envelope::Signal(Signal::Start(group))),
            }
        }
    }

    pub(super) fn begin_stop(&mut self) {
        if self.phase != Phase::Living {
            return;
        }
        self.phase = Phase::Stopping;
        self.cancel_all();
        if let Some(busy) = &mut self.busy {
            busy.deadline = None;
        }
        if let Some(state) = &mut self.state {
            (0..A::STOPS).for_each(|group| state.mind_mut().push(Job::Event(Event::Stop(group))));
        }
        self.go_on_stopping();
    }

    fn cancel_all(&mut self) {
        self.state.iter_mut().for_each(|state| state.mind_mut().drop_launches());
        let ids = self.busy.as_ref().map(|busy| busy.intentions.newest_first());
        self.cancel(ids.unwrap_or_default());
    }

    #[cold]
    pub(super) fn go_on_stopping(&mut self) {
        let planned = self.state.as_ref().is_none_or(|state| state.mind().has_events());
        let waiting = self.busy.as_ref().is_some_and(|busy| busy.intentions.stopping > 0);
        if self.phase != Phase::Stopping || planned || waiting {
            return;
        }
        if let Some(busy) = &mut self.busy {
            busy.deadline = None;
        }
        if self.cell.identity.world.linger() {
            self.phase = Phase::Lingering;
        } else {
            self.end(Exit::Stopped);
        }
    }

    /// Ends an agent that was asked to stop and has not. `None` if it did so.
    #[cold]
    pub(super) fn mind_the_deadline(&mut self, tired: bool) -> Option<()> {
        if self.phase != Phase::Stopping && self.state.is_some() && !tired {
            self.busy.iter_mut().for_each(|busy| busy.deadline = None);
            return Some(());
        }
        let cell = self.cell.clone();
        let world = &cell.identity.world;
        // Working through the mail that came before the request is not being slow to stop.
        let opened = self.opened;
        let progressed = std::mem::replace(&mut self.busy().opened, opened) != opened;
        let draining = progressed && self.phase != Phase::Stopping;
        let deadline = &mut self.busy().deadline;
        match deadline {
            Some(timer) if !draining && timer.is_due() => {
                let text = format!("it did not stop within {:?}", world.config.stop_deadline);
                Peer(Some(cell.clone())).report(Failure::new(FailureKind::TimedOut, text));
                self.take_turn(|agent| agent.end(Exit::Stopped));
                return None;
            }
            Some(_) if !draining => {}
            _ => {
                let timer =
                    deadline.insert(Timer::after(world.clone(), world.config.stop_deadline));
                timer.wake_when_due(&intentions::waker(&cell, turn::NOBODY));
            }
        }
        Some(())
    }

    #[cold]
    pub(super) fn panicked(&mut self, panic: Box<dyn Any + Send>) {
        hooks::forget_rejections();
        let failure = Failure::from_panic("the agent", &*panic);
        turn::current().report(failure.clone());
        self.restart_or_close(failure);
    }

    /// A `Sim` has been told to crash the agent, so it is nothing to report.
    #[cold]
    pub(super) fn crash(&mut self) {
        self.restart_or_close(Failure::new(FailureKind::Panicked, "the simulation crashed it"));
    }

    fn restart_or_close(&mut self, failure: Failure) {
        self.drop_state(Some(&failure));

        let restart = self.busy.as_mut().and_then(|busy| busy.restart.as_mut());
        let Some(restart) = restart.filter(|it| it.left > 0 && self.phase == Phase::Living) else {
            return self.close(Exit::Panicked(failure));
        };
        restart.left -= 1;
        self.cell.identity.world.directory.forget(&turn::current());
        let restarted =
            catch_unwind(AssertUnwindSafe(|| self.install(|restart| Some((restart?.make)()))));
        if let Err(panic) = restarted {
            self.panicked(panic);
        }
    }

    pub(super) fn end(&mut self, exit: Exit) {
        self.cancel_all();
        self.drop_state(None);
        self.close(exit);
    }

    /// Drops the state and whatever intentions are left, without running their `defer` blocks.
    fn drop_state(&mut self, why: Option<&Failure>) {
        let state = self.state.take().or_else(|| turn::with(baton::take));
        contain(state, why);
        if let Some(busy) = &mut self.busy {
            (busy.holder, busy.unread) = (None, 0);
            for id in busy.intentions.newest_first() {
                turn::with(|turn| turn.abort.replace(why.cloned()));
                contain(busy.intentions.remove(id), why);
                contain(turn::with(|turn| (turn.late.take(), turn.home.take())), why);
            }
        }
        self.release_held();
        let is_start =
            |envelope: &Envelope<A>| matches!(envelope, Envelope::Signal(Signal::Start(_)));
        self.inbox.iter_mut().for_each(|inbox| inbox.retain(|envelope| !is_start(envelope)));
        turn::with(|turn| {
            turn.alone.set(None);
            turn.unusual.set(false);
            turn.woken.borrow_mut().clear();
            (turn.abort.take(), turn.starved.take(), turn.late.take())
        });
        crate::belief::watch::stop_tracking();
    }

    fn close(&mut self, exit: Exit) {
        let lingered = std::mem::replace(&mut self.phase, Phase::Ended) == Phase::Lingering;
        self.busy = None;
        let mut unread: VecDeque<_> = self.first.take().into_iter().collect();
        unread.append(&mut self.inbox.take().unwrap_or_default());
        self.cell.close(exit, unread, Some(lingered));
    }

    pub(super) fn discard(&mut self) {
        turn::nested(|| {
            self.drop_state(Some(&Failure::new(FailureKind::Cancelled, "its world has ended")));
            self.close(Exit::Stopped);
        });
    }
}

/// Drops a user's value. A panic in its `Drop` is reported, unless it follows a worse failure.
fn contain<T>(value: T, after: Option<&Failure>) {
    if catch_unwind(AssertUnwindSafe(|| drop(value))).is_err() && after.is_none() {
        turn::current()
            .report(Failure::new(FailureKind::Panicked, "it panicked while being dropped"));
    }
}

//! Seeing and steering goals from another intention.
//!
//! A goal is listed only once it has had to wait. Until then no other intention can run, so none
//! can tell the difference, and a goal that never waits pays nothing.

use std::any::{Any, TypeId};
use std::panic::Location;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::task::Waker;

use crate::runtime::turnstile::Turnstile;
use crate::sync::{lock, push_pruning};
use crate::{Failure, FailureKind};

/// What one goal shares with those who may steer it. It ends when the goal drops it.
pub(super) struct Control<G, T> {
    /// There is a command, or the goal is suspended.
    pub attention: AtomicBool,
    /// The goal is on the stack, so it is one of the running intention's own.
    pub polling: AtomicBool,
    pub shared: Mutex<Shared<G, T>>,
}

pub(super) struct Shared<G, T> {
    pub goal: G,
    pub queued: bool,
    pub suspended: bool,
    pub command: Option<Result<T, Failure>>,
    pub waker: Option<Waker>,
    #[cfg(feature = "inspector")]
    pub stamp: super::snapshot::Stamp,
}

impl<G, T> Shared<G, T> {
    pub(super) fn status(&self) -> GoalStatus {
        match (self.suspended, self.queued) {
            (true, _) => GoalStatus::Suspended,
            (false, true) => GoalStatus::Queued,
            (false, false) => GoalStatus::Running,
        }
    }
}

/// An agent's goals that are queued or waiting, by type.
#[derive(Default)]
pub(crate) struct Goals(pub(super) Vec<(TypeId, OfOneType)>);

#[derive(Default)]
pub(super) struct OfOneType {
    /// Locked only so that listing, which has no `&mut`, can forget those that have ended.
    pub controls: Mutex<Vec<Weak<dyn Any + Send + Sync>>>,
    turnstile: Option<Arc<Turnstile>>,
    #[cfg(feature = "inspector")]
    pub describe: Option<super::snapshot::Describe>,
}

impl Goals {
    fn of<G: 'static>(&mut self) -> &mut OfOneType {
        let at = self.0.iter().position(|(id, _)| *id == TypeId::of::<G>()).unwrap_or_else(|| {
            self.0.push((TypeId::of::<G>(), OfOneType::default()));
            self.0.len() - 1
        });
        &mut self.0[at].1
    }

    pub(super) fn add<A: super::Pursues<G>, G: Clone + Send + 'static>(
        &mut self,
        goal: G,
        queued: bool,
    ) -> Arc<Control<G, A::Output>> {
        let shared = Shared {
            goal,
            queued,
            suspended: false,
            command: None,
            waker: None,
            #[cfg(feature = "inspector")]
            stamp: Default::default(),
        };
        let (attention, polling) = Default::default();
        let control = Arc::new(Control { attention, polling, shared: Mutex::new(shared) });
        let listed = Arc::downgrade(&control);
        let of_type = self.of::<G>();
        #[cfg(feature = "inspector")]
        of_type.describe.replace(super::snapshot::describe::<A, G>);
        push_pruning(&mut lock(&of_type.controls), listed, |it| it.strong_count() > 0);
        control
    }

    pub(super) fn turnstile<G: 'static>(&mut self) -> Arc<Turnstile> {
        self.of::<G>().turnstile.get_or_insert_with(Turnstile::new).clone()
    }

    pub(crate) fn list<G: Clone + Send + 'static, T: Send + 'static>(
        &self,
    ) -> Vec<GoalHandle<G, T>> {
        let Some((_, of_type)) = self.0.iter().find(|(id, _)| *id == TypeId::of::<G>()) else {
            return Vec::new();
        };
        let mut listed = lock(&of_type.controls);
        listed.retain(|it| it.strong_count() > 0);
        let controls = listed.iter().filter_map(Weak::upgrade);
        let others = controls.filter_map(|it| it.downcast::<Control<G, T>>().ok());
        others
            .filter(|control| !control.polling.load(Relaxed))
            .filter_map(GoalHandle::new)
            .collect()
    }
}

/// Where a goal stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GoalStatus {
    /// No plan has been chosen: it has yet to start, or waits for its turn.
    Queued,
    /// It has started, and is waiting for something.
    Running,
    /// Another intention has suspended it.
    Suspended,
}

/// One goal from [`Agent::goals`](crate::Agent::goals). It dereferences to the goal's arguments.
///
/// A command takes effect as soon as the plan that gave it waits or ends. One for a goal that has
/// ended does nothing.
#[derive(Clone)]
pub struct GoalHandle<G, T = ()> {
    goal: G,
    status: GoalStatus,
    control: Weak<Control<G, T>>,
}

impl<G: Clone, T> GoalHandle<G, T> {
    /// `None` for a goal that has been told to end.
    fn new(control: Arc<Control<G, T>>) -> Option<Self> {
        let shared = lock(&control.shared);
        let status = shared.status();
        let handle =
            || Self { goal: shared.goal.clone(), status, control: Arc::downgrade(&control) };
        shared.command.is_none().then(handle)
    }

    /// Where the goal stood when it was listed.
    pub fn status(&self) -> GoalStatus {
        self.status
    }

    /// Ends the goal's whole intention. Its `defer` blocks run and its `-!` plans do not.
    #[track_caller]
    pub fn cancel(&self) {
        let cancelled = Failure::new(FailureKind::Cancelled, "the goal was cancelled");
        self.end(Err(cancelled.at(Location::caller()).unwinding(true)));
    }

    /// Cuts the goal short with this result, and its caller carries on.
    pub fn succeed(&self, result: T) {
        self.end(Ok(result));
    }

    /// Cuts the goal short, and starts failure handling at it.
    #[track_caller]
    pub fn fail(&self, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) {
        self.end(Err(Failure::caused_by(cause.into())));
    }

    /// Holds the goal where it is. Its timers run on, and take effect when it is resumed.
    pub fn suspend(&self) {
        self.steer(|shared| shared.suspended = true);
    }

    /// Lets a suspended goal carry on.
    pub fn resume(&self) {
        self.steer(|shared| shared.suspended = false);
    }

    fn end(&self, with: Result<T, Failure>) {
        self.steer(|shared| {
            shared.command.get_or_insert(with);
        });
    }

    fn steer(&self, change: impl FnOnce(&mut Shared<G, T>)) {
        let Some(control) = self.control.upgrade() else { return };
        let mut shared = lock(&control.shared);
        change(&mut shared);
        control.attention.store(true, Relaxed);
        let waker = shared.waker.clone();
        drop(shared);
        waker.into_iter().for_each(Waker::wake);
    }
}

impl<G, T> std::ops::Deref for GoalHandle<G, T> {
    type Target = G;

    fn deref(&self) -> &G {
        &self.goal
    }
}

impl<G: std::fmt::Debug, T> std::fmt::Debug for GoalHandle<G, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} ({:?})", self.goal, self.status)
    }
}

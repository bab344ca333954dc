//! Behaviour trees: a constant table of nodes, and one function that runs any leaf.

mod shelf;
mod walk;

use std::future::{Future, poll_fn};
use std::sync::Arc;
use std::time::Duration;

pub use self::shelf::{Fields, Shelve};
use self::walk::Walk;
use super::Behaviour;
use super::status::Status;
use crate::failure::{Failed, Outcome};
use crate::runtime::baton::Baton;
use crate::runtime::defer;
use crate::runtime::plan::Body;
use crate::show::opaque_debug;
use crate::sync::OnDrop;
use crate::{Agent, Failure, FailureKind};

/// One node. Its children follow it in the table.
#[derive(Debug)]
pub struct Node {
    /// What it does.
    pub kind: Kind,
    /// The place after its last descendant.
    pub end: usize,
    /// How it was written.
    pub label: &'static str,
    /// Where.
    pub place: &'static std::panic::Location<'static>,
}

/// What a node does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Runs its children in turn, going on for as long as they end with `on`.
    Series {
        /// True for a sequence, and false for a fallback.
        on: bool,
        /// Whether it goes back to a child whose conditions have changed.
        reactive: bool,
    },
    /// Runs its children together, going on for as long as they end with `on`.
    Parallel {
        /// True for `all`, and false for `any`.
        on: bool,
    },
    /// Runs its child again, up to a count, for as long as it ends with `on`.
    Loop {
        /// True for `repeat`, and false for `retry` and `until`.
        on: bool,
    },
    /// Swaps its child's result.
    Invert,
    /// Ends with this result, whatever its child's.
    Force(bool),
    /// Fails if its child takes too long.
    Timeout,
    /// Succeeds after a time.
    Wait,
    /// A condition.
    Check,
    /// An action.
    Action,
}

/// What `behaviour!` generates for a tree. Each method takes the number of a node.
pub trait Tree<A: Agent>: Behaviour<A, Output = ()> {
    /// The `start` hook.
    fn start(&mut self, _baton: &mut Baton<A>) -> impl Future<Output = Outcome<()>> + Send {
        std::future::ready(Ok(()))
    }

    /// A condition.
    fn check(&self, agent: &A, node: usize) -> bool;

    /// A loop's count, if it has one.
    fn count(&self, agent: &A, node: usize) -> Option<u64>;

    /// A wait's or a timeout's length.
    fn duration(&self, agent: &A, node: usize) -> Duration;

    /// Runs an action that cannot wait, or returns one that can.
    fn act(fields: &mut Fields<Self>, agent: &mut A, node: usize) -> Action;
}

/// What came of starting an action.
pub enum Action {
    /// It has run.
    Ran(Outcome<()>),
    /// It can wait, and has yet to start.
    Waits(Body<()>),
}

/// What an action may give as its value.
#[diagnostic::on_unimplemented(
    message = "an action gives `()`, a `bool` or a `Result`, not `{Self}`",
    note = "to ignore the value, write `do {{ let _ = ..; }}`"
)]
pub trait Verdict {
    /// Fails on `false` and on `Err`.
    ///
    /// # Errors
    /// Likewise.
    #[track_caller]
    fn judge(self) -> Outcome<()>;
}

impl Verdict for () {
    #[inline]
    fn judge(self) -> Outcome<()> {
        Ok(())
    }
}

impl Verdict for bool {
    #[inline]
    fn judge(self) -> Outcome<()> {
        if self {
            return Ok(());
        }
        let failure = Failure::new(FailureKind::Failed, "an action gave `false`");
        Err(Failed(failure.at(std::panic::Location::caller())))
    }
}

impl<T: Verdict, E> Verdict for Result<T, E>
where
    Failed: From<E>,
{
    #[inline]
    fn judge(self) -> Outcome<()> {
        self?.judge()
    }
}

/// The result of a goal that is a whole action. `.verdict()` gives it back if it can be judged,
/// and otherwise falls to [`OtherResult`].
#[derive(Debug)]
pub struct GoalResult<T>(pub T);

impl<T: Verdict> GoalResult<T> {
    /// The result.
    pub fn verdict(self) -> T {
        self.0
    }
}

/// A goal's result that says nothing of success.
pub trait OtherResult: Sized {
    /// Drops it.
    fn verdict(self) {}
}

impl<T> OtherResult for GoalResult<T> {}

/// A loop's count, from any integer. A negative one is no runs.
pub fn count(runs: impl TryInto<u64>) -> Option<u64> {
    Some(runs.try_into().unwrap_or(0))
}

/// Runs the tree to its end, and its `stop` hook however that comes.
///
/// # Errors
/// If the root or a hook fails.
pub async fn run_tree<A: Agent, B: Tree<A>>(tree: B, status: Arc<Status>) -> Outcome<()> {
    let mut guard = OnDrop(Some(Fields::new(tree)), |fields: &mut Option<Fields<B>>| {
        let Some(mut fields) = fields.take() else { return };
        fields.put_back();
        defer::clean_up(move |agent| fields.get().stop(agent));
    });
    let Some(fields) = &mut guard.0 else { unreachable!("it was put there just now") };
    let mut outcome = fields.get().start(&mut Baton::acquire().await).await;
    if outcome.is_ok() {
        let mut walk = Walk::<A, B>::new(fields, status);
        outcome = poll_fn(|cx| walk.poll(cx)).await;
    }
    let mut baton = Baton::<A>::acquire().await;
    let stopped = guard.0.take().map_or(Ok(()), |mut it| it.get().stop(baton.state()));
    defer::after_cleanup(outcome, stopped)
}

opaque_debug!(Action);

//! Why a plan, a goal or a request did not succeed.

use std::error::Error;
use std::fmt;
use std::panic::Location;
use std::sync::Arc;

use crate::time::Elapsed;

type Cause = Box<dyn Error + Send + Sync>;

/// A failure, with its cause and the goals that it climbed through.
///
/// A `-!goal as failure` plan binds one, and [`Addr::ask`](crate::Addr::ask) and
/// [`Addr::achieve`](crate::Addr::achieve) return one. It is cheap to clone.
#[derive(Clone)]
pub struct Failure(Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: FailureKind,
    cause: Arc<dyn Error + Send + Sync>,
    location: Option<&'static Location<'static>>,
    stack: Vec<GoalFrame>,
    /// The intention that carries this failure is being cancelled, so no `-!` plan may catch it.
    unwinding: bool,
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "remote",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum FailureKind {
    /// A plan called `fail!` or passed an error up with `?`, or another intention failed the goal.
    Failed,
    /// No plan applies to the goal or the message.
    NoPlan,
    /// The goal's `requires` did not hold.
    Requires,
    /// The goal's `ensures` did not hold.
    Ensures,
    /// A [`within`](crate::Within::within) ran out, or an agent was too slow to stop.
    TimedOut,
    /// Goals were nested past the limit.
    TooDeep,
    /// The intention was cancelled, or its agent stopped before it ended.
    Cancelled,
    /// The message was never handled: its recipient had stopped, was full, or never read it.
    Undelivered,
    /// The agent panicked.
    Panicked,
    /// A plan began a wait that could never end.
    Stuck,
    /// A protocol message was refused, or an enactment expired.
    Protocol,
}

/// One goal that a failure climbed through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GoalFrame {
    /// The goal's name, as declared.
    pub goal: &'static str,
    /// The plan that was running, if one had been chosen.
    pub plan: Option<&'static Location<'static>>,
}

impl Failure {
    pub(crate) fn new(kind: FailureKind, cause: impl Into<Cause>) -> Self {
        let cause = cause.into().into();
        Self(Arc::new(Details { kind, cause, location: None, stack: Vec::new(), unwinding: false }))
    }

    /// Wraps a user's error, unless it is already a failure.
    #[track_caller]
    pub(crate) fn caused_by(cause: Cause) -> Self {
        match cause.downcast::<Self>() {
            Ok(failure) if failure.location().is_some() => *failure,
            Ok(failure) => failure.at(Location::caller()),
            Err(cause) if cause.is::<Elapsed>() => {
                Self::new(FailureKind::TimedOut, cause).at(Location::caller())
            }
            Err(cause) => Self::new(FailureKind::Failed, cause).at(Location::caller()),
        }
    }

    pub(crate) fn from_panic(what: &str, panic: &(dyn std::any::Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Self::new(FailureKind::Panicked, format!("{what} panicked: {text}"))
    }

    /// What sort of thing went wrong.
    #[must_use]
    pub fn kind(&self) -> FailureKind {
        self.0.kind
    }

    /// The error or message that started it, which can be downcast to the original type.
    #[must_use]
    pub fn cause(&self) -> &(dyn Error + Send + Sync + 'static) {
        &*self.0.cause
    }

    /// The `?` or `fail!` that raised it.
    #[must_use]
    pub fn location(&self) -> Option<&'static Location<'static>> {
        self.0.location
    }

    /// The goals that it has climbed through, innermost first.
    #[must_use]
    pub fn stack(&self) -> &[GoalFrame] {
        &self.0.stack
    }

    pub(crate) fn at(mut self, location: &'static Location<'static>) -> Self {
        Arc::make_mut(&mut self.0).location = Some(location);
        self
    }

    pub(crate) fn through(mut self, frame: GoalFrame) -> Self {
        Arc::make_mut(&mut self.0).stack.push(frame);
        self
    }

    pub(crate) fn has_same_cause(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.cause, &other.0.cause)
    }

    pub(crate) fn is_unwinding(&self) -> bool {
        self.0.unwinding
    }

    pub(crate) fn unwinding(mut self, unwinding: bool) -> Self {
        Arc::make_mut(&mut self.0).unwinding = unwinding;
        self
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Enough to find a runaway recursion, without printing all of it.
        const SHOWN: usize = 12;

        write!(f, "{}", self.cause())?;
        if let Some(at) = self.location() {
            write!(f, "\n  at {}:{}", at.file(), at.line())?;
        }
        let mut runs = self.stack().chunk_by(PartialEq::eq);
        for run in runs.by_ref().take(SHOWN) {
            write!(f, "\n  in goal `{}`", run[0].goal)?;
            if let Some(plan) = run[0].plan {
                write!(f, ", plan at {}:{}", plan.file(), plan.line())?;
            }
            if run.len() > 1 {
                write!(f, " ({} times)", run.len())?;
            }
        }
        match runs.map(<[GoalFrame]>::len).sum::<usize>() {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl Error for Failure {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.cause().source()
    }
}

/// A failure on its way up through a plan.
///
/// It is not an `Error` itself, which is what lets `?` convert every error into it.
#[derive(Debug)]
pub struct Failed(pub Failure);

/// How a plan ends.
pub type Outcome<T> = Result<T, Failed>;

impl<E: Into<Cause>> From<E> for Failed {
    #[track_caller]
    #[cold]
    fn from(error: E) -> Self {
        Self(Failure::caused_by(error.into()))
    }
}

//! Turns runaway recursion into a failure before it can overflow the stack.

use std::cell::Cell;
use std::future::Future;
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::failure::{Failed, Outcome};
use crate::runtime::plan::Body;
use crate::show::opaque_debug;
use crate::{Failure, FailureKind};

const MAX_LEVELS: u32 = 10_000;

/// Half of what Tokio and the test harness give a thread. Unoptimised frames reach this first,
/// which is why nothing on a goal's path is forced inline in a debug build.
const MAX_STACK: usize = 1 << 20;

thread_local! {
    /// How many levels are on this thread's stack, and the address at which the first began.
    static DEPTH: Cell<(u32, usize)> = const { Cell::new((0, 0)) };
}

/// One level of recursion on this thread's stack.
pub(crate) struct Level(());

impl Level {
    /// `None` past the limit.
    #[inline]
    pub(crate) fn enter() -> Option<Self> {
        let (level, fits) = Self::resume();
        fits.then_some(level)
    }

    #[inline]
    fn resume() -> (Self, bool) {
        let marker = 0u8;
        let here = std::ptr::from_ref(&marker).addr();
        let (levels, base) = DEPTH.get();
        let base = if levels == 0 { here } else { base };
        DEPTH.set((levels + 1, base));
        (Self(()), levels < MAX_LEVELS && base.abs_diff(here) < MAX_STACK)
    }
}

impl Drop for Level {
    #[inline]
    fn drop(&mut self) {
        let (levels, base) = DEPTH.get();
        DEPTH.set((levels - 1, base));
    }
}

#[cold]
pub(super) fn too_deep() -> Failed {
    let text = format!(
        "goals are nested too deeply: the limit is {MAX_LEVELS} levels or {} KiB of stack; a goal \
         that calls itself as its last step has no limit",
        MAX_STACK / 1024
    );
    Failed(Failure::new(FailureKind::TooDeep, text))
}

/// A sub-goal or a behaviour that runs inside the intention that awaits it. Dropping it cancels it.
#[must_use = "it does nothing unless it is awaited"]
pub struct Pursuit<T> {
    body: Body<T>,
    started: bool,
}

impl<T> Pursuit<T> {
    #[inline]
    pub(crate) fn new(body: impl Future<Output = Outcome<T>> + Send + 'static) -> Self {
        Self { body: Box::pin(body), started: false }
    }
}

impl<T> Future for Pursuit<T> {
    type Output = Result<T, Failure>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let (_level, fits) = Level::resume();
        if !std::mem::replace(&mut self.started, true) && !fits {
            return Poll::Ready(Err(too_deep().0));
        }
        self.body.as_mut().poll(cx).map_err(|failed| failed.0)
    }
}

opaque_debug!(Pursuit<T>);

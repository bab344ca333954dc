//! Every kind of behaviour but the tree: a `start` hook, then passes on some schedule.

use std::future::Future;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use super::Behaviour;
use super::status::Status;
use crate::Agent;
use crate::failure::Outcome;
use crate::runtime::baton::{self, Baton, Wait};
use crate::runtime::{defer, turn};

/// When a behaviour's passes run.
#[derive(Clone, Copy, Debug)]
pub enum Schedule {
    /// One after another.
    Continuous,
    /// After a delay.
    After(Duration),
    /// On a grid with this spacing, from now.
    Every(Duration),
}

/// What `behaviour!` generates for these kinds.
pub trait Passes<A: Agent>: Behaviour<A> {
    /// The `start` hook.
    fn start(&mut self, _baton: &mut Baton<A>) -> impl Future<Output = Outcome<()>> + Send {
        std::future::ready(Ok(()))
    }

    /// Asked before each pass, so a period may change.
    fn schedule(&self, _agent: &A) -> Schedule {
        Schedule::Continuous
    }

    /// A state's `exit` hook.
    fn exit(&mut self, _agent: &mut A, _state: usize) -> Outcome<()> {
        Ok(())
    }

    /// One `run`, or states for as long as [`may_go_on`] allows.
    fn pass(
        &mut self,
        baton: &mut Baton<A>,
        status: &Status,
    ) -> impl Future<Output = Outcome<ControlFlow<Self::Output>>> + Send;
}

/// Runs the behaviour to its end, and its `stop` hook however that comes.
///
/// # Errors
/// If a hook or a pass fails.
pub async fn run_passes<A: Agent, B: Passes<A>>(
    behaviour: B,
    status: Arc<Status>,
) -> Outcome<B::Output> {
    let mut baton = Baton::<A>::acquire().await;
    let mut guard = crate::sync::OnDrop(Some(behaviour), |behaviour: &mut Option<B>| {
        let Some(mut behaviour) = behaviour.take() else { return };
        let status = status.clone();
        defer::clean_up(move |agent| wind_up(&mut behaviour, agent, &status));
    });
    let outcome = match &mut guard.0 {
        Some(behaviour) => repeat(behaviour, &mut baton, &status).await,
        None => unreachable!("it was put there just now"),
    };
    let stopped = guard.0.take().map_or(Ok(()), |mut it| wind_up(&mut it, baton.state(), &status));
    defer::after_cleanup(outcome, stopped)
}

fn wind_up<A: Agent, B: Passes<A>>(
    behaviour: &mut B,
    agent: &mut A,
    status: &Status,
) -> Outcome<()> {
    let left = leave_state(behaviour, agent, status);
    defer::after_cleanup(left, behaviour.stop(agent))
}

/// Between two states: false if the machine has been running long enough to give way.
#[inline]
#[must_use]
pub fn may_go_on() -> bool {
    turn::with(turn::burn_fuel)
}

/// Runs the `exit` hook of the state that the machine is in, unless it has been run.
///
/// # Errors
/// If the hook fails.
#[inline]
pub fn leave_state<A: Agent, B: Passes<A>>(
    behaviour: &mut B,
    agent: &mut A,
    status: &Status,
) -> Outcome<()> {
    status.leave().map_or(Ok(()), |state| behaviour.exit(agent, state))
}

async fn repeat<A: Agent, B: Passes<A>>(
    behaviour: &mut B,
    baton: &mut Baton<A>,
    status: &Status,
) -> Outcome<B::Output> {
    behaviour.start(baton).await?;
    let mut last_tick = None;
    loop {
        let agent = baton.state();
        let due = match behaviour.schedule(agent) {
            Schedule::Continuous | Schedule::Every(Duration::ZERO) => None,
            Schedule::After(delay) => Some(agent.now().saturating_add(delay)),
            Schedule::Every(period) => {
                let due = last_tick.map(|last| next_tick(last, period, agent.now()));
                last_tick = due.or_else(|| Some(agent.now()));
                due
            }
        };
        if let Some(due) = due {
            agent.sleep_until(due).__away(baton).await;
        }
        if let ControlFlow::Break(output) = behaviour.pass(baton, status).await? {
            return Ok(output);
        }
        leave_state(behaviour, baton.state(), status)?;
        baton::breathe(baton, B::OUTLINE.name).await;
    }
}

/// The first point of the grid after `last` that has not passed. Ticks that were missed are skipped.
fn next_tick(last: Duration, period: Duration, now: Duration) -> Duration {
    let periods = now.saturating_sub(last).as_nanos().div_ceil(period.as_nanos()).max(1);
    let ahead = u64::try_from(periods * period.as_nanos()).unwrap_or(u64::MAX);
    last.saturating_add(Duration::from_nanos(ahead))
}

//! `#[maintain]`: pursues a goal whenever its `until` does not hold.

use std::future::poll_fn;
use std::task::{Poll, ready};
use std::time::Duration;

use super::{Pursues, pursuit};
use crate::belief::watch::{self, Watch};
use crate::runtime::baton::{self, Baton};
use crate::runtime::mind::Job;
use crate::runtime::plan;
use crate::runtime::program::Program;
use crate::time::{Timer, secs};

const FIRST_BACK_OFF: Duration = secs(1);
const LONGEST_BACK_OFF: Duration = secs(60);

/// Belief changes bring a retry forward only this often in a row, or two goals whose failed plans
/// change beliefs would wake each other for ever.
const EARLY_RETRIES: u32 = 3;

/// Adopts a maintained goal for the rest of the agent's life.
pub fn maintain<A: Pursues<G, Output = ()>, G: Clone + Send + Sync + 'static>(
    agent: &mut A,
    goal: G,
    rank: u32,
) {
    agent.mind_mut().push(Job::Launch(Box::pin(keep::<A, G>(goal, rank))));
}

async fn keep<A: Pursues<G, Output = ()>, G: Clone + Send + Sync + 'static>(goal: G, rank: u32) {
    let (mut back_off, mut early) = (FIRST_BACK_OFF, 0);
    loop {
        let lapsed = |agent: &A| agent.reached(&goal).is_none().then_some(());
        let lapsed = watch::wait(Baton::<A>::acquire().await.state(), lapsed);
        lapsed.await;
        let outcome = if A::PREEMPTIVE {
            let mut baton = Baton::<A>::acquire().await;
            let control = baton.state().mind_mut().more().goals.add::<A, G>(goal.clone(), true);
            let contest = pursuit::contend(baton.state(), rank, goal.clone(), None, control);
            drop(baton);
            contest.await
        } else {
            pursuit::run::<A, G>(goal.clone(), None, None).await
        };
        let restored = baton::visit(|agent: &mut A| agent.reached(&goal)).flatten().is_some();
        plan::report_if_failed(outcome);
        if restored {
            (back_off, early) = (FIRST_BACK_OFF, 0);
        } else if pause::<A>(back_off, early < EARLY_RETRIES).await {
            early += 1;
        } else {
            (back_off, early) = (LONGEST_BACK_OFF.min(back_off * 2), 0);
        }
    }
}

/// Waits for `limit`, or if `eager` for any belief to change, and says whether one did.
async fn pause<A: Program>(limit: Duration, eager: bool) -> bool {
    let mut watch = Watch::default();
    let mut timer = None;
    poll_fn(|cx| {
        if watch.has_fired() {
            return Poll::Ready(true);
        }
        ready!(baton::poll_visit(cx, |agent: &mut A| {
            if eager {
                watch.any_belief(agent, cx.waker());
            }
            timer
                .get_or_insert_with(|| Timer::after(agent.mind().world().clone(), limit))
                .poll(cx)
                .map(|()| false)
        }))
    })
    .await
}

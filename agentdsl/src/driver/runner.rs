//! One Tokio task for each worker, which runs many agents.
//!
//! A runner runs the agents that it wakes, so a message costs no trip through Tokio's scheduler.
//! Only when several are ready do the others wait where an idle runner can steal them.

use std::cell::Cell;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use super::pool::{LAST_GLANCE, Pool};
use crate::runtime::running::Task;
use crate::runtime::world::World;
use crate::runtime::{flood, turn};
use crate::sync::OnDrop;

/// How long a runner keeps its worker from Tokio's timers, I/O and other tasks.
const SLICE: Duration = Duration::from_micros(100);

/// Roughly how often a runner looks at the clock and at the shared queue.
const GLANCE: Duration = Duration::from_micros(20);

/// The most steps between two glances, which bounds the harm when cheap work turns heavy.
const LONGEST_STRIDE: u32 = 256;

pub(super) struct Runner {
    pool: Arc<Pool>,
    world: Arc<World>,
    number: usize,
    ready: VecDeque<Task>,
    /// Its lane was not empty when it last looked.
    lane_in_use: bool,
    /// How many steps fit between two glances, going by the last ones.
    stride: u32,
    arrivals_first: bool,
}

impl Runner {
    pub(super) fn new(pool: Arc<Pool>, world: Arc<World>, number: usize) -> Self {
        Self {
            pool,
            world,
            number,
            ready: VecDeque::new(),
            lane_in_use: false,
            stride: 1,
            arrivals_first: false,
        }
    }

    pub(super) async fn run(mut self) {
        while poll_fn(|cx| self.poll_slice(cx)).await {
            tokio::task::yield_now().await;
        }
    }

    /// Runs agents until the slice is over, which gives true, or there are none.
    fn poll_slice(&mut self, cx: &Context<'_>) -> Poll<bool> {
        let Self { pool, world, number, ready, lane_in_use, stride, arrivals_first } = self;
        let lane_in_use = Cell::from_mut(lane_in_use);
        let _outer = OnDrop(LAST_GLANCE.get(), |outer: &mut _| LAST_GLANCE.set(*outer));
        let next = |arrivals_first: &mut bool| {
            if *arrivals_first {
                let arrival = pool.next_arrival();
                *arrivals_first = arrival.is_some();
                if *arrivals_first {
                    return arrival;
                }
            }
            if pool.parallel && (lane_in_use.get() || turn::ready(|ready| ready.len()) > 1) {
                let (next, more) = pool.next_in_lane(*number);
                lane_in_use.set(more);
                return next;
            }
            turn::ready(VecDeque::pop_front)
        };
        turn::drive(world, ready, || {
            let began = Instant::now();
            let mut glanced = began;
            LAST_GLANCE.set(Some((Arc::as_ptr(pool).addr(), began)));
            pool.free_the_yielded(*number);
            loop {
                let is_busy = lane_in_use.get() || turn::ready(|ready| !ready.is_empty());
                // Agents that were woken from outside, or by a timer, have every other stride.
                *arrivals_first = !*arrivals_first && is_busy && pool.has_queued.load(Relaxed);
                let mut steps = 0;
                while steps < *stride {
                    // Each has a whole stride, since a batch of mail that is cut stays cut.
                    let mut budget = *stride;
                    match next(arrivals_first).map(|task| task.run(&mut budget)) {
                        Some(Some(unfinished)) => turn::ready(|ready| ready.push_back(unfinished)),
                        Some(None) => {}
                        None if ready!(pool.poll_work(*number, cx)) => {}
                        None => return Poll::Ready(false),
                    }
                    steps += *stride - budget;
                    if flood::is_pending() {
                        let mut last = None;
                        flood::relieve(|| {
                            last.replace(Instant::now()).is_none_or(|it| it.elapsed() < SLICE / 2)
                        });
                        break;
                    }
                }
                let now = Instant::now();
                let quick = now - std::mem::replace(&mut glanced, now) < GLANCE;
                *stride = if quick { *stride * 2 } else { *stride / 4 }.clamp(1, LONGEST_STRIDE);
                LAST_GLANCE.set(Some((Arc::as_ptr(pool).addr(), now)));
                if now - began > SLICE {
                    pool.note_yield(*number, cx);
                    return Poll::Ready(true);
                }
            }
        })
    }
}

/// The runtime is shutting down, or the pool has closed.
impl Drop for Runner {
    fn drop(&mut self) {
        self.ready.drain(..).for_each(|task| drop(task.shelve()));
        self.pool.close(&self.world);
    }
}

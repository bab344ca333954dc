//! Agents on Tokio.

use std::sync::Arc;

use super::pool::Pool;
use crate::runtime::world::World;
use crate::show::opaque_debug;
use crate::sync::lock;
use crate::{Config, Report};

/// Runs agents on every worker of a Tokio runtime, in real time.
///
/// Clones share the same agents. Like spawned tasks, the agents run on after the last clone is
/// dropped, until they stop or the runtime does; only [`shutdown`](System::shutdown) runs their
/// `stop` plans.
#[derive(Clone)]
pub struct System(Arc<Owner>);

struct Owner {
    world: Arc<World>,
    pool: Arc<Pool>,
}

impl System {
    /// A system on the current Tokio runtime.
    ///
    /// # Panics
    /// Outside a Tokio runtime, or in one whose timers are not enabled.
    #[must_use]
    #[allow(clippy::new_without_default, reason = "it needs a runtime, and starts tasks on it")]
    pub fn new() -> Self {
        Self::with_config(Config::default())
    }

    /// Like [`new`](System::new), with other limits.
    ///
    /// # Panics
    /// Likewise.
    #[must_use]
    pub fn with_config(config: Config) -> Self {
        let (pool, world) = Pool::start(config);
        Self(Arc::new(Owner { world, pool }))
    }

    pub(crate) fn world(&self) -> &Arc<World> {
        &self.0.world
    }

    super::population!();

    /// Has `handler` called with each [`Report`], in place of logging it.
    ///
    /// By default a report is a `tracing` error, or a line on standard error if nothing listens.
    pub fn on_report(&self, handler: impl Fn(Report) + Send + Sync + 'static) {
        *lock(&self.0.pool.on_report) = Some(Arc::new(handler));
    }

    /// Waits until no agent is left.
    pub async fn ended(&self) {
        self.world().emptied().await;
    }

    /// Stops every agent, and waits until they have ended.
    ///
    /// Each handles the mail that it has, cancels its intentions and runs its `stop` plan. All
    /// mailboxes stay open until the last `stop` plan has ended, so those plans can send and ask.
    pub async fn shutdown(&self) {
        self.world().shut_down();
        self.ended().await;
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        let (world, pool) = (self.world.clone(), self.pool.clone());
        self.pool.runtime.spawn(async move {
            world.emptied().await;
            pool.close(&world);
        });
    }
}

opaque_debug!(System);

//! The two ways to run agents. Each supplies only threads and a clock.

#[cfg(feature = "inspector")]
pub(crate) mod onlookers;
pub(crate) mod peek;
#[cfg(feature = "tokio")]
mod pool;
#[cfg(feature = "tokio")]
mod runner;
pub(crate) mod search;
mod shuffle;
pub(crate) mod sim;
mod stage;
#[cfg(feature = "tokio")]
pub(crate) mod system;

use crate::Report;

/// Makes a report visible: through `tracing` if anything listens, and otherwise on standard error.
fn log(report: &Report) {
    if tracing::enabled!(target: "agentdsl", tracing::Level::ERROR) {
        tracing::error!(target: "agentdsl", agent = %report.agent, "{}", report.failure);
    } else {
        eprintln!("agentdsl: {report}");
    }
}

/// The ways to add and find agents, which both drivers have.
macro_rules! population {
    () => {
        /// Starts an agent, whose `start` plan has reached its first wait when this returns.
        ///
        /// # Errors
        /// If the name is taken, a shutdown has begun, or the agent panics as it starts.
        pub fn spawn<S: crate::Spawnable>(
            &self,
            name: impl Into<String>,
            agent: S,
        ) -> Result<crate::Addr<S::Agent>, crate::SpawnError> {
            self.world().spawn(Some(name.into()), agent)
        }

        /// Like [`spawn`](Self::spawn), for an agent that needs no name.
        ///
        /// # Errors
        /// If a shutdown has begun, or the agent panics as it starts.
        pub fn spawn_unnamed<S: crate::Spawnable>(
            &self,
            agent: S,
        ) -> Result<crate::Addr<S::Agent>, crate::SpawnError> {
            self.world().spawn(None, agent)
        }

        /// An address to spawn an agent into later, or to use as a mock.
        ///
        /// # Errors
        /// If the name is taken, or a shutdown has begun.
        pub fn reserve<A: crate::Agent>(
            &self,
            name: impl Into<String>,
        ) -> Result<crate::Reserved<A>, crate::SpawnError> {
            self.world().reserve(name.into())
        }

        /// The agent with this name.
        #[must_use]
        pub fn lookup(&self, name: &str) -> Option<crate::Peer> {
            self.world().lookup(name)
        }

        /// Everyone who offers the service, in the order in which they were spawned.
        #[must_use]
        pub fn providers(&self, service: &str) -> Vec<crate::Peer> {
            self.world().directory.providers(service)
        }

        /// Has `listener` called with each [`Event`](crate::trace::Event), until the result is
        /// dropped. It runs in the agent's own turn, so it should be quick, and leave agents alone.
        pub fn listen(
            &self,
            listener: impl Fn(&crate::trace::Event) + Send + Sync + 'static,
        ) -> crate::trace::Listening {
            self.world().listen(std::sync::Arc::new(listener))
        }

        /// How many agents have been spawned and have not ended.
        #[must_use]
        pub fn population(&self) -> usize {
            self.world().living()
        }

        /// The time since this was created, as its agents see it.
        #[must_use]
        pub fn now(&self) -> std::time::Duration {
            self.world().driver.now()
        }
    };
}
use population;

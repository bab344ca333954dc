//! What the workloads need of a library, and one file that provides it for each.
//!
//! Every mailbox is unbounded, which is each library's fastest kind. The peers ignore errors from
//! sending, since a lost message fails the workload's check anyway.

mod actix;
mod kameo;
mod ours;
mod ractor;
mod tokio;

pub use self::actix::Actix;
pub use self::kameo::Kameo;
pub use self::ours::Ours;
pub use self::ractor::Ractor;
pub use self::tokio::Tokio;
use super::finish::Finish;
use super::parts::{Alarms, Burst, Order, Station, Tally, Token};
use super::payload::Payload;

/// Sends to an agent from outside. It only sets work going, so its indirection costs nothing.
pub type Inlet<M> = Box<dyn Fn(M)>;

pub trait Library {
    fn threads(&self) -> usize;

    /// Runs the agents, and `task` among them, until it ends.
    fn run<T: Send + 'static>(&mut self, task: impl Future<Output = T> + Send + 'static) -> T;

    /// An agent that carries out [`Order`]s.
    fn parent(&self, place: Place, finish: Finish) -> Inlet<Order>;

    /// An agent that sets timers, and adds each to its tally when it fires.
    fn sleeper(&self, place: Place, tally: Tally) -> Inlet<Alarms>;
}

pub trait Messaging<P: Payload>: Library {
    type Server: Server<P>;

    /// An agent for each station, which passes tokens to the next.
    fn ring(&self, stations: Vec<Station>) -> Vec<Inlet<Token<P>>>;

    /// Agents that send their bursts to one more, which adds the digests to its tally.
    fn fan_in(&self, senders: u64, tally: Tally) -> Vec<Inlet<Burst>>;

    fn server(&self) -> Self::Server;

    /// An agent that asks one question at a time, and reports the sum of the answers.
    fn client(&self, server: Self::Server, finish: Finish) -> Inlet<Burst>;
}

/// The address of an agent that answers each payload with its digest.
pub trait Server<P: Payload>: Send + Sync + 'static {
    fn call(&self, payload: P) -> impl Future<Output = u64> + Send;

    fn call_all(&self, burst: Burst) -> impl Future<Output = u64> + Send {
        async move {
            let mut total = 0;
            for payload in burst.payloads() {
                total += self.call(payload).await;
            }
            total
        }
    }
}

/// Where an agent stands among its like, for a library whose user chooses each agent's thread.
#[derive(Clone, Copy)]
pub struct Place {
    number: u64,
    of: u64,
}

impl Place {
    const FIRST: Self = Self { number: 0, of: 1 };

    pub fn all(of: u64) -> impl Iterator<Item = Self> {
        (0..of).map(move |number| Self { number, of })
    }

    /// Neighbours share a thread, so that as few messages as possible cross between threads.
    fn thread(self, threads: usize) -> usize {
        (self.number * threads as u64 / self.of) as usize
    }
}

/// The address that each agent of a ring sends to.
fn successors<A: Clone>(ring: &[A]) -> impl Iterator<Item = A> {
    ring.iter().cycle().skip(1).take(ring.len()).cloned()
}

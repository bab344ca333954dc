//! The Tokio runtime that every library gets.

use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

/// Long enough for any workload, so that only a lost message reaches it.
const PATIENCE: Duration = Duration::from_secs(120);

/// One thread means Tokio's cheaper scheduler. There is no I/O driver, so nobody polls it.
pub fn with_threads(threads: usize) -> Runtime {
    let mut builder =
        if threads == 1 { Builder::new_current_thread() } else { Builder::new_multi_thread() };
    builder.worker_threads(threads).enable_time().build().expect("a Tokio runtime")
}

/// One thread with the I/O driver, for the workloads that use the network.
pub fn with_sockets() -> Runtime {
    Builder::new_current_thread().enable_all().build().expect("a Tokio runtime")
}

/// Runs `task` on the runtime's workers, since `block_on` alone would add a thread to them.
pub fn run_task<T: Send + 'static>(
    runtime: &Runtime,
    task: impl Future<Output = T> + Send + 'static,
) -> T {
    runtime.block_on(join(runtime.spawn(task)))
}

pub async fn join<T>(task: JoinHandle<T>) -> T {
    let ended = tokio::time::timeout(PATIENCE, task).await.expect("the workload should end");
    ended.expect("the workload should not panic")
}

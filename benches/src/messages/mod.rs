//! Sending, asking, spawning and timers, beside actix, ractor, kameo and bare Tokio.

pub mod finish;
pub mod libraries;
mod parts;
mod payload;
pub mod workloads;

use self::libraries::{Actix, Kameo, Messaging, Ours, Ractor, Tokio};
use self::payload::{Large, Payload};
use self::workloads::Workload;
use crate::row::{Mean, Row, Target};
use crate::size::Size;

const ON_SYSTEM: Mean = Mean { name: "messages/geometric_mean", target: 2.0 };
const ON_SIM: Mean = Mean { name: "sim/geometric_mean", target: 3.0 };

const THREADS: [usize; 2] = [1, 2];

pub fn rows(size: Size) -> Vec<Row> {
    let mut rows = Vec::new();
    for workload in Workload::CORE {
        rows.extend(on_system::<u64>(workload, size).map(|row| row.counted_in(ON_SYSTEM)));
    }
    for workload in [Workload::PingPong, Workload::FanIn, Workload::Ask] {
        rows.extend(on_system::<String>(workload, size));
        rows.extend(on_system::<Large>(workload, size));
    }
    for workload in
        [Workload::AskFromTask, Workload::Pipeline, Workload::ReplyUnderLoad, Workload::Timers]
    {
        rows.extend(on_system::<u64>(workload, size));
    }
    rows.extend(Workload::CORE.map(|workload| on_sim(workload, size).counted_in(ON_SIM)));
    rows
}

fn on_system<P: Payload>(workload: Workload, size: Size) -> [Row; 2]
where
    Ours: Messaging<P>,
{
    THREADS.map(|threads| {
        let name = format!("messages/{}{}/{threads}t", workload.name(), P::SUFFIX);
        let ours = workload.trial::<P, _>(size, move || Ours::system(threads));
        with_peers::<P>(Row::new(name, Target::LEVEL, ours), workload, size, threads)
    })
}

fn on_sim(workload: Workload, size: Size) -> Row {
    let ours = workload.trial::<u64, _>(size, Ours::sim);
    let row = Row::new(format!("sim/{}", workload.name()), Target::LEVEL, ours);
    with_peers::<u64>(row, workload, size, 1)
}

/// Where a peer's user would have a choice to make, each way is a peer of its own.
fn with_peers<P: Payload>(row: Row, workload: Workload, size: Size, threads: usize) -> Row {
    let mut row = row
        .beside("actix", workload.trial::<P, _>(size, || Actix::start(1)))
        .beside("kameo", workload.trial::<P, _>(size, move || Kameo::start(threads)))
        .beside("ractor", workload.trial::<P, _>(size, move || Ractor::start(threads)))
        .beside("tokio", workload.trial::<P, _>(size, move || Tokio::start(threads)));
    if workload.fills_mailboxes() {
        let batching = move || Tokio::start(threads).batching();
        row = row.beside("tokio (recv_many)", workload.trial::<P, _>(size, batching));
    }
    if threads > 1 && workload.is_parallel() {
        let spread = move || Actix::start(threads);
        row = row.beside("actix (spread)", workload.trial::<P, _>(size, spread));
    }
    row
}

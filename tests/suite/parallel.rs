//! `System` uses every worker. Each test would time out, and fail, if its agents ran one at a time.

use std::sync::mpsc::{Receiver, Sender, channel};

use agentdsl::prelude::*;

/// Stands in for heavy work: holds its thread until the other side has started too.
struct Meeting(Sender<()>, Receiver<()>);

impl Meeting {
    fn pair() -> [Self; 2] {
        let [(to_a, a), (to_b, b)] = [channel(), channel()];
        [Self(to_b, a), Self(to_a, b)]
    }

    fn attend(&self) -> bool {
        self.0.send(()).is_ok() && self.1.recv_timeout(secs(20)).is_ok()
    }
}

struct Delegate([Addr<Worker>; 2]);
struct Produce(Addr<Worker>);

agent! {
    struct Worker;

    on meeting: Meeting -> bool => meeting.attend(),
    on Delegate([a, b]) -> (bool, bool) => {
        let [first, second] = Meeting::pair();
        join(a.ask(first), b.ask(second)).await?
    }
    on Produce(consumer) -> bool => {
        let [own, theirs] = Meeting::pair();
        let consumed = consumer.ask(theirs);
        let mut attended = false;
        for _ in 0..4096 {
            consumer.send(())?;
            attended = own.1.recv_timeout(millis(5)).is_ok();
            if attended { break; }
        }
        own.0.send(())?;
        consumed.await? && attended
    }
    on (): () => {}
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn busy_agents_run_side_by_side() {
    let system = System::new();
    let [a, b, boss] = ["a", "b", "boss"].map(|name| system.spawn(name, Worker::new()).unwrap());
    for _ in 0..20 {
        let [first, second] = Meeting::pair();
        assert_eq!(
            join(a.ask(first), b.ask(second)).await.unwrap(),
            (true, true),
            "woken from outside"
        );
        assert_eq!(
            boss.ask(Delegate([a.clone(), b.clone()])).await.unwrap(),
            (true, true),
            "woken by an agent"
        );
        assert!(a.ask(Produce(b.clone())).await.unwrap(), "woken by a plan that is still running");
    }
    system.shutdown().await;
}

struct Ball(Addr<Spinner>);

agent! {
    struct Spinner;
    on Ball(from) => _ = from.send(Ball(self.addr())),
}

#[tokio::test]
async fn agents_that_never_rest_leave_room_for_other_tasks() {
    let system = System::new();
    let [a, b] = ["a", "b"].map(|name| system.spawn(name, Spinner::new()).unwrap());
    a.send(Ball(b)).unwrap();
    let other = tokio::spawn(async { tokio::time::sleep(millis(5)).await });
    assert!(other.await.is_ok());
    system.on_report(drop);
    system.shutdown().await;
    assert_eq!(system.population(), 0);
}

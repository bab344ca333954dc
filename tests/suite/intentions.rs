//! How plans share an agent: the baton, waits, and `#[atomic]`.

use agentdsl::prelude::*;

use crate::world::{Log, everywhere, on_both};

struct Nap(u64);
struct Count;
struct Hold;
struct Hidden;
struct Never;
struct Borrowing;
struct Patient;

macro_rules! hidden_wait {
    ($future:expr) => {
        $future.await
    };
}

agent! {
    struct Host { log: Log, count: u32 = 0 }

    belief level(u32);
    belief open;
    goal inner;
    goal opened;

    on Nap(seconds) -> Duration => {
        self.log.say("asleep");
        self.sleep(secs(seconds)).await;
        self.log.say(format!("awake after {} counts", self.count));
        self.now()
    }
    on Count -> u32 => { self.count += 1; self.count }

    #[atomic]
    on Hold => {
        self.log.say("held");
        !!inner;
        !inner;
        self.sleep(secs(1)).await;
        self.log.say(format!("released after {} counts", self.count));
    }
    +!inner => { self.sleep(secs(1)).await; self.log.say("inner"); }

    on Borrowing -> u32 => #[atomic] {
        let pause = self.sleep(secs(1));
        let count = &mut self.count;
        pause.await;
        *count += 10;
        *count
    },

    on Hidden => { self.sleep(secs(1)).await; hidden_wait!(self.sleep(secs(1))); }
    #[atomic]
    on Never => !opened,
    +!opened => wait!(open).await,

    on Patient -> Option<u32> => wait!(n if level(n), n > 2).within(secs(60)).await.ok(),
    on n: u32 => { +level(n); }
}

#[test]
fn an_agent_answers_mail_while_a_plan_sleeps() {
    on_both(|world| {
        let log = Log::default();
        let host = world.spawn("host", Host::new(log.clone()));
        let nap = host.ask(Nap(5));
        assert_eq!(world.wait(host.ask(Count)).unwrap(), 1);
        assert_eq!(world.wait(host.ask(Count)).unwrap(), 2);
        assert_eq!(world.wait(nap).unwrap(), secs(5));
        assert_eq!(log.take(), "asleep, awake after 2 counts");
    });
}

#[test]
fn an_atomic_plan_keeps_mail_and_other_intentions_waiting() {
    on_both(|world| {
        let log = Log::default();
        let host = world.spawn("host", Host::new(log.clone()));
        host.send(Nap(1)).unwrap();
        host.send(Hold).unwrap();
        let count = host.ask(Count);
        world.pass(secs(10));
        assert_eq!(world.wait(count).unwrap(), 1);
        assert_eq!(
            log.take(),
            "asleep, held, inner, released after 0 counts, awake after 1 counts, inner"
        );
    });
}

#[test]
fn an_atomic_block_may_borrow_the_agent_across_a_wait() {
    on_both(|world| {
        let host = world.spawn("host", Host::new(Log::default()));
        let (first, second) = (host.ask(Borrowing), host.ask(Count));
        assert_eq!(world.wait(join(first, second)).unwrap(), (10, 11));
    });
}

#[test]
fn a_wait_that_could_never_end_is_a_failure() {
    on_both(|world| {
        let host = world.spawn("host", Host::new(Log::default()));
        let hidden = world.wait(host.ask(Hidden)).unwrap_err();
        assert_eq!(hidden.kind(), FailureKind::Stuck);
        assert!(hidden.to_string().contains("must hide an `.await`"), "{hidden}");

        host.send(Never).unwrap();
        assert_eq!(world.wait(host.ask(Count)).unwrap(), 1);
        let never = world.reported();
        assert_eq!((never.kind(), never.location().unwrap().file()), (FailureKind::Stuck, file!()));
    });
}

#[test]
fn a_wait_ends_when_its_query_holds_or_its_time_is_up() {
    on_both(|world| {
        let host = world.spawn("host", Host::new(Log::default()));
        assert_eq!(world.wait(host.ask(Patient)).unwrap(), None);
        let waiting = host.ask(Patient);
        [1, 5, 7].into_iter().for_each(|level: u32| host.send(level).unwrap());
        assert_eq!(world.wait(waiting).unwrap(), Some(5));
        assert_eq!(world.wait(host.ask(Patient)).unwrap(), Some(5));
    });
}

struct Go;

agent! {
    struct Orderly { log: Log }

    belief first;
    belief second;
    goal aside(n: u32);

    start => {
        self.log.say("started");
        self.sleep(secs(1000)).await;
    }
    on Go => { +first; !!aside(1); +second; self.log.say("plan ends"); }
    on Count => self.log.say("message"),
    +first => { !!aside(2); self.log.say("first"); }
    +second => self.log.say("second"),
    +!aside(n) => self.log.say(format!("aside {n}")),
}

#[test]
fn events_start_intentions_in_the_order_raised() {
    everywhere(|world| {
        let log = Log::default();
        let orderly = world.spawn("orderly", Orderly::new(log.clone()));
        assert_eq!(log.take(), "started");
        orderly.send(Go).unwrap();
        world.wait(orderly.ask(Count)).unwrap();
        assert_eq!(log.take(), "plan ends, first, aside 1, second, aside 2, message");
    });
}

agent! {
    struct Restless { turns: u64 = 0 }

    belief ping;
    goal respawn;
    goal serve;
    goal reply;

    start => { !!respawn; !!serve; !!reply; loop { async {}.await; self.turns += 1; } }
    +!respawn => { !!respawn; }
    +!serve => { +ping; wait!(not ping).await; !serve; }
    +!reply => { wait!(ping).await; -ping; !reply; }
    on Count -> u64 => self.turns,
}

#[test]
fn loops_that_never_really_wait_give_way_to_mail() {
    everywhere(|world| {
        let restless = world.spawn("restless", Restless::new());
        let first = world.wait(restless.ask(Count)).unwrap();
        while world.wait(restless.ask(Count)).unwrap() == first {}
        world.shut_down();
        assert_eq!(world.population(), 0);
    });
}

agent! {
    struct Worker;
    on n: u64 -> u64 => self.blocking(move || 100 / n).await?,
}

#[test]
fn blocking_work_gives_its_result_or_its_panic() {
    everywhere(|world| {
        let worker = world.spawn("worker", Worker::new());
        assert_eq!(world.wait(worker.ask(5)).unwrap(), 20);
        assert_eq!(world.wait(worker.ask(0)).unwrap_err().kind(), FailureKind::Panicked);
        assert_eq!(world.wait(worker.ask(4)).unwrap(), 25);
    });
}

//! Goals: conditions, options, control from other intentions, and recursion.

use agentdsl::prelude::*;
use agentdsl::{GoalStatus, SimError};

use crate::world::{Log, everywhere, on_both};

struct Do(fn(&mut Mover));

agent! {
    struct Mover { log: Log }

    belief at: u32 = 0;
    belief blocked;

    pub goal go(to: u32) requires not blocked ensures at(to);
    pub goal drift(to: u32) until at(to);
    #[exclusive] pub goal queue(n: u32);
    #[backtrack] pub goal pick(good: u32) -> u32;
    pub goal outer -> u32;
    goal job(n: u32) -> u32;

    +!go(9) => {}
    +!go(8) => !go(1),
    +!go(to) => { +at(to); }
    -!go(9) => self.log.say("recovering"),

    +!drift(0..5) => { defer { self.log.say("cut short"); } self.sleep(hours(1)).await; self.log.say("late"); }
    +!drift(_) => self.log.say("body ended"),

    +!queue(n) => {
        self.log.say(format!("in {n}"));
        if n == 1 { !queue(10); }
        self.sleep(secs(1)).await;
        self.log.say(format!("out {n}"));
    }

    +!pick(good) => { self.log.say(1); if good != 1 { fail!("not one") } 1 }
    +!pick(_) if blocked => 2,
    +!pick(good) => { self.log.say(3); if good != 3 { fail!("not three") } 3 }

    +!outer => { defer { self.log.say("outer defer"); } let n = !job(1); n + 100 }
    -!outer => { self.log.say("outer handler"); 0 }
    +!job(n) => {
        defer { self.log.say("first defer"); }
        defer { self.log.say("second defer"); }
        self.sleep(secs(10)).await;
        self.log.say(format!("done at {:?}", self.now()));
        n
    }
    -!job(_) as failure => { self.log.say(failure.cause()); 7 }

    on Do(change) => change(self),
}

use mover::goal::{Drift, Go, Job, Outer, Pick, Queue};

fn with_mover(test: impl Fn(&mut crate::world::World, &Addr<Mover>, &Log)) {
    on_both(|world| {
        let log = Log::default();
        let mover = world.spawn("mover", Mover::new(log.clone()));
        test(world, &mover, &log);
    });
}

#[test]
fn requires_is_checked_first_and_ensures_last() {
    with_mover(|world, mover, log| {
        world.wait(mover.achieve(Go { to: 3 })).unwrap();
        assert_eq!(
            world.wait(mover.achieve(Go { to: 9 })).unwrap_err().kind(),
            FailureKind::Ensures
        );
        assert_eq!(log.take(), "recovering");
        // A tail call for somewhere else does not excuse the goal that was asked for.
        assert_eq!(
            world.wait(mover.achieve(Go { to: 8 })).unwrap_err().kind(),
            FailureKind::Ensures
        );
        mover.send(Do(Mover::believe_blocked)).unwrap();
        assert_eq!(
            world.wait(mover.achieve(Go { to: 1 })).unwrap_err().kind(),
            FailureKind::Requires
        );
    });
}

#[test]
fn until_ends_a_goal_as_soon_as_it_holds() {
    with_mover(|world, mover, log| {
        world.wait(mover.achieve(Drift { to: 0 })).unwrap();
        assert_eq!(log.take(), "");

        let (early, late) = (mover.achieve(Drift { to: 1 }), mover.achieve(Drift { to: 6 }));
        mover.send(Do(|mover| mover.believe_at(1))).unwrap();
        world.wait(early).unwrap();
        world.pass(hours(2));
        assert_eq!((log.take(), late.is_finished()), ("body ended, cut short".into(), false));
        mover.send(Do(|mover| mover.believe_at(6))).unwrap();
        world.wait(late).unwrap();
    });
}

#[test]
fn an_exclusive_goal_makes_other_intentions_queue() {
    with_mover(|world, mover, log| {
        let handles = [1, 2, 3, 4].map(|n| mover.achieve(Queue { n }));
        mover
            .send(Do(|mover| {
                mover.log.say(format!("{:?}", mover.goals::<Queue>().collect::<Vec<_>>()))
            }))
            .unwrap();
        world.pass(millis(1));
        assert_eq!(
            log.take(),
            "in 1, in 10, [queue(1) (Running), queue(10) (Running), queue(2) (Queued), queue(3) (Queued), queue(4) (Queued)]"
        );
        handles[2].cancel();
        world.pass(secs(9));
        assert_eq!(log.take(), "out 10, out 1, in 2, out 2, in 4, out 4");
    });
}

#[test]
fn backtracking_tries_the_next_applicable_plan() {
    with_mover(|world, mover, log| {
        assert_eq!(world.wait(mover.achieve(Pick { good: 3 })).unwrap(), 3);
        let failure = world.wait(mover.achieve(Pick { good: 0 })).unwrap_err();
        assert_eq!((failure.cause().to_string(), failure.stack().len()), ("not three".into(), 1));
        assert_eq!(log.take(), "1, 3, 1, 3");
    });
}

fn steered(steer: fn(&mut Mover), result: Result<u32, FailureKind>, said: &str) {
    with_mover(|world, mover, log| {
        let outer = mover.achieve(Outer);
        mover.send(Do(steer)).unwrap();
        assert_eq!(world.wait(outer).map_err(|failure| failure.kind()), result);
        assert_eq!(log.take(), said);
    });
}

#[test]
fn cancelling_runs_defers_innermost_first_and_skips_failure_plans() {
    steered(
        |mover| mover.cancel::<Job>(),
        Err(FailureKind::Cancelled),
        "second defer, first defer, outer defer",
    );
}

#[test]
fn another_intention_can_succeed_or_fail_a_goal() {
    steered(
        |mover| mover.goals::<Job>().for_each(|job| job.succeed(job.n + 1)),
        Ok(102),
        "second defer, first defer, outer defer",
    );
    steered(
        |mover| mover.goals::<Job>().for_each(|job| job.fail("told to")),
        Ok(107),
        "second defer, first defer, told to, outer defer",
    );
}

#[test]
fn a_suspended_goal_holds_its_wake_up_until_it_is_resumed() {
    with_mover(|world, mover, log| {
        let outer = mover.achieve(Outer);
        mover.send(Do(|mover| mover.goals::<Job>().for_each(|job| job.suspend()))).unwrap();
        world.pass(secs(50));
        let resume = |mover: &mut Mover| {
            mover
                .goals::<Job>()
                .filter(|job| job.status() == GoalStatus::Suspended)
                .for_each(|job| job.resume())
        };
        mover.send(Do(resume)).unwrap();
        assert_eq!(world.wait(outer).unwrap(), 101);
        assert_eq!(log.take(), "done at 50s, second defer, first defer, outer defer");
    });
}

#[test]
fn giving_up_a_wait_on_a_handle_cancels_the_goal() {
    with_mover(|world, mover, log| {
        assert!(world.wait(mover.achieve(Outer).within(secs(1))).is_err());
        world.pass(secs(60));
        assert_eq!(log.take(), "second defer, first defer, outer defer");
    });
}

agent! {
    struct Forker { log: Log }

    pub goal both(fails: bool) -> u64;
    pub goal first(fails: bool) -> u64;
    pub goal inline -> u64;
    goal branch(seconds: u64, fails: bool) -> u64;
    goal locked -> u64;

    +!both(fails) => { let (a, b) = join(!!branch(20, false), !!branch(10, fails)).await?; a + b }
    +!first(fails) => race(!!branch(20, false), !!branch(10, fails)).await?,
    +!inline => { let (a, b) = join(self.achieve_branch(1, false), self.achieve_locked()).await?; a + b }
    +!branch(seconds, fails) => {
        defer { self.log.say(format!("{seconds} ends at {}", self.now().as_secs())); }
        self.sleep(secs(seconds)).await;
        if fails { fail!() }
        seconds
    }
    #[atomic]
    +!locked => !branch(5, false),
}

#[test]
fn goals_join_and_race() {
    use forker::goal::{Both, First, Inline};
    let check = |start: fn(&Addr<Forker>) -> Handle<u64>, result: Option<u64>, said: &str| {
        on_both(|world| {
            let log = Log::default();
            let forker = world.spawn("forker", Forker::new(log.clone()));
            assert_eq!(world.wait(start(&forker)).ok(), result);
            world.pass(secs(60));
            assert_eq!(log.take(), said);
        });
    };
    check(|it| it.achieve(Both { fails: false }), Some(30), "10 ends at 10, 20 ends at 20");
    check(|it| it.achieve(Both { fails: true }), None, "10 ends at 10, 20 ends at 10");
    check(|it| it.achieve(First { fails: false }), Some(10), "10 ends at 10, 20 ends at 10");
    check(|it| it.achieve(First { fails: true }), Some(20), "10 ends at 10, 20 ends at 20");
    check(|it| it.achieve(Inline), Some(6), "5 ends at 5, 1 ends at 5");
}

agent! {
    struct Keeper { log: Log }

    belief charge: u32 = 50;
    belief socket;
    #[maintain] goal refill until charge(c), c >= 20;

    +!refill if socket => { self.log.say(format!("refill at {}", self.now().as_secs())); +charge(100); }
    on charge: u32 => { +charge(charge); }
    on _: () => { +socket; }
}

#[test]
fn a_maintained_goal_is_retried_after_a_back_off_or_a_change() {
    on_both(|world| {
        let log = Log::default();
        let keeper = world.spawn("keeper", Keeper::new(log.clone()));
        keeper.send(5).unwrap();
        world.pass(secs(10));
        assert_eq!(
            world.reports().iter().map(|report| report.time.as_secs()).collect::<Vec<_>>(),
            [0, 1, 3, 7]
        );
        keeper.send(()).unwrap();
        world.pass(secs(10));
        keeper.send(6).unwrap();
        world.pass(secs(10));
        assert_eq!(log.take(), "refill at 10, refill at 20");
    });
}

struct Progress;

agent! {
    struct Counter { turns: u64 = 0 }

    pub goal count(left: u64, sum: u64) -> u64;
    pub goal fib(n: u64) -> u64;
    pub goal dive(levels: u32) -> u32;
    pub goal sink(levels: u32) -> u32;
    pub goal spin;

    +!count(0, sum) => sum,
    +!count(left, sum) => { self.turns += 1; !count(left - 1, sum + left) }
    +!fib(n @ 0..2) => n,
    +!fib(n) => { let a = !fib(n - 1); let b = !fib(n - 2); a + b }
    +!dive(0) => 0,
    +!dive(levels) => { let below = !dive(levels - 1); below + 1 }
    +!sink(0) => { self.sleep(millis(1)).await; 0 }
    +!sink(levels) => { let below = !sink(levels - 1); below + 1 }
    +!spin => if self.turns == 0 { self.turns = 1; !spin; } else { self.turns = 0; !spin; },
    on Progress -> u64 => self.turns,
}

#[test]
fn a_tail_call_is_a_loop_that_gives_way_to_mail() {
    everywhere(|world| {
        let counter = world.spawn("counter", Counter::new());
        let sum = counter.achieve(counter::goal::Count { left: 200_000, sum: 0 });
        assert!(world.wait(counter.ask(Progress)).unwrap() < 200_000 || sum.is_finished());
        assert_eq!(world.wait(sum).unwrap(), 20_000_100_000);
        assert_eq!(world.wait(counter.achieve(counter::goal::Fib { n: 20 })).unwrap(), 6765);
    });
}

#[test]
fn unbounded_recursion_is_a_failure_with_the_goal_stack() {
    use counter::goal::{Dive, Sink};
    everywhere(|world| {
        let counter = world.spawn("counter", Counter::new());
        assert_eq!(
            world
                .wait(join(
                    counter.achieve(Dive { levels: 250 }),
                    counter.achieve(Sink { levels: 250 })
                ))
                .unwrap(),
            (250, 250)
        );
        for (endless, goal) in [
            (counter.achieve(Dive { levels: u32::MAX }), "dive"),
            (counter.achieve(Sink { levels: u32::MAX }), "sink"),
        ] {
            let failure = world.wait(endless).unwrap_err();
            assert_eq!(failure.kind(), FailureKind::TooDeep);
            assert!(
                failure.stack().len() > 250
                    && failure.stack().iter().all(|frame| frame.goal == goal)
            );
            assert!(failure.to_string().ends_with(&format!("({} times)", failure.stack().len())));
        }
    });
}

#[test]
fn in_a_sim_a_loop_that_never_lets_time_pass_is_named() {
    let mut sim = Sim::new(0);
    sim.set_step_limit(100_000);
    sim.spawn("counter", Counter::new()).unwrap().achieve(counter::goal::Spin);
    let error = sim.run_for(secs(1)).unwrap_err();
    assert!(
        matches!(&error, SimError::Endless { agent, goals, .. } if agent.name() == "counter" && goals == &["spin"]),
        "{error}"
    );
}

//! What a SPADE user expects of behaviours, and what happens here alike or instead.
//! State machines are in `fsm`.

mod messages;

use agentdsl::prelude::*;

use crate::behaviours::stage::{Host, Knock, on_stage};
use crate::world::Log;

behaviour! {
    oneshot Hooks -> u32 for Host { fails_in: &'static str }
    start => self.visit(agent, "start")?,
    run => { self.visit(agent, "run")?; 7 }
    stop => self.visit(agent, "stop")?,

    fn visit(&self, agent: &Host, hook: &str) -> Result<(), String> {
        agent.say(hook);
        if hook == self.fails_in { Err(format!("{hook} broke")) } else { Ok(()) }
    }
}

behaviour! {
    periodic(self.period) Ticker for Host { period: Duration, lengths: Vec<u64> }
    run => {
        if self.lengths.is_empty() { finish!() }
        agent.say("tick");
        let length = self.lengths.remove(0);
        agent.sleep(secs(length)).await;
    }
    stop => agent.say("stop"),
}

behaviour! {
    after(self.time.saturating_sub(agent.now())) At for Host { time: Duration }
    run => agent.say("run"),
    stop => agent.say("stop"),
}

behaviour! {
    cyclic Listener for Host;
    receives knock: Knock;
    run => { let Knock(times) = self.recv().await; agent.say(times); }
    stop => agent.say("stop"),
}

#[test]
fn a_oneshot_starts_runs_once_stops_and_leaves_the_list() {
    on_stage(|stage| {
        let once = stage.add(Hooks::new("none"));
        assert_eq!(stage.after(60), "start@0, run@0, stop@0");
        assert!(stage.running().is_empty());
        assert_eq!(stage.join(once), Ok(7));
    });
}

agent! {
    struct Early { log: Log }
    start => { self.add_behaviour(Greet::new()); self.log.say("set up"); }
}

behaviour! { oneshot Greet for Early; run => agent.log.say("hello"), }

#[test]
fn a_behaviour_added_during_set_up_starts_after_it() {
    on_stage(|stage| {
        stage.world.spawn("early", Early::new(stage.log.clone()));
        assert_eq!(stage.after(0), "set up, hello");
    });
}

#[test]
fn a_cyclic_behaviour_runs_again_with_no_pause_between_one_start_and_one_stop() {
    behaviour! {
        cyclic Thrice for Host { passes: u32 = 0 }
        start => agent.say("start"),
        run => { self.passes += 1; agent.say(self.passes); if self.passes == 3 { finish!() } }
        stop => agent.say("stop"),
    }
    on_stage(|stage| {
        stage.add(Thrice::new());
        assert_eq!(stage.after(0), "start@0, 1@0, 2@0, 3@0, stop@0");
    });
}

#[test]
fn a_periodic_behaviour_neither_drifts_nor_overlaps_and_skips_missed_ticks() {
    for (lengths, ticks) in [
        ([1, 1, 1, 1], "tick@0, tick@2, tick@4, tick@6, stop@8"),
        ([0, 5, 0, 0], "tick@0, tick@2, tick@8, tick@10, stop@12"),
        ([2, 4, 2, 0], "tick@0, tick@2, tick@6, tick@8, stop@10"),
    ] {
        on_stage(|stage| {
            stage.add(Ticker::new(secs(2), lengths.into()));
            assert_eq!(stage.after(60), ticks);
        });
    }
}

#[test]
fn the_grid_begins_when_start_ends_and_not_at_construction() {
    behaviour! {
        periodic(secs(4)) Late for Host { start_at: Duration }
        start => agent.sleep_until(self.start_at).await,
        run => agent.say("tick"),
    }
    for (start_at, ticks) in [(0, "tick@3, tick@7, tick@11"), (5, "tick@5, tick@9, tick@13")] {
        on_stage(|stage| {
            let late = Late::new(secs(start_at));
            stage.pass(3);
            stage.add(late);
            assert_eq!(stage.after(11), ticks);
        });
    }
}

/// A negative period cannot be written, since a `Duration` has no sign.
#[test]
fn a_period_of_zero_is_cyclic() {
    on_stage(|stage| {
        stage.add(Ticker::new(Duration::ZERO, vec![0, 3, 1]));
        assert_eq!(stage.after(60), "tick@0, tick@0, tick@3, stop@4");
    });
}

#[test]
fn a_new_period_counts_from_the_next_tick_that_is_computed() {
    behaviour! {
        periodic(secs(agent.level.into())) Adjustable for Host;
        run => agent.say("tick"),
    }
    on_stage(|stage| {
        stage.with(|host| host.level = 4);
        stage.add(Adjustable::new());
        stage.pass(1);
        stage.with(|host| host.level = 1);
        assert_eq!(stage.after(5), "tick@0, tick@4, tick@5, tick@6");
    });
}

#[test]
fn a_timeout_behaviour_runs_once_on_the_agents_clock_or_at_once_if_that_is_late() {
    on_stage(|stage| {
        stage.pass(2);
        stage.add(At::new(secs(5)));
        assert_eq!(stage.after(8), "run@5, stop@5");
        stage.add(At::new(secs(5)));
        assert_eq!(stage.after(60), "run@10, stop@10");
    });
}

#[test]
fn cancelling_interrupts_a_run_a_receive_and_a_wait_for_a_tick_and_still_stops() {
    on_stage(|stage| {
        let running = stage.add(Ticker::new(secs(2), vec![30]));
        let between_ticks = stage.add(Ticker::new(secs(30), vec![0, 0]));
        let receiving = stage.add(Listener::new());
        assert_eq!(stage.after(1), "tick@0, tick@0");
        for behaviour in [running, between_ticks, receiving] {
            stage.cancel(behaviour);
            assert_eq!(stage.log.take(), "stop@1");
        }
        assert_eq!(stage.after(60), "");
    });
}

#[test]
fn a_timeout_behaviour_cancelled_in_its_sleep_never_runs() {
    on_stage(|stage| {
        let at = stage.add(At::new(secs(5)));
        stage.pass(4);
        stage.cancel(at);
        assert_eq!(stage.after(60), "stop@4");
    });
}

#[test]
fn the_exit_value_is_unit_by_default_and_an_early_look_disturbs_nothing() {
    on_stage(|stage| {
        let (once, looked_finished) = stage.with(|host| {
            let once = host.add_behaviour(At::new(Duration::ZERO));
            let finished = once.is_finished() || once.view().is_finished();
            (once, finished)
        });
        assert!(!looked_finished);
        assert_eq!(stage.join(once), Ok(()));
        assert_eq!(stage.log.take(), "run@0, stop@0");
    });
}

#[test]
fn joining_returns_after_stop_and_a_late_join_can_leave_the_behaviour_running() {
    on_stage(|stage| {
        let mut at = stage.add(At::new(secs(5)));
        assert!(stage.world.wait(at.finished().within(secs(1))).is_err());
        assert_eq!(stage.join(at), Ok(()));
        assert_eq!(stage.log.take(), "run@5, stop@5");
        assert_eq!(stage.with(|host| host.now()), secs(5));
    });
}

#[test]
fn a_time_limit_on_the_handle_itself_cancels_the_behaviour() {
    on_stage(|stage| {
        let at = stage.add(At::new(secs(5)));
        assert!(stage.world.wait(at.within(secs(1))).is_err());
        assert_eq!(stage.after(60), "stop@1");
    });
}

#[test]
fn removing_is_cancelling_and_a_join_still_completes() {
    on_stage(|stage| {
        let mut listener = stage.add(Listener::new());
        listener.cancel();
        assert!(stage.world.wait(listener.finished().within(secs(1))).is_ok());
        assert!(stage.running().is_empty());
    });
}

#[test]
fn a_failure_in_any_hook_is_the_result_and_stop_still_runs() {
    for (hook, said) in [
        ("start", "start@0, stop@0"),
        ("run", "start@0, run@0, stop@0"),
        ("stop", "start@0, run@0, stop@0"),
    ] {
        on_stage(|stage| {
            let broken = stage.add(Hooks::new(hook));
            assert_eq!(stage.join(broken), Err(format!("{hook} broke")));
            assert_eq!(stage.log.take(), said);
        });
    }
}

#[test]
fn a_failure_that_nobody_joins_is_reported_and_ends_that_behaviour_only() {
    behaviour! {
        cyclic Faulty for Host;
        run => { !botch('a', 1); }
    }
    on_stage(|stage| {
        stage.add(Listener::new());
        stage.add(Faulty::new());
        stage.pass(9);
        stage.send(Knock(1));
        assert_eq!(stage.after(0), "a failed@1, 1@9");
        assert_eq!(stage.running(), ["Listener"]);
        assert_eq!(stage.world.reported().cause().to_string(), "a failed");
    });
}

#[test]
fn a_failure_is_reported_if_its_handle_is_dropped_unread() {
    on_stage(|stage| {
        let broken = stage.add(Hooks::new("run"));
        stage.pass(1);
        drop(broken);
        stage.pass(1);
        assert_eq!(stage.world.reported().cause().to_string(), "run broke");
    });
}

#[test]
fn a_panic_is_not_an_exception_and_ends_the_agent() {
    behaviour! { after(secs(1)) Bomb; run => panic!("boom"), }
    on_stage(|stage| {
        stage.add(Bomb::new());
        stage.pass(1);
        assert_eq!(stage.world.population(), 0);
        assert_eq!(stage.world.reported().kind(), FailureKind::Panicked);
    });
}

#[test]
fn receiving_gives_the_oldest_message_and_waits_for_as_long_as_it_is_told() {
    behaviour! {
        oneshot Reader for Host;
        receives number: u32;
        run => {
            agent.say(format!("{:?}", self.try_recv()));
            for limit in [0, 2, 9] {
                let number = self.recv().within(secs(limit)).await.ok();
                agent.say(format!("{number:?}"));
            }
            agent.sleep(secs(1)).await;
            agent.say(format!("{:?}", self.try_recv()));
            let number = self.recv().await;
            agent.say(number);
        }
    }
    on_stage(|stage| {
        stage.add(Reader::new());
        assert_eq!(stage.after(3), "None@0, None@0, None@2");
        stage.with(|host| [1, 2].map(|number| host.raise(number).unwrap()));
        assert_eq!(stage.after(600), "Some(1)@3, Some(2)@4");
        stage.send(3);
        assert_eq!(stage.after(0), "3@603");
    });
}

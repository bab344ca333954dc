//! Conditions, actions, goals, sub-trees, and waiting for time or for a message.

use agentdsl::prelude::*;

use super::{cancelled, ends, statuses};
use crate::behaviours::stage::{Host, Knock, host, on_stage};

/// It has no way to fail.
#[test]
fn wait() {
    behaviour! { tree Pause for Host; sequence { wait secs(3); do agent.say("up"); } }
    ends(Pause::new, "SSS", "up@3");
    cancelled(Pause::new, 1, "CC.", "");
}

/// It ends at once, so it is never there to be cancelled.
#[test]
fn check() {
    behaviour! { tree Field { good: bool } check self.good; }
    behaviour! { tree Belief for Host; sequence { do +alarm; check holds!(alarm, not calm); } }
    behaviour! { tree Gone for Host; sequence { do +alarm; do -alarm; check holds!(alarm); } }
    ends(|| Field::new(true), "S", "");
    ends(|| Field::new(false), "F", "");
    ends(Belief::new, "SSS", "");
    ends(Gone::new, "FSSF", "");
}

#[test]
fn an_actions_value_is_its_verdict() {
    behaviour! { tree Unit for Host; do agent.say("a"); }
    behaviour! { tree Bool { value: bool } do self.value; }
    behaviour! { tree Outcome { value: Result<(), &'static str> } do self.value; }
    behaviour! { tree Both { value: Result<bool, &'static str> } do self.value; }
    behaviour! { tree Question; do { let _ = "x".parse::<u32>()?; } }
    behaviour! { tree Fail; do { if agent.now() < secs(1) { fail!("early") } } }
    ends(Unit::new, "S", "a@0");
    ends(|| Bool::new(true), "S", "");
    ends(|| Bool::new(false), "F", "");
    ends(|| Outcome::new(Ok(())), "S", "");
    ends(|| Outcome::new(Err("no")), "F", "");
    ends(|| Both::new(Ok(true)), "S", "");
    ends(|| Both::new(Ok(false)), "F", "");
    ends(Question::new, "F", "");
    ends(Fail::new, "F", "");
}

#[test]
fn an_action_that_waits() {
    behaviour! {
        tree Slow for Host { good: bool }
        do {
            defer { agent.say("defer"); }
            agent.sleep(secs(2)).await;
            self.good
        }
    }
    ends(|| Slow::new(true), "S", "defer@2");
    ends(|| Slow::new(false), "F", "defer@2");
    cancelled(|| Slow::new(true), 1, "C", "defer@1");
}

#[test]
fn parallel_actions_share_the_trees_fields() {
    behaviour! {
        tree Pair for Host { text: String = String::new() }
        parallel all {
            do { self.text.push('a'); agent.sleep(secs(3)).await; self.text.push('d'); }
            do { self.text.push('b'); agent.sleep(secs(1)).await; self.text.push('c'); }
        }
        stop => agent.say(&self.text),
    }
    ends(Pair::new, "SSS", "abcd@3");
    cancelled(Pair::new, 2, "CCS", "abc@2");
}

#[test]
fn goal() {
    behaviour! { tree Good for Host; do !work('a', 2); }
    behaviour! { tree Bad for Host; do !botch('a', 2); }
    behaviour! { tree Detached for Host; sequence { do !!work('a', 2); do agent.say("on"); } }
    ends(Good::new, "S", "a@2");
    ends(Bad::new, "F", "a failed@2");
    cancelled(Good::new, 1, "C", "a cut@1");
    ends(Detached::new, "SSS", "on@0, a@2");
}

#[test]
fn a_goal_that_gives_false_does_not_succeed() {
    behaviour! { tree Ask for Host { level: u32 } do !above(self.level); }
    on_stage(|stage| {
        stage.with(|host| host.level = 5);
        let [low, high] = [1, 9].map(|level| stage.add(Ask::new(level)));
        assert_eq!((stage.join(low).is_ok(), stage.join(high).is_ok()), (true, false));
    });
}

#[test]
fn cancelling_a_goal_ends_the_whole_tree_and_no_fallback_catches_it() {
    behaviour! { tree Job for Host; fallback { do !work('a', 5); do !work('b', 1); } }
    on_stage(|stage| {
        let job = stage.add(Job::new());
        let view = job.view().clone();
        stage.pass(1);
        stage.with(|host| host.cancel::<host::goal::Work>());
        assert_eq!(stage.world.wait(job).unwrap_err().kind(), FailureKind::Cancelled);
        assert_eq!((&*statuses(&view), &*stage.after(60)), ("CC.", "a cut@1"));
    });
}

#[test]
fn sub_tree() {
    behaviour! {
        tree Inner for Host { good: bool }
        sequence { do !work('a', 2); check self.good; }
        stop => agent.say("stop"),
    }
    behaviour! {
        tree Outer for Host { good: bool }
        sequence { run Inner::new(self.good); do agent.say("on"); }
    }
    behaviour! { tree Hasty for Host; retry(2) { timeout(secs(1)) { run Inner::new(true); } } }
    ends(|| Outer::new(true), "SSS", "a@2, stop@2, on@2");
    ends(|| Outer::new(false), "FF.", "a@2, stop@2");
    cancelled(|| Outer::new(true), 1, "CC.", "a cut@1, stop@1");
    ends(Hasty::new, "FFC", "a cut@1, stop@1, a cut@2, stop@2");
}

#[test]
fn any_behaviour_can_be_a_leaf_and_its_exit_value_is_the_verdict() {
    behaviour! { after(secs(1)) Answer -> bool { value: bool } run => self.value, }
    behaviour! { tree Asker { value: bool } run Answer::new(self.value); }
    ends(|| Asker::new(true), "S", "");
    ends(|| Asker::new(false), "F", "");
}

behaviour! {
    tree Doorman for Host;
    receives knock: Knock;
    sequence {
        receive Knock(times) => times > 1,
        do agent.say("open");
    }
}

#[test]
fn receive() {
    for (times, nodes, said) in [(2, "SSS", "open@5"), (1, "FF.", "")] {
        on_stage(|stage| {
            let doorman = stage.add(Doorman::new());
            let view = doorman.view().clone();
            stage.pass(5);
            stage.send(Knock(times));
            assert_eq!(stage.join(doorman).is_ok(), times == 2);
            assert_eq!((&*statuses(&view), &*stage.log.take()), (nodes, said));
        });
    }
    cancelled(Doorman::new, 5, "CC.", "");
}

#[test]
fn mail_that_arrives_while_the_tree_is_busy_waits_for_its_receive() {
    behaviour! {
        tree Clerk for Host;
        receives number: u32;
        repeat(3) { sequence { wait secs(2); receive number => agent.say(number), } }
    }
    on_stage(|stage| {
        stage.add(Clerk::new());
        [7, 8, 9].into_iter().for_each(|number| stage.send(number));
        assert_eq!(stage.after(60), "7@2, 8@4, 9@6");
    });
}

#[test]
fn a_receive_that_times_out_loses_nothing() {
    behaviour! {
        tree Patient for Host;
        receives number: u32;
        until { timeout(secs(2)) { receive number => agent.say(number), } }
    }
    on_stage(|stage| {
        stage.add(Patient::new());
        stage.pass(5);
        stage.send(1);
        assert_eq!((&*stage.after(60), stage.running()), ("1@5", vec![]));
    });
}

#[test]
fn a_receive_leaves_a_message_that_it_does_not_match() {
    behaviour! {
        tree Desk for Host;
        receives knock: Knock;
        receives number: u32;
        fallback {
            receive DeskMail::Knock(_);
            receive DeskMail::Number(number) => agent.say(number),
        }
    }
    on_stage(|stage| {
        stage.add(Desk::new());
        stage.send(7);
        assert_eq!(stage.after(1), "7@0");
    });
}

#[test]
fn a_waiting_tree_sets_no_clock() {
    behaviour! {
        tree Guarded for Host;
        receives knock: Knock;
        reactive sequence { check agent.level == 0; receive _; }
    }
    let mut sim = Sim::new(0);
    let host = sim.spawn("host", Host::new(Default::default())).unwrap();
    let tree = sim.update(&host, |host| host.add_behaviour(Guarded::new()));
    sim.run_for(Duration::ZERO).unwrap();
    assert_eq!(statuses(tree.view()), "RSR");
    assert!(!sim.step().unwrap());
}

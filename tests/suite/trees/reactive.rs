//! The nodes that go back to an earlier child when its conditions change.

use agentdsl::prelude::*;

use super::{cancelled, ends, statuses};
use crate::behaviours::stage::{Host, on_stage};

behaviour! {
    tree WhileQuiet for Host;
    reactive sequence { check !holds!(alarm); do !work('a', 2); do !work('b', 2); }
}

behaviour! {
    tree UnlessCalm for Host;
    reactive fallback { check holds!(calm); do !botch('a', 2); do !botch('b', 2); }
}

#[test]
fn reactive_sequence() {
    ends(WhileQuiet::new, "SSSS", "a@2, b@4");
    cancelled(WhileQuiet::new, 3, "CSSC", "a@2, b cut@3");
    on_stage(|stage| {
        let tree = stage.add(WhileQuiet::new());
        stage.pass(3);
        stage.with(Host::believe_alarm);
        assert_eq!((&*stage.after(60), &*statuses(tree.view())), ("a@2, b cut@3", "FFSC"));
        assert!(stage.join(tree).is_err());
    });
}

#[test]
fn reactive_fallback() {
    ends(UnlessCalm::new, "FFFF", "a failed@2, b failed@4");
    cancelled(UnlessCalm::new, 3, "CFFC", "a failed@2, b cut@3");
    on_stage(|stage| {
        let tree = stage.add(UnlessCalm::new());
        stage.pass(3);
        stage.with(Host::believe_calm);
        assert_eq!((&*stage.after(60), &*statuses(tree.view())), ("a failed@2, b cut@3", "SSFC"));
        assert_eq!(stage.join(tree), Ok(()));
    });
}

#[test]
fn the_plain_forms_never_look_back() {
    behaviour! { tree All for Host; sequence { check !holds!(alarm); do +alarm; do !work('a', 2); } }
    behaviour! {
        tree Any for Host;
        fallback { check holds!(calm); force failure { do +calm; } do !botch('a', 2); }
    }
    ends(All::new, "SSSS", "a@2");
    ends(Any::new, "FFFSF", "a failed@2");
}

#[test]
fn conditions_are_rechecked_before_each_child_starts() {
    behaviour! {
        tree Spoiler for Host;
        reactive sequence { check agent.level == 0; do agent.level = 1; do agent.say("late"); }
    }
    ends(Spoiler::new, "FFS.", "");
}

#[test]
fn a_change_to_a_field_is_noticed_whoever_makes_it() {
    behaviour! {
        tree Watcher for Host;
        reactive sequence { check agent.level == 0; do !work('a', 9); }
    }
    behaviour! { after(secs(2)) Meddler for Host; run => agent.level = 1, }
    on_stage(|stage| {
        stage.add(Meddler::new());
        let watcher = stage.add(Watcher::new());
        assert!(stage.join(watcher).is_err());
        assert_eq!(stage.log.take(), "a cut@2");
    });

    behaviour! {
        tree Sibling for Host { done: bool = false }
        parallel all {
            reactive fallback { check self.done; do !work('a', 9); }
            sequence { wait secs(2); do self.done = true; }
        }
    }
    ends(Sibling::new, "SSSCSSS", "a cut@2");

    behaviour! {
        tree Own for Host { done: bool = false }
        reactive fallback {
            check self.done;
            do { agent.sleep(secs(2)).await; self.done = true; !work('a', 9); }
        }
    }
    ends(Own::new, "SSC", "a cut@2");
}

#[test]
fn earlier_actions_are_not_run_again_while_their_conditions_stand() {
    behaviour! {
        tree Steady for Host;
        reactive sequence {
            sequence { check agent.level < 5; do agent.say("a"); }
            do !work('b', 3);
        }
    }
    on_stage(|stage| {
        stage.add(Steady::new());
        stage.pass(1);
        stage.with(|host| host.level = 4);
        assert_eq!(stage.after(60), "a@0, b@3");
    });
}

#[test]
fn an_urgent_branch_interrupts_and_the_interrupted_one_starts_over() {
    behaviour! {
        tree Sentry for Host;
        reactive sequence {
            fallback { check !holds!(alarm); sequence { do !work('r', 2); do -alarm; } }
            do !work('p', 5);
        }
    }
    on_stage(|stage| {
        stage.add(Sentry::new());
        stage.pass(1);
        stage.with(Host::believe_alarm);
        assert_eq!(stage.after(3), "p cut@1, r@3");
        stage.with(Host::believe_alarm);
        assert_eq!(stage.after(60), "p cut@4, r@6, p@11");
    });
}

#[test]
fn a_change_that_leaves_the_result_alone_interrupts_nothing() {
    behaviour! {
        tree Plain for Host;
        reactive sequence {
            fallback { check !holds!(alarm); check holds!(calm); }
            do !work('a', 5);
        }
    }
    on_stage(|stage| {
        let tree = stage.add(Plain::new());
        stage.pass(1);
        stage.with(|host| (host.believe_calm(), host.believe_alarm()));
        assert_eq!((&*stage.after(1), &*statuses(tree.view())), ("", "RSFSR"));
        // The second condition now holds the child up, so it is watched too.
        stage.with(Host::forget_calm);
        assert!(stage.join(tree).is_err());
        assert_eq!(stage.log.take(), "a cut@2");
    });
}

#[test]
fn a_change_that_leaves_a_loops_result_alone_interrupts_nothing() {
    behaviour! {
        tree Looped for Host;
        reactive sequence {
            retry(2) { fallback { check !holds!(alarm); check agent.level == 0; } }
            do !work('a', 5);
        }
    }
    on_stage(|stage| {
        stage.add(Looped::new());
        stage.pass(1);
        stage.with(Host::believe_alarm);
        assert_eq!(stage.after(60), "a@5");
    });
}

#[test]
fn a_change_that_is_undone_before_the_plan_waits_is_not_seen() {
    on_stage(|stage| {
        stage.add(WhileQuiet::new());
        stage.pass(1);
        stage.with(|host| (host.believe_alarm(), host.forget_alarm()));
        assert_eq!(stage.after(60), "a@2, b@4");
    });
}

#[test]
fn a_sub_tree_is_an_action_whose_conditions_are_its_own() {
    behaviour! { tree Quiet for Host; check !holds!(alarm); }
    behaviour! {
        tree Outer for Host;
        reactive sequence { run Quiet::new(); do +alarm; do !work('a', 2); }
    }
    ends(Outer::new, "SSSS", "a@2");
}

//! Every node of a behaviour tree: succeeding, failing and cancelled.
//!
//! `!work('a', 2)` logs `a` after two seconds, `!botch('a', 2)` fails then, and either logs
//! `a cut` if it is cancelled.

mod interpreter;
mod leaves;
mod property;
mod reactive;

use agentdsl::prelude::*;
use agentdsl::{Behaviour, BehaviourView, NodeStatus};

use crate::behaviours::stage::{Host, on_stage};

/// One letter a node, each before its children. An idle node is a dot.
fn statuses(tree: &BehaviourView) -> String {
    let letter = |status| match status {
        NodeStatus::Idle => '.',
        NodeStatus::Running => 'R',
        NodeStatus::Succeeded => 'S',
        NodeStatus::Failed => 'F',
        NodeStatus::Cancelled => 'C',
    };
    tree.nodes().iter().map(|node| letter(node.status)).collect()
}

/// Runs the tree to its end, which agrees with the status of its root.
fn ends<B: Behaviour<Host, Output = ()>>(tree: impl Fn() -> B, nodes: &str, said: &str) {
    on_stage(|stage| {
        let tree = stage.add(tree());
        let view = tree.view().clone();
        assert_eq!(stage.join(tree).is_ok(), nodes.starts_with('S'));
        assert_eq!((&*statuses(&view), &*stage.after(60)), (nodes, said));
    });
}

/// Cancels the tree at this second, when just the nodes that end up cancelled are running.
fn cancelled<B: Behaviour<Host>>(tree: impl Fn() -> B, second: u64, nodes: &str, said: &str) {
    on_stage(|stage| {
        let tree = stage.add(tree());
        let view = tree.view().clone();
        stage.pass(second);
        assert_eq!(statuses(&view), nodes.replace('C', "R"));
        stage.cancel(tree);
        assert_eq!((&*statuses(&view), &*stage.after(60)), (nodes, said));
    });
}

#[test]
fn sequence() {
    behaviour! { tree Good for Host; sequence { do !work('a', 1); do !work('b', 2); } }
    behaviour! {
        tree Bad for Host;
        sequence { do !work('a', 1); do !botch('b', 1); do !work('c', 1); }
    }
    ends(Good::new, "SSS", "a@1, b@3");
    ends(Bad::new, "FSF.", "a@1, b failed@2");
    cancelled(Good::new, 2, "CSC", "a@1, b cut@2");
}

#[test]
fn fallback() {
    behaviour! {
        tree Good for Host;
        fallback { do !botch('a', 1); do !work('b', 2); do !work('c', 1); }
    }
    behaviour! { tree Bad for Host; fallback { do !botch('a', 1); do !botch('b', 1); } }
    ends(Good::new, "SFS.", "a failed@1, b@3");
    ends(Bad::new, "FFF", "a failed@1, b failed@2");
    cancelled(Good::new, 2, "CFC.", "a failed@1, b cut@2");
}

#[test]
fn parallel_all() {
    behaviour! { tree Good for Host; parallel all { do !work('a', 3); do !work('b', 1); } }
    behaviour! { tree Bad for Host; parallel all { do !work('a', 3); do !botch('b', 1); } }
    behaviour! { tree Early for Host; parallel all { check false; do !work('a', 1); } }
    ends(Good::new, "SSS", "b@1, a@3");
    ends(Bad::new, "FCF", "b failed@1, a cut@1");
    ends(Early::new, "FF.", "");
    cancelled(Good::new, 2, "CCS", "b@1, a cut@2");
}

#[test]
fn parallel_any() {
    behaviour! {
        tree Good for Host;
        parallel any { do !work('a', 9); do !botch('b', 1); do !work('c', 3); }
    }
    behaviour! { tree Bad for Host; parallel any { do !botch('a', 3); do !botch('b', 1); } }
    ends(Good::new, "SCFS", "b failed@1, c@3, a cut@3");
    ends(Bad::new, "FFF", "b failed@1, a failed@3");
    cancelled(Good::new, 2, "CCFC", "b failed@1, c cut@2, a cut@2");
}

#[test]
fn invert() {
    behaviour! { tree Good for Host; invert { do !botch('a', 2); } }
    behaviour! { tree Bad for Host; invert { do !work('a', 2); } }
    ends(Good::new, "SF", "a failed@2");
    ends(Bad::new, "FS", "a@2");
    cancelled(Bad::new, 1, "CC", "a cut@1");
}

#[test]
fn force_success() {
    behaviour! { tree Kept for Host; force success { do !work('a', 2); } }
    behaviour! { tree Turned for Host; force success { do !botch('a', 2); } }
    ends(Kept::new, "SS", "a@2");
    ends(Turned::new, "SF", "a failed@2");
    cancelled(Turned::new, 1, "CC", "a cut@1");
}

#[test]
fn force_failure() {
    behaviour! { tree Kept for Host; force failure { do !botch('a', 2); } }
    behaviour! { tree Turned for Host; force failure { do !work('a', 2); } }
    ends(Kept::new, "FF", "a failed@2");
    ends(Turned::new, "FS", "a@2");
    cancelled(Turned::new, 1, "CC", "a cut@1");
}

#[test]
fn repeat() {
    behaviour! { tree Good for Host { times: i32 } repeat(self.times) { do !work('a', 2); } }
    behaviour! { tree Bad for Host; repeat(3) { do !botch('a', 2); } }
    ends(|| Good::new(3), "SS", "a@2, a@4, a@6");
    ends(|| Good::new(0), "S.", "");
    ends(|| Good::new(-1), "S.", "");
    ends(Bad::new, "FF", "a failed@2");
    cancelled(|| Good::new(3), 3, "CC", "a@2, a cut@3");
}

#[test]
fn repeat_without_a_count() {
    behaviour! {
        tree Laps for Host;
        repeat { sequence { do !work('a', 2); check agent.now() < secs(6); } }
    }
    ends(Laps::new, "FFSF", "a@2, a@4, a@6");
    cancelled(Laps::new, 3, "CCC.", "a@2, a cut@3");
}

#[test]
fn retry() {
    behaviour! {
        tree Third for Host { attempts: u32 }
        retry(self.attempts) { sequence { do !work('a', 2); check agent.now() >= secs(6); } }
    }
    ends(|| Third::new(3), "SSSS", "a@2, a@4, a@6");
    ends(|| Third::new(9), "SSSS", "a@2, a@4, a@6");
    ends(|| Third::new(2), "FFSF", "a@2, a@4");
    ends(|| Third::new(0), "F...", "");
    cancelled(|| Third::new(3), 3, "CCC.", "a@2, a cut@3");
}

/// It has no way to fail.
#[test]
fn until() {
    behaviour! {
        tree Good for Host { attempts: u32 = 0 }
        until { do { self.attempts += 1; self.attempts == 10_000 } }
        stop => agent.say(self.attempts),
    }
    behaviour! { tree Never for Host; until { do !botch('a', 2); } }
    ends(Good::new, "SS", "10000@0");
    cancelled(Never::new, 5, "CC", "a failed@2, a failed@4, a cut@5");
}

#[test]
fn a_loop_that_never_waits_starves_nobody() {
    behaviour! { tree Poll for Host; until { check agent.level > 0; } }
    on_stage(|stage| {
        let poll = stage.add(Poll::new());
        assert_eq!(stage.running(), ["Poll"]);
        stage.with(|host| host.level = 1);
        assert_eq!(stage.join(poll), Ok(()));
    });
}

#[test]
fn timeout() {
    behaviour! { tree Job for Host { takes: u64 } timeout(secs(3)) { do !work('a', self.takes); } }
    behaviour! { tree Bad for Host; timeout(secs(3)) { do !botch('a', 1); } }
    ends(|| Job::new(2), "SS", "a@2");
    ends(|| Job::new(3), "SS", "a@3");
    ends(|| Job::new(4), "FC", "a cut@3");
    ends(Bad::new, "FF", "a failed@1");
    cancelled(|| Job::new(4), 1, "CC", "a cut@1");
}

#[test]
fn a_timeout_starts_afresh_on_each_attempt() {
    behaviour! { tree Slow for Host; retry(2) { timeout(secs(3)) { do !work('a', 4); } } }
    ends(Slow::new, "FFC", "a cut@3, a cut@6");
}

#[test]
fn hooks_surround_the_root_however_it_ends() {
    behaviour! {
        tree Hooked for Host { good: bool }
        start => { agent.sleep(secs(1)).await; agent.say("start"); }
        sequence { do !work('a', 2); check self.good; }
        stop => agent.say("stop"),
    }
    ends(|| Hooked::new(true), "SSS", "start@1, a@3, stop@3");
    ends(|| Hooked::new(false), "FSF", "start@1, a@3, stop@3");
    cancelled(|| Hooked::new(true), 2, "CC.", "start@1, a cut@2, stop@2");
    cancelled(|| Hooked::new(true), 0, "...", "stop@0");
}

#[test]
fn a_tree_fails_with_the_cause_that_decided_it() {
    behaviour! { tree Action for Host; fallback { check false; do !botch('a', 1); } }
    behaviour! { tree Check for Host; fallback { do !botch('a', 1); check agent.level > 0; } }
    behaviour! { tree Late for Host; timeout(secs(1)) { wait secs(2); } }
    on_stage(|stage| {
        let trees = [stage.add(Action::new()), stage.add(Check::new()), stage.add(Late::new())];
        assert_eq!(
            trees.map(|tree| stage.join(tree).unwrap_err()),
            [
                "a failed",
                "the tree `Check` failed at `check agent.level > 0`",
                "the tree `Late` failed at `timeout(secs(1))`"
            ]
        );
    });
}

#[test]
fn the_view_gives_each_node_as_it_was_written() {
    behaviour! {
        tree Shape for Host;
        reactive fallback {
            check !holds!(calm) && agent.level > 0;
            retry(2) { parallel any { do !work('a', 1); wait secs(2); } }
            do agent.say("up");
        }
    }
    on_stage(|stage| {
        let nodes = stage.add(Shape::new()).view().nodes();
        assert_eq!(
            nodes.iter().map(|node| (node.depth, node.label)).collect::<Vec<_>>(),
            [
                (0, "reactive fallback"),
                (1, "check !holds!(calm) && agent.level > 0"),
                (1, "retry(2)"),
                (2, "parallel any"),
                (3, "do !work('a', 1)"),
                (3, "wait secs(2)"),
                (1, "do agent.say(\"up\")"),
            ]
        );
    });
}

//! One walk at a time, on virtual time, with a body of the user's own.

use agentdsl::prelude::*;
use agentdsl::vesna::{Action, Body, Motor, Percept, Signal};

use super::minds::{Watcher, cause, watcher};

agent! {
    /// It signals only what a test sends it, except that it is always at `here` at once.
    struct Puppet { begun: Vec<String> = Vec::new() }

    include Motor;

    +!begin(Action::Walk(walk)) if walk.destination() == Some("wall") => fail!("it is solid"),
    +!begin(Action::Walk(walk)) => {
        let place = walk.destination().unwrap_or("step").to_owned();
        self.begun.push(format!("{place}@{}", self.now().as_secs()));
        if place == "here" {
            self.sense(Signal::arrived())?;
            self.sleep(secs(1)).await;
        }
    }
    +!begin(_) => self.begun.push(format!("other@{}", self.now().as_secs())),
}

struct Stage {
    sim: Sim,
    puppet: Addr<Puppet>,
    body: Body,
    mind: Addr<Watcher>,
}

impl Stage {
    fn new(puppet: Puppet) -> Self {
        let sim = Sim::new(0);
        let puppet = sim.spawn("puppet", puppet).unwrap();
        let body = Body::from(puppet.clone());
        let mind = sim.spawn("ann", Watcher::new(body.clone())).unwrap();
        Self { sim, puppet, body, mind }
    }

    fn signal_after(&mut self, seconds: u64, signal: Signal) {
        self.sim.run_for(secs(seconds)).unwrap();
        self.puppet.send(Percept::Signal(signal)).unwrap();
        self.sim.run_for(Duration::ZERO).unwrap();
    }

    /// Begins a walk to `old`, gives it up after a second, and asks for one to `new`.
    fn change_mind(&mut self) -> Handle<()> {
        self.sim.block_on(self.body.walk_to("old").within(secs(1))).unwrap().unwrap_err();
        self.body.walk_to("new")
    }

    fn end_of(&mut self, action: Handle<()>) -> Result<u64, String> {
        self.sim.block_on(action).unwrap().map_err(cause)?;
        Ok(self.sim.now().as_secs())
    }

    fn begun(&self) -> String {
        self.sim.peek(&self.puppet).begun.join(" ")
    }

    fn at(&self) -> Option<String> {
        self.sim.peek(&self.mind).facts().pop().map(|watcher::belief::At(place)| place)
    }
}

#[test]
fn walks_take_turns_and_other_actions_do_not_wait() {
    let mut stage = Stage::new(Puppet::new());
    let (first, second) = (stage.body.walk_to("a"), stage.body.step());
    let jump = stage.body.jump();
    assert_eq!(stage.end_of(jump), Ok(0));

    stage.signal_after(1, Signal::new("battery", "completed", "charged"));
    assert!(!first.is_finished());
    stage.signal_after(2, Signal::arrived());
    assert!(first.is_finished() && !second.is_finished());
    stage.signal_after(4, Signal::arrived());
    assert_eq!((stage.end_of(second), &*stage.begun()), (Ok(7), "a@0 other@0 step@3"));
}

#[test]
fn a_walk_waits_for_the_signal_of_a_cancelled_one() {
    let mut stage = Stage::new(Puppet::new());
    let walk = stage.change_mind();
    stage.signal_after(4, Signal::arrived());
    assert!(!walk.is_finished());
    stage.signal_after(2, Signal::arrived());
    assert_eq!((stage.end_of(walk), &*stage.begun()), (Ok(7), "old@0 new@5"));
    assert_eq!(stage.at().unwrap(), "new");
}

#[test]
fn or_else_for_its_timeout() {
    let mut stage = Stage::new(Puppet::new().walk_timeout(secs(10)));
    let walk = stage.change_mind();
    stage.signal_after(18, Signal::arrived());
    assert_eq!((stage.end_of(walk), &*stage.begun()), (Ok(19), "old@0 new@10"));
}

#[test]
fn a_body_that_replaces_walks_replaces_only_cancelled_ones() {
    let mut stage = Stage::new(Puppet::new().replacing_walks());
    let (walk, _queued) = (stage.change_mind(), stage.body.walk_to("next"));
    stage.signal_after(4, Signal::arrived());
    assert_eq!((stage.end_of(walk), &*stage.begun()), (Ok(5), "old@0 new@1 next@5"));
    stage.signal_after(0, Signal::arrived());
}

#[test]
fn a_walk_that_is_cancelled_in_the_queue_is_never_begun() {
    let mut stage = Stage::new(Puppet::new());
    let _first = stage.body.walk_to("a");
    let walk = stage.change_mind();
    stage.signal_after(1, Signal::arrived());
    stage.signal_after(1, Signal::arrived());
    assert_eq!((stage.end_of(walk), &*stage.begun()), (Ok(3), "a@0 new@2"));
}

#[test]
fn a_silent_walk_times_out_and_a_late_signal_still_says_where_the_body_is() {
    let mut stage = Stage::new(Puppet::new());
    let why = stage.end_of(stage.body.walk_to("attic")).unwrap_err();
    assert!(why.starts_with("the walk to `attic` was not signalled within 60s: check"), "{why}");
    assert_eq!((stage.sim.now(), stage.at()), (minutes(1), None));
    stage.signal_after(5, Signal::arrived());
    assert_eq!(stage.at().unwrap(), "attic");
}

#[test]
fn a_signal_before_the_walk_has_even_begun_is_kept_and_a_stray_one_is_not() {
    let mut stage = Stage::new(Puppet::new());
    assert_eq!(stage.end_of(stage.body.walk_to("here")), Ok(1));
    stage.signal_after(0, Signal::arrived());
    assert!(stage.end_of(stage.body.walk_to("there")).is_err());
}

#[test]
fn a_walk_that_fails_says_why_and_holds_up_no_other() {
    let mut stage = Stage::new(Puppet::new());
    let walk = stage.body.walk_to("attic");
    stage.signal_after(0, Signal::walk_failed("no_stairs"));
    assert_eq!(stage.end_of(walk).unwrap_err(), "the walk to `attic` ended as `failed`: no_stairs");
    assert_eq!(stage.end_of(stage.body.walk_to("wall")).unwrap_err(), "it is solid");
    let why = stage.end_of(stage.body.step_by(f64::NAN)).unwrap_err();
    assert_eq!(why, "a step's length must be a finite number, not NaN");
    assert_eq!(stage.at(), None);
    assert_eq!(
        (stage.end_of(stage.body.walk_to("here")), &*stage.begun()),
        (Ok(1), "attic@0 here@0")
    );
}

#[test]
fn a_sight_is_kept_and_a_signal_is_not() {
    let mut stage = Stage::new(Puppet::new());
    stage.puppet.send(Percept::Sight { name: "cup".into(), id: 7 }).unwrap();
    stage.signal_after(0, Signal::new("bell", "rang", "noon"));
    let mind = stage.sim.peek(&stage.mind);
    assert!(mind.believes(&watcher::belief::Sight("cup".into(), 7)));
    assert!(mind.facts::<watcher::belief::Signal>().is_empty());
}

#[test]
fn a_body_has_one_mind() {
    let mut stage = Stage::new(Puppet::new());
    stage.sim.spawn("bob", Watcher::new(stage.body.clone())).unwrap();
    let error = stage.sim.run().unwrap_err().to_string();
    assert!(error.contains("this is the body of `ann`: give `bob` one of its own"), "{error}");
}

//! What all behaviours share: handles, fairness, and their place among an agent's plans.

mod mailboxes;
pub mod stage;

use agentdsl::SimError;
use agentdsl::prelude::*;

use self::stage::{Host, Knock, Stage, on_stage};
use crate::world::{Log, everywhere, on_both};

behaviour! {
    oneshot Nap -> u64 { log: Log, seconds: u64 }
    run => { agent.sleep(secs(self.seconds)).await; self.seconds }
    stop => self.log.say(format!("nap of {} ends@{}", self.seconds, agent.now().as_secs())),
}

behaviour! {
    cyclic Sum -> u32 for Host { total: u32 = 0 }
    receives number: u32;
    run => match self.recv().await {
        0 => finish!(self.total),
        number => self.total += number,
    }
}

#[test]
fn finish_ends_a_cyclic_or_periodic_behaviour_with_its_exit_value() {
    behaviour! {
        periodic(secs(2)) Countdown -> Duration { left: u32 }
        run => {
            self.left -= 1;
            if self.left == 0 { finish!(agent.now()) }
        }
    }
    on_stage(|stage| {
        let (sum, countdown) = (stage.add(Sum::new()), stage.add(Countdown::new(4)));
        [3, 4, 0].into_iter().for_each(|number| stage.send(number));
        assert_eq!(stage.join(sum), Ok(7));
        assert_eq!(stage.join(countdown), Ok(secs(6)));
    });
}

#[test]
fn return_ends_only_the_pass() {
    behaviour! {
        cyclic Odd for Host;
        receives number: u32;
        run => {
            let number = self.recv().await;
            if number % 2 == 0 { return; }
            agent.say(number);
        }
    }
    on_stage(|stage| {
        stage.add(Odd::new());
        (1..=4).for_each(|number| stage.send(number));
        assert_eq!(stage.after(0), "1@0, 3@0");
    });
}

#[test]
fn a_behaviour_joins_and_races_others() {
    behaviour! {
        oneshot Parent -> (u64, u64, u64) { log: Log }
        run => {
            let [a, b] = [1, 2].map(|n| agent.add_behaviour(Nap::new(self.log.clone(), n)));
            let (a, b) = join(a, b).await?;
            let [c, d] = [9, 3].map(|n| agent.add_behaviour(Nap::new(self.log.clone(), n)));
            (a, b, race(c, d).await?)
        }
    }
    on_stage(|stage| {
        let parent = stage.add(Parent::new(stage.log.clone()));
        assert_eq!(stage.join(parent), Ok((1, 2, 3)));
        assert_eq!(
            stage.after(0),
            "nap of 1 ends@1, nap of 2 ends@2, nap of 3 ends@5, nap of 9 ends@5"
        );
    });
}

#[test]
fn cancelling_takes_an_awaited_behaviour_along_but_not_a_detached_one() {
    behaviour! {
        oneshot Parent { log: Log }
        run => {
            agent.add_behaviour(Nap::new(self.log.clone(), 5));
            agent.add_behaviour(Nap::new(self.log.clone(), 9)).await?;
        }
    }
    on_stage(|stage| {
        let parent = stage.add(Parent::new(stage.log.clone()));
        stage.pass(1);
        stage.cancel(parent);
        assert_eq!(stage.after(60), "nap of 9 ends@1, nap of 5 ends@5");
    });
}

#[test]
fn cancelling_unwinds_the_sub_goal_then_defers_then_stop() {
    behaviour! {
        oneshot Worker for Host;
        run => { defer { agent.say("defer"); } !work('a', 9); }
        stop => agent.say("stop"),
    }
    on_stage(|stage| {
        let worker = stage.add(Worker::new());
        stage.pass(2);
        stage.cancel(worker);
        assert_eq!(stage.after(60), "a cut@2, defer@2, stop@2");
    });
}

#[test]
fn a_behaviour_cancelled_by_the_plan_that_added_it_runs_no_hook() {
    behaviour! {
        oneshot Brief for Host;
        start => agent.say("start"),
        run => agent.say("run"),
        stop => agent.say("stop"),
    }
    on_stage(|stage| {
        let brief = stage.with(|host| {
            let brief = host.add_behaviour(Brief::new());
            brief.cancel();
            brief
        });
        stage.cancel(brief);
        assert_eq!((stage.after(1), stage.running()), (String::new(), vec![]));
    });
}

#[test]
fn stopping_the_agent_runs_every_stop_hook_before_it_ends() {
    on_stage(|stage| {
        let nap = stage.add(Nap::new(stage.log.clone(), 9));
        stage.add(Nap::new(stage.log.clone(), 8));
        stage.pass(1);
        stage.host.stop();
        stage.world.wait(stage.host.ended());
        let said = stage.log.take();
        let mut said: Vec<_> = said.split(", ").collect();
        said.sort_unstable();
        assert_eq!(said, ["nap of 8 ends@1", "nap of 9 ends@1"]);
        assert!(nap.view().is_finished());
        assert_eq!(stage.world.wait(nap).unwrap_err().kind(), FailureKind::Cancelled);
    });
}

#[test]
fn the_agent_lists_its_behaviours_oldest_first_until_they_end() {
    on_stage(|stage| {
        let nap = stage.add(Nap::new(Log::default(), 3));
        stage.add(Sum::new());
        let view = nap.view().clone();
        assert_eq!((stage.running(), view.is_finished()), (vec!["Nap", "Sum"], false));
        stage.pass(3);
        assert_eq!((stage.running(), view.is_finished()), (vec!["Sum"], true));
        assert_eq!((view.state(), view.nodes()), (None, vec![]));
    });
}

behaviour! {
    cyclic Spin -> u64 for Host { passes: u64 = 0 }
    run => {
        self.passes += 1;
        if agent.level > 0 { finish!(self.passes) }
    }
}

#[test]
fn a_cyclic_behaviour_that_never_waits_starves_nobody() {
    behaviour! {
        oneshot Release for Host;
        receives knock: Knock;
        run => agent.level = self.recv().await.0,
    }
    everywhere(|world| {
        let mut stage = Stage::new(world);
        let spin = stage.add(Spin::new());
        // Another agent, this one's mail and another of its behaviours must all have a turn.
        let other = stage.world.spawn("other", Porter::new(Log::default()));
        assert_eq!(stage.world.wait(other.ask(Ring(4))).unwrap(), 4);
        stage.add(Release::new());
        stage.send(Knock(1));
        assert!(stage.join(spin).unwrap() > 1);
    });
}

#[test]
fn a_cyclic_behaviour_that_never_waits_can_be_cancelled() {
    everywhere(|world| {
        let mut stage = Stage::new(world);
        let spin = stage.add(Spin::new());
        stage.cancel(spin);
    });
}

#[test]
fn a_sim_names_the_behaviour_that_never_lets_time_pass() {
    let mut sim = Sim::new(0);
    sim.set_step_limit(10_000);
    let host = sim.spawn("host", Host::new(Log::default())).unwrap();
    sim.update(&host, |host| host.add_behaviour(Spin::new()));
    let error = sim.run_for(secs(1)).unwrap_err();
    assert!(matches!(&error, SimError::Endless { goals, .. } if goals == &["Spin"]), "{error}");
}

#[derive(Clone, Debug)]
struct Ring(u32);

#[derive(Clone, Debug)]
struct Answered(u32);

struct Listen;

agent! {
    struct Porter { log: Log }

    belief tired;
    pub goal rest(seconds: u64) -> u64;
    pub goal trip -> u64;

    on Listen => { self.add_behaviour(Doorbell::new()); }
    on Ring(times) -> u32 => times,
    on Answered(times) => { self.log.say(format!("heard of {times}")); if times > 2 { +tired; } }
    +tired => { self.add_behaviour(Nap::new(self.log.clone(), 7)); }

    +!rest(seconds) => self.perform(Nap::new(self.log.clone(), seconds)).await?,
    +!trip => self.perform(Stumble::new()).await?,
    -!trip as failure => { self.log.say(failure.cause()); 0 }
}

behaviour! {
    cyclic Doorbell for Porter;
    receives ring: Ring;
    run => {
        let Ring(times) = self.recv().await;
        agent.raise(Answered(times))?;
        agent.log.say(format!("raised {times}"));
    }
}

behaviour! {
    oneshot Stumble -> u64;
    run => fail!("a loose step"),
}

fn with_porter(test: impl Fn(&mut crate::world::World, &Addr<Porter>, &Log)) {
    on_both(|world| {
        let log = Log::default();
        let porter = world.spawn("porter", Porter::new(log.clone()));
        test(world, &porter, &log);
    });
}

#[test]
fn events_start_behaviours_and_behaviours_raise_events() {
    with_porter(|world, porter, log| {
        porter.send(Listen).unwrap();
        // The plan answers the ask, and the behaviour gets a copy.
        assert_eq!(world.wait(porter.ask(Ring(3))).unwrap(), 3);
        world.pass(secs(60));
        assert_eq!(log.take(), "raised 3, heard of 3, nap of 7 ends@7");
    });
}

#[test]
fn a_behaviour_serves_as_the_plan_for_a_goal() {
    use porter::goal::{Rest, Trip};
    with_porter(|world, porter, log| {
        assert_eq!(world.wait(porter.achieve(Rest { seconds: 2 })).unwrap(), 2);
        assert_eq!(world.wait(porter.achieve(Trip)).unwrap(), 0);
        assert!(world.wait(porter.achieve(Rest { seconds: 9 }).within(secs(1))).is_err());
        world.pass(secs(60));
        assert_eq!(log.take(), "nap of 2 ends@2, a loose step, nap of 9 ends@3");
    });
}

#[test]
fn a_behaviour_cannot_answer_an_ask() {
    on_stage(|stage| {
        let sum = stage.add(Sum::new());
        let asked = stage.world.wait(stage.host.ask(5));
        assert_eq!(asked.unwrap_err().kind(), FailureKind::NoPlan);
        stage.send(0);
        assert_eq!(stage.join(sum), Ok(5));
    });
}

agent! {
    #[preemptive]
    struct Sleeper { log: Log }

    belief woken;
    pub goal rest -> u64;

    +!rest => self.perform(Nap::new(self.log.clone(), 5)).await?,
    +woken => { self.sleep(secs(1)).await; self.log.say("up"); }
    on _: () => { +woken; }
}

#[test]
fn a_preemptive_agent_performs_a_behaviour_and_restarts_it_after_an_interruption() {
    on_both(|world| {
        let log = Log::default();
        let sleeper = world.spawn("sleeper", Sleeper::new(log.clone()));
        let rest = sleeper.achieve(sleeper::goal::Rest);
        world.pass(secs(2));
        sleeper.send(()).unwrap();
        assert_eq!(world.wait(rest).unwrap(), 5);
        assert_eq!(log.take(), "nap of 5 ends@2, up, nap of 5 ends@8");
    });
}

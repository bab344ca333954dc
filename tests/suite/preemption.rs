//! `#[preemptive]` agents: one waiting intention at a time, most urgent first.

use agentdsl::GoalStatus;
use agentdsl::prelude::*;

use crate::world::{Log, World, everywhere, on_both};

struct Do(fn(&mut Keeper));
#[derive(Clone)]
struct Errand(&'static str);

agent! {
    #[preemptive]
    struct Keeper { log: Log }

    belief fire;
    belief flood;
    belief phone;
    belief door;
    belief bell;
    belief tired;

    #[maintain] goal put_out until not fire;
    #[maintain] goal bail until not flood;
    pub goal chore(name: &'static str) -> u64;
    pub goal delegate;
    pub goal glance;
    goal work(name: &'static str) -> u64;

    // Ranks come from the order of the goals' declarations, not of their plans.
    +!bail => { !work("flood"); -flood; }
    +!put_out => { !work("fire"); -fire; }
    +phone if phone => { !work("phone"); }
    +door => { !work("door"); }
    +bell => self.log.say("bell"),

    +!chore(_) if tired => !work("nap"),
    +!chore(name) => !work(name),
    -!chore(_) => { self.log.say("handler"); 0 }
    +!delegate => { (!!chore("child")).await?; }
    +!glance => self.log.say("glance"),
    on Errand(name) -> u64 => !work(name),
    on Do(change) => change(self),

    +!work(name) => {
        self.log.say(format!("{name} {}", self.now().as_secs()));
        defer { self.log.say(format!("/{name} {}", self.now().as_secs())); }
        self.sleep(secs(10)).await;
        self.now().as_secs()
    }
}

use keeper::goal::{Chore, Delegate, Glance};

/// The log reads `name time` where a piece of work begins, and `/name time` where it ends.
fn logs(expected: &str, test: impl Fn(&mut World, &Addr<Keeper>)) {
    on_both(|world| {
        let log = Log::default();
        let keeper = world.spawn("keeper", Keeper::new(log.clone()));
        test(world, &keeper);
        world.pass(hours(1));
        assert_eq!(log.take(), expected);
    });
}

fn after(seconds: u64, world: &mut World, keeper: &Addr<Keeper>, change: fn(&mut Keeper)) {
    world.pass(secs(seconds));
    world.wait(keeper.ask(Do(change))).unwrap();
}

#[test]
fn maintained_goals_outrank_belief_plans_which_outrank_the_rest() {
    let expected = "sweep 0, /sweep 1, door 1, /door 2, phone 2, /phone 3, flood 3, /flood 4, \
                    fire 4, /fire 14, flood 14, /flood 24, phone 24, /phone 34, door 34, /door 44, \
                    sweep 44, /sweep 54";
    logs(expected, |world, keeper| {
        keeper.achieve(Chore { name: "sweep" });
        after(1, world, keeper, Keeper::believe_door);
        after(1, world, keeper, Keeper::believe_phone);
        after(1, world, keeper, Keeper::believe_flood);
        after(1, world, keeper, Keeper::believe_fire);
    });
}

#[test]
fn what_is_less_urgent_waits_and_then_runs_by_rank() {
    logs("fire 0, /fire 10, phone 10, /phone 20, door 20, /door 30", |world, keeper| {
        after(0, world, keeper, Keeper::believe_fire);
        after(1, world, keeper, Keeper::believe_door);
        after(1, world, keeper, Keeper::believe_phone);
    });
}

#[test]
fn equals_run_in_order_of_arrival_and_a_pre_empted_one_keeps_its_place() {
    logs("a 0, /a 1, door 1, /door 11, a 11, /a 21, b 21, /b 31, c 31, /c 41", |world, keeper| {
        keeper.achieve(Chore { name: "a" });
        keeper.send(Errand("b")).unwrap();
        keeper.achieve(Chore { name: "c" });
        after(1, world, keeper, Keeper::believe_door);
    });
}

#[test]
fn a_goal_restarts_from_plan_selection_and_its_requester_sees_only_the_result() {
    logs("sweep 0, /sweep 1, door 1, /door 11, nap 11, /nap 21", |world, keeper| {
        let chore = keeper.achieve(Chore { name: "sweep" });
        after(1, world, keeper, Keeper::believe_door);
        after(1, world, keeper, Keeper::believe_tired);
        assert_eq!(world.wait(chore).unwrap(), 21);
    });
}

#[test]
fn a_belief_plan_whose_context_has_lapsed_does_not_restart() {
    logs("phone 0, /phone 1, fire 1, /fire 11", |world, keeper| {
        after(0, world, keeper, Keeper::believe_phone);
        after(1, world, keeper, Keeper::believe_fire);
        after(1, world, keeper, Keeper::forget_phone);
    });
}

#[test]
fn a_maintained_goal_that_came_true_meanwhile_does_not_restart() {
    logs("flood 0, /flood 1, fire 1, /fire 11", |world, keeper| {
        after(0, world, keeper, Keeper::believe_flood);
        after(1, world, keeper, Keeper::believe_fire);
        after(1, world, keeper, Keeper::forget_flood);
    });
}

#[test]
fn plans_that_cannot_wait_run_at_once_and_interrupt_nothing() {
    logs("fire 0, bell, glance, /fire 10", |world, keeper| {
        after(0, world, keeper, Keeper::believe_fire);
        after(1, world, keeper, Keeper::believe_bell);
        world.wait(keeper.achieve(Glance)).unwrap();
    });
}

#[test]
fn a_message_plan_restarts_with_its_message_and_answers_once() {
    logs("post 0, /post 1, door 1, /door 11, post 11, /post 21", |world, keeper| {
        let answer = keeper.ask(Errand("post"));
        after(1, world, keeper, Keeper::believe_door);
        assert_eq!(world.wait(answer).unwrap(), 21);
    });
}

#[test]
fn a_new_intention_has_the_last_rank() {
    logs("own 0, /own 1, door 1, /door 11, own 11, /own 21", |world, keeper| {
        after(0, world, keeper, |keeper| drop(keeper.intend_chore("own")));
        after(1, world, keeper, Keeper::believe_door);
    });
}

#[test]
fn awaiting_an_intention_that_is_queued_behind_the_waiter_is_a_failure() {
    logs("", |world, keeper| {
        assert_eq!(world.wait(keeper.achieve(Delegate)).unwrap_err().kind(), FailureKind::Stuck);
    });
}

#[test]
fn a_requester_can_withdraw_a_goal_that_is_waiting_to_restart() {
    logs("sweep 0, /sweep 1, door 1, /door 11", |world, keeper| {
        let chore = keeper.achieve(Chore { name: "sweep" });
        after(1, world, keeper, Keeper::believe_door);
        chore.cancel();
        assert_eq!(world.wait(chore).unwrap_err().kind(), FailureKind::Cancelled);
    });
}

#[test]
fn cancelling_a_goal_that_is_waiting_to_restart_tells_its_requester_at_once() {
    logs("sweep 0, /sweep 1, door 1, /door 11", |world, keeper| {
        let chore = keeper.achieve(Chore { name: "sweep" });
        after(1, world, keeper, Keeper::believe_door);
        after(1, world, keeper, |keeper| keeper.cancel::<Chore>());
        world.pass(secs(1));
        assert!(chore.is_finished());
        assert_eq!(world.wait(chore).unwrap_err().kind(), FailureKind::Cancelled);
    });
}

#[test]
fn a_goal_that_is_waiting_to_restart_is_listed_as_queued() {
    logs("sweep 0, /sweep 1, door 1, /door 11, sweep 11, /sweep 21", |world, keeper| {
        keeper.achieve(Chore { name: "sweep" });
        after(1, world, keeper, Keeper::believe_door);
        after(1, world, keeper, |keeper| {
            let statuses: Vec<_> = keeper.goals::<Chore>().map(|chore| chore.status()).collect();
            assert_eq!(statuses, [GoalStatus::Queued]);
        });
    });
}

struct Drive(&'static str);
struct Started;
struct Release;
struct Alarm;

agent! {
    struct Wheels { log: Log }

    belief moving;
    belief released;

    on Drive(to) => {
        self.log.say(format!("to {to}"));
        +moving;
        defer { self.log.say("brakes"); }
        if to == "shop" {
            wait!(released).await;
        }
        self.log.say(format!("at {to}"));
    }
    on Started => wait!(moving).await,
    on Release => { +released; }
}

agent! {
    #[preemptive]
    struct Driver { wheels: Addr<Wheels> }

    belief alarm;
    pub goal shop;

    +alarm => { self.wheels.act(Drive("home")).await?; self.wheels.send(Release)?; }
    +!shop => self.wheels.act(Drive("shop")).await?,
    on Alarm => { +alarm; }
}

#[test]
fn the_body_gives_up_one_action_before_it_begins_the_next() {
    everywhere(|world| {
        let log = Log::default();
        let wheels = world.spawn("wheels", Wheels::new(log.clone()));
        let driver = world.spawn("driver", Driver::new(wheels.clone()));
        let shopping = driver.achieve(driver::goal::Shop);
        world.wait(wheels.ask(Started)).unwrap();
        driver.send(Alarm).unwrap();
        world.wait(shopping).unwrap();
        assert_eq!(
            log.take(),
            "to shop, brakes, to home, at home, brakes, to shop, at shop, brakes"
        );
    });
}

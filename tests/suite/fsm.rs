//! State machines. What SPADE checks at run time is a compile error here, so it is not in this file.

use agentdsl::prelude::*;

use crate::behaviours::stage::{Host, Knock, on_stage};

behaviour! {
    fsm Door -> u32 for Host { visits: u32 = 0 }
    receives knock: Knock;

    start => agent.say("start"),
    initial Shut -> Shut | Open | Locked => match self.recv().within(secs(10)).await {
        Ok(Knock(0)) => Shut,
        Ok(Knock(times)) => Open(times.into(), format!("guest {times}")),
        Err(_) => Locked,
    },
    Open(seconds: u64, guest: String) -> Shut => {
        self.visits += 1;
        agent.sleep(secs(seconds)).await;
        agent.say(guest);
        Shut
    }
    final Locked => self.visits,

    enter Shut => agent.say("+shut"),
    exit Shut => agent.say("-shut"),
    enter Locked => agent.say("+locked"),
    exit Locked => agent.say("-locked"),
    stop => agent.say("stop"),
}

#[test]
fn states_carry_data_and_the_final_one_gives_the_exit_value() {
    on_stage(|stage| {
        let door = stage.add(Door::new());
        stage.send(Knock(2));
        assert_eq!(stage.join(door), Ok(1));
        assert_eq!(
            stage.log.take(),
            "start@0, +shut@0, -shut@0, guest 2@2, +shut@2, -shut@12, +locked@12, -locked@12, stop@12"
        );
    });
}

#[test]
fn hooks_run_on_every_visit_even_in_a_self_loop() {
    on_stage(|stage| {
        stage.add(Door::new());
        assert_eq!(stage.after(1), "start@0, +shut@0");
        stage.send(Knock(0));
        assert_eq!(stage.after(1), "-shut@1, +shut@1");
    });
}

#[test]
fn all_states_share_the_mailbox_and_each_visit_chooses_its_successor_afresh() {
    on_stage(|stage| {
        let door = stage.add(Door::new());
        // The second and third arrive while the machine is in a state that reads nothing.
        [3, 1, 2].into_iter().for_each(|times| stage.send(Knock(times)));
        assert_eq!(stage.join(door), Ok(3));
        let said = stage.log.take();
        let guests: Vec<_> = said.split(", ").filter(|it| it.starts_with("guest")).collect();
        assert_eq!(guests, ["guest 3@3", "guest 1@4", "guest 2@6"]);
    });
}

#[test]
fn the_state_is_readable_from_outside() {
    on_stage(|stage| {
        let (view, at_first) = stage.with(|host| {
            let view = host.add_behaviour(Door::new()).view().clone();
            (view.clone(), view.state())
        });
        stage.pass(1);
        assert_eq!((view.name(), at_first, view.state()), ("Door", None, Some("Shut")));
        stage.send(Knock(5));
        stage.pass(1);
        assert_eq!(stage.with(|host| host.behaviours()[0].state()), Some("Open"));
        stage.pass(60);
        assert_eq!((view.state(), view.is_finished()), (Some("Locked"), true));
    });
}

#[test]
fn cancelling_leaves_the_state_and_stops_the_machine() {
    on_stage(|stage| {
        let door = stage.add(Door::new());
        stage.pass(1);
        stage.cancel(door);
        assert_eq!(stage.after(60), "start@0, +shut@0, -shut@1, stop@1");
    });
}

#[test]
fn a_failure_skips_the_rest_of_the_state_but_not_exit_or_stop() {
    behaviour! {
        fsm Brittle for Host { fails_in: &'static str }
        initial First -> Second => { self.visit(agent, "body")?; Second }
        enter First => self.visit(agent, "enter")?,
        exit First => self.visit(agent, "exit")?,
        final Second => agent.say("second"),
        stop => agent.say("stop"),

        fn visit(&self, agent: &Host, part: &str) -> Result<(), String> {
            agent.say(part);
            if part == self.fails_in { Err(part.into()) } else { Ok(()) }
        }
    }
    for (part, said) in [
        ("enter", "enter@0, exit@0, stop@0"),
        ("body", "enter@0, body@0, exit@0, stop@0"),
        ("exit", "enter@0, body@0, exit@0, stop@0"),
    ] {
        on_stage(|stage| {
            let brittle = stage.add(Brittle::new(part));
            let view = brittle.view().clone();
            assert_eq!(stage.join(brittle), Err(part.into()));
            assert_eq!((stage.log.take(), view.state()), (said.into(), Some("First")));
        });
    }
}

#[test]
fn a_machine_may_have_several_final_states_and_return_moves_early() {
    behaviour! {
        fsm Parity -> &'static str { number: u32 }
        initial Look -> Even | Odd => { if self.number % 2 == 1 { return Odd; } Even }
        final Even => "even",
        final Odd => "odd",
    }
    on_stage(|stage| {
        let [two, three] = [2, 3].map(|number| stage.add(Parity::new(number)));
        assert_eq!((stage.join(two), stage.join(three)), (Ok("even"), Ok("odd")));
    });
}

#[test]
fn a_machine_with_no_final_state_that_never_waits_starves_nobody() {
    behaviour! {
        fsm Flicker;
        initial On -> Off => Off,
        Off -> On => On,
    }
    on_stage(|stage| {
        let flicker = stage.add(Flicker::new());
        assert_eq!(stage.running(), ["Flicker"]);
        stage.cancel(flicker);
    });
}

behaviour! {
    fsm House -> u32 for Host;
    initial Awake -> Asleep => Asleep(agent.perform(Door::new()).await?),
    exit Awake => agent.say("-awake"),
    final Asleep(visits: u32) => visits + 100,
    stop => agent.say("house stop"),
}

#[test]
fn a_nested_machine_has_its_own_mail_state_and_exit_value() {
    on_stage(|stage| {
        let house = stage.add(House::new());
        stage.pass(1);
        stage.send(Knock(5));
        stage.pass(1);
        let states = stage.with(|host| {
            host.behaviours().iter().map(|view| (view.name(), view.state())).collect::<Vec<_>>()
        });
        assert_eq!(states, [("House", Some("Awake")), ("Door", Some("Open"))]);
        assert_eq!(stage.join(house), Ok(101));
    });
}

#[test]
fn cancelling_a_nested_machine_unwinds_from_the_inside() {
    on_stage(|stage| {
        let house = stage.add(House::new());
        stage.after(1);
        stage.cancel(house);
        assert_eq!(stage.after(60), "-shut@1, stop@1, -awake@1, house stop@1");
        assert!(stage.running().is_empty());
    });
}

#[test]
fn a_state_can_recover_from_a_nested_machine_that_fails() {
    behaviour! {
        fsm Inner for Host;
        initial Try -> Done => { !botch('a', 2); Done }
        final Done => {}
    }
    behaviour! {
        fsm Outer -> String for Host;
        initial Delegate -> Report => match agent.perform(Inner::new()).await {
            Ok(()) => Report("fine".into()),
            Err(failure) => Report(failure.cause().to_string()),
        },
        final Report(text: String) => text,
    }
    on_stage(|stage| {
        let outer = stage.add(Outer::new());
        assert_eq!(stage.join(outer), Ok("a failed".into()));
    });
}

//! What a role will not send or take in, and that it is none the worse for being asked.

use agentdsl::prelude::*;
use agentdsl::{Casting, Config, Faults};

use super::{Do, only, settle, visit, why};
use crate::world::{Log, World, on_both, on_both_with};

protocol! {
    #[allow(not_safe)]
    Poll {
        roles Asker, Left, Right
        parameters out id: u8 key, out answer: u8
        private seen: ()

        Asker -> Left, Right: ask[out id]
        Left -> Asker: left-says[in id, out answer]
        Right -> Asker: right-says[in id, out answer]
        Asker -> Asker: note[in id, in answer, out seen]
    }
}

struct Hold;

agent! {
    struct Voter { log: Log }
    plays poll::Asker;
    plays poll::Left;
    plays poll::Right;

    on received poll::LeftSays { answer, .. } => self.log.say(format!("left says {answer}")),
    on received poll::RightSays { answer, .. } => self.log.say(format!("right says {answer}")),
    on Do(act): Do<Voter> => act(self),
    on Hold => self.sleep(secs(1)).await,

    fn ask(&mut self, id: u8) -> Result<(), Failure> {
        self.emit(only(query!(f if enabled poll::Ask(f))).id(id))
    }
    fn left(&self) -> Vec<poll::form::LeftSays> {
        query!(f if enabled poll::LeftSays(f)).collect()
    }
    fn right(&self) -> Vec<poll::form::RightSays> {
        query!(f if enabled poll::RightSays(f)).collect()
    }
    fn noted(&self) -> Vec<u8> {
        query!(f if enabled poll::Note(f)).map(|f| f.answer).collect()
    }
}

fn poll(
    world: &mut World,
    tune: fn(Casting<poll::Protocol>) -> Casting<poll::Protocol>,
) -> ([Addr<Voter>; 3], Log) {
    let log = Log::default();
    let all = ["asker", "left", "right"].map(|name| world.spawn(name, Voter::new(log.clone())));
    let casting = tune(Space::new("hall")).cast(poll::Asker, &all[0]);
    casting.cast(poll::Left, &all[1]).cast(poll::Right, &all[2]).open().unwrap();
    settle(world);
    (all, log)
}

#[test]
fn a_contradiction_is_reported_and_the_first_value_stands() {
    on_both(|world| {
        let ([asker, left, right], log) = poll(world, |it| it);
        visit(world, &asker, |it| it.ask(1)).unwrap();
        visit(world, &left, |it| it.emit(only(it.left()).answer(4))).unwrap();
        visit(world, &right, |it| it.emit(only(it.right()).answer(5))).unwrap();
        assert_eq!(
            world.reported().to_string(),
            "`Poll/right-says` with id = 1 in the space `hall` was refused: \
             `answer` already has another value"
        );
        assert_eq!(log.take(), "left says 4");
        assert_eq!(visit(world, &asker, |it| it.noted()), [4]);
    });
}

#[test]
fn two_roles_that_bind_the_same_value_do_not_contradict_each_other() {
    on_both(|world| {
        let ([asker, left, right], log) = poll(world, |it| it);
        visit(world, &asker, |it| it.ask(1)).unwrap();
        visit(world, &left, |it| it.emit(only(it.left()).answer(4))).unwrap();
        visit(world, &right, |it| it.emit(only(it.right()).answer(4))).unwrap();
        assert_eq!(log.take(), "left says 4, right says 4");
        assert_eq!(visit(world, &asker, |it| it.noted()), [4]);
    });
}

#[test]
fn a_stale_form_and_another_agents_form_are_refused() {
    on_both(|world| {
        let ([asker, left, right], log) = poll(world, |it| it);
        visit(world, &asker, |it| it.ask(1)).unwrap();
        let form = only(visit(world, &left, |it| it.left()));
        let [stolen, first, stale] = [1, 2, 3].map(|answer| form.clone().answer(answer));
        let it = "`Poll/left-says` with id = 1 in the space `hall`";

        let refusal = why(visit(world, &right, |it| it.emit(stolen)));
        assert_eq!(refusal, format!("{it} is another agent's to send"));
        visit(world, &left, |it| it.emit(first)).unwrap();
        let refusal = why(visit(world, &left, |it| it.emit(stale)));
        assert_eq!(refusal, format!("{it} is no longer enabled"));
        assert_eq!(log.take(), "left says 2");
    });
}

#[test]
fn one_full_recipient_keeps_a_message_from_all_until_it_has_room() {
    on_both_with(&Config::default().backlog(4), |world| {
        let ([asker, left, right], _) = poll(world, |it| it);
        while right.send(Hold).is_ok() {}
        let refusal = why(visit(world, &asker, |it| it.ask(1)));
        assert!(refusal.contains("`right`") && refusal.contains("full"), "{refusal}");
        assert_eq!(visit(world, &asker, |it| it.open_enactments(poll::Asker)), 0);
        assert_eq!(visit(world, &left, |it| it.left().len()), 0);

        world.pass(secs(2));
        visit(world, &asker, |it| it.ask(1)).unwrap();
        assert_eq!(visit(world, &left, |it| it.left().len()), 1);
    });
}

#[test]
fn a_message_to_a_stopped_recipient_is_not_recorded() {
    on_both(|world| {
        let ([asker, left, _], _) = poll(world, |it| it);
        visit(world, &asker, |it| it.ask(1)).unwrap();
        asker.stop();
        world.wait(asker.ended());
        let refusal = why(visit(world, &left, |it| it.emit(only(it.left()).answer(4))));
        assert!(refusal.contains("`asker`") && refusal.contains("stopped"), "{refusal}");
        assert_eq!(visit(world, &left, |it| it.left().len()), 1);
    });
}

#[test]
fn only_the_latest_freed_enactments_are_remembered() {
    on_both(|world| {
        let ([asker, left, _], _) = poll(world, |it| it.retain(2, hours(1)));
        for id in 1..=3 {
            visit(world, &asker, move |it| it.ask(id)).unwrap();
            visit(world, &left, |it| it.emit(only(it.left()).answer(0))).unwrap();
            assert_eq!(visit(world, &asker, move |it| it.drop_enactment(poll::Asker, id)), 1);
        }
        for id in [2, 3] {
            assert!(why(visit(world, &asker, move |it| it.ask(id))).ends_with("used already"));
        }
        visit(world, &asker, |it| it.ask(1)).unwrap();
        assert_eq!(only(visit(world, &left, |it| it.left())).id, 1);
    });
}

#[test]
fn each_role_expires_on_its_own_and_activity_puts_that_off() {
    on_both(|world| {
        let ([asker, left, right], log) = poll(world, |it| it.expire_after(secs(60)));
        visit(world, &asker, |it| it.ask(1)).unwrap();
        world.pass(secs(40));
        visit(world, &left, |it| it.emit(only(it.left()).answer(4))).unwrap();
        world.pass(secs(30));
        assert_eq!(only(world.reports()).agent, right.peer());
        world.pass(secs(40));
        assert_eq!(only(world.reports()).agent, asker.peer());
        assert_eq!(visit(world, &asker, |it| it.noted()), [0; 0]);
        assert_eq!(log.take(), "left says 4");
    });
}

fn with_faults(faults: Faults) -> World {
    let mut sim = Sim::new(1);
    sim.set_faults(faults);
    World::Sim(sim, 0)
}

#[test]
fn a_duplicate_runs_no_plan_whether_its_enactment_is_open_or_freed() {
    let world = &mut with_faults(Faults::default().duplication(1.0).delay(secs(1)..secs(100)));
    let ([asker, left, _], log) = poll(world, |it| it);
    visit(world, &asker, |it| (0..20).try_for_each(|id| it.ask(id))).unwrap();
    for _ in 0..300 {
        world.pass(secs(1));
        visit(world, &left, |it| it.left().into_iter().try_for_each(|f| it.emit(f.answer(4))))
            .unwrap();
    }
    assert_eq!(log.take(), ["left says 4"; 20].join(", "));
    assert_eq!(visit(world, &left, |it| it.open_enactments(poll::Left)), 0);
}

#[test]
fn faults_delay_and_lose_as_they_are_told_to() {
    let arrivals = |faults, after| {
        let world = &mut with_faults(faults);
        let ([asker, left, _], _) = poll(world, |it| it);
        visit(world, &asker, |it| (0..100).try_for_each(|id| it.ask(id))).unwrap();
        world.pass(after);
        visit(world, &left, |it| it.left().iter().map(|f| f.id).collect::<Vec<_>>())
    };
    let slow = || Faults::default().delay(secs(5)..secs(6));
    assert_eq!(arrivals(slow(), secs(4)), [0; 0]);
    let shuffled = arrivals(slow(), secs(7));
    assert!(shuffled.len() == 100 && !shuffled.is_sorted());
    assert_eq!(arrivals(slow(), secs(7)), shuffled, "the seed decides");

    let lossy = || Faults::default().loss(0.5);
    assert_eq!(arrivals(lossy(), secs(60)).len(), 100);
    assert!((30..70).contains(&arrivals(lossy().resend_after(None), secs(60)).len()));
}

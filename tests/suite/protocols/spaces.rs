//! Casting, joining and leaving, and the events that go with them.

use agentdsl::SpaceError;
use agentdsl::prelude::*;

use super::{Do, settle, sorted, visit};
use crate::world::{Log, World, on_both};

protocol! {
    Lesson {
        roles Teacher, Pupil[2..=3]
        parameters out id: u8 key, out answer: u8

        Teacher -> Pupil: question[out id]
        Pupil -> Teacher: reply[in id, out answer]
    }
}

agent! {
    struct Person { log: Log, answers: bool = true }
    plays lesson::Teacher;
    plays lesson::Pupil;

    on ready lesson::Teacher in space => self.say(format!("teaches {space}")),
    on ready lesson::Pupil in space => self.say(format!("learns {space}")),
    on failed lesson::Teacher in space => self.say(format!("cannot teach {space}")),
    on failed lesson::Pupil in space => self.say(format!("cannot learn {space}")),
    on completed lesson::Teacher in id => self.say(format!("finished {id}")),

    on enabled lesson::Reply(form) if self.answers => {
        self.say(format!("answers {} in {}", form.player(lesson::Teacher), form.space()));
        self.emit(form.answer(1))?;
    }
    on id: u8 => for form in query!(f if enabled lesson::Question(f)) {
        self.emit(form.id(id))?;
    }
    on Do(act): Do<Person> => act(self),

    fn say(&self, line: String) {
        self.log.say(format!("{} {line}", self.name()));
    }
    fn class(&self) -> Vec<String> {
        sorted(query!(f if enabled lesson::Question(f)).map(|f| f.player(lesson::Pupil).to_string()))
    }
}

fn people(world: &World) -> ([Addr<Person>; 5], impl Fn(&mut World) -> String + use<>) {
    let log = Log::default();
    let all =
        ["tess", "ann", "bob", "cy", "di"].map(|it| world.spawn(it, Person::new(log.clone())));
    let heard = move |world: &mut World| {
        settle(world);
        sorted(log.take().split(", ")).join(", ")
    };
    (all, heard)
}

fn class(name: &str, teacher: &Addr<Person>) -> agentdsl::Casting<lesson::Protocol> {
    Space::new(name).cast(lesson::Teacher, teacher)
}

#[test]
fn a_casting_that_breaks_a_cardinality_is_refused_and_nobody_hears_of_it() {
    on_both(|world| {
        let ([tess, ann, bob, cy, di], heard) = people(world);
        let open = |pupils: &[&Addr<Person>]| {
            class("art", &tess).cast_all(lesson::Pupil, pupils.iter().copied()).open().unwrap_err()
        };
        assert!(matches!(open(&[&ann]), SpaceError::TooFew { role: "Pupil", min: 2 }));
        assert!(matches!(
            open(&[&ann, &bob, &cy, &di]),
            SpaceError::Full { role: "Pupil", max: 3 }
        ));
        assert_eq!(open(&[&ann, &ann]).to_string(), "`ann` already plays `Pupil` in this space");
        di.stop();
        world.wait(di.ended());
        assert_eq!(open(&[&ann, &di]).to_string(), "`di` has stopped");
        assert_eq!(heard(world), "");
        assert_eq!(visit(world, &tess, |it| it.class()), [""; 0]);
    });
}

#[test]
fn a_space_is_ready_while_every_role_has_its_minimum() {
    on_both(|world| {
        let ([tess, ann, bob, cy, di], heard) = people(world);
        let space = class("art", &tess).cast(lesson::Pupil, &ann).open_waiting().unwrap();
        assert_eq!((space.is_ready(), &*heard(world)), (false, ""));
        assert_eq!(visit(world, &tess, |it| it.class()), [""; 0]);

        space.join(lesson::Pupil, &bob).unwrap();
        assert_eq!(heard(world), "ann learns art, bob learns art, tess teaches art");
        space.join(lesson::Pupil, &cy).unwrap();
        assert_eq!(heard(world), "cy learns art");
        assert!(matches!(space.join(lesson::Pupil, &di), Err(SpaceError::Full { .. })));
        assert_eq!(visit(world, &tess, |it| it.class()), ["ann", "bob", "cy"]);

        assert!(space.leave(lesson::Pupil, &bob) && !space.leave(lesson::Pupil, &bob));
        assert_eq!((space.is_ready(), &*heard(world)), (true, ""));
        assert_eq!(visit(world, &tess, |it| it.class()), ["ann", "cy"]);

        // Ending is leaving.
        cy.stop();
        assert_eq!(heard(world), "ann cannot learn art, tess cannot teach art");
        assert_eq!((space.is_ready(), space.players(lesson::Pupil)), (false, vec![ann.peer()]));

        space.join(lesson::Pupil, &bob).unwrap();
        assert_eq!(heard(world), "ann learns art, bob learns art, tess teaches art");
        assert_eq!(visit(world, &tess, |it| it.class()), ["ann", "bob"]);
    });
}

#[test]
fn an_open_enactment_carries_on_after_its_player_has_left() {
    on_both(|world| {
        let ([tess, ann, bob, cy, _], heard) = people(world);
        let space = class("art", &tess).cast_all(lesson::Pupil, [&ann, &bob, &cy]).open().unwrap();
        visit(world, &cy, |it| it.answers = false);
        tess.send(1).unwrap();
        assert_eq!(heard(world).matches("tess finished 1").count(), 2);
        space.leave(lesson::Pupil, &cy);
        visit(world, &cy, |it| it.answers = true);
        assert_eq!(heard(world), "cy answers tess in art, tess finished 1");
    });
}

#[test]
fn one_agent_plays_several_roles_in_many_spaces_with_the_same_keys() {
    on_both(|world| {
        let ([tess, ann, bob, ..], heard) = people(world);
        for room in 0..50 {
            let (teacher, pupil) = if room % 2 == 0 { (&tess, &ann) } else { (&ann, &tess) };
            let casting = class(&format!("room {room};"), teacher);
            casting.cast_all(lesson::Pupil, [pupil, &bob]).open().unwrap();
        }
        heard(world);
        tess.send(7).unwrap();
        ann.send(7).unwrap();
        let said = heard(world);
        for room in 0..50 {
            let (teacher, pupil) = if room % 2 == 0 { ("tess", "ann") } else { ("ann", "tess") };
            for pupil in [pupil, "bob"] {
                let line = format!("{pupil} answers {teacher} in room {room};");
                assert_eq!(said.matches(&line).count(), 1, "{line}");
            }
        }
        assert_eq!(
            ["tess finished 7", "ann finished 7"].map(|it| said.matches(it).count()),
            [50; 2]
        );
        let kept = |it: &mut Person| {
            (it.open_enactments(lesson::Teacher), it.open_enactments(lesson::Pupil))
        };
        assert_eq!(visit(world, &tess, kept), (0, 0));
    });
}

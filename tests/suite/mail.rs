//! Sending, asking, order and back-pressure.

use agentdsl::Config;
use agentdsl::prelude::*;

use crate::world::{Log, everywhere, everywhere_with, on_both};

struct Name;

agent! {
    struct Twin { other: Addr<Twin> }
    on Name -> String from who => format!("{} for {who}", self.name()),
    on () : () -> String => self.other.ask(Name).await?,
}

#[test]
fn two_agents_ask_each_other_at_once() {
    everywhere(|world| {
        let place = world.reserve::<Twin>("ann");
        let bob = world.spawn("bob", Twin::new(place.addr()));
        let early = place.addr().ask(());
        let ann = place.spawn(Twin::new(bob.clone())).unwrap();
        assert_eq!(
            world.wait(join(early, bob.ask(()))).unwrap(),
            ("bob for ann".into(), "ann for bob".into())
        );
        assert_eq!(world.wait(ann.ask(Name)).unwrap(), "ann for outside");
        assert_eq!(
            world.wait(join_all((0..1000).flat_map(|_| [ann.ask(()), bob.ask(())]))).unwrap().len(),
            2000
        );
    });
}

struct Question(Recipient<Note>);
struct Note(u32);
struct Rounds(Addr<Chatty>);

agent! {
    struct Chatty { sent: u32 = 0 }

    goal follow_up(to: Recipient<Note>, n: u32);

    on Question(back) -> u32 => {
        self.sent += 3;
        back.send(Note(self.sent - 2))?;
        !!follow_up(back, self.sent);
        self.sent - 1
    }
    +!follow_up(to, n) => to.send(Note(n))?,
}

agent! {
    struct Listener { heard: Vec<u32> = Vec::new() }

    on Rounds(chatty) -> Vec<u32> => {
        for _ in 0..2000 {
            let reply = chatty.ask(Question(self.addr().into())).await?;
            self.heard.push(reply);
        }
        self.heard.clone()
    }
    on Note(n) => self.heard.push(n),
}

#[test]
fn replies_keep_their_place_among_messages() {
    everywhere(|world| {
        let (chatty, listener) =
            (world.spawn("chatty", Chatty::new()), world.spawn("listener", Listener::new()));
        let heard = world.wait(listener.ask(Rounds(chatty))).unwrap();
        assert!(heard.into_iter().eq(1..6000));
        world.shut_down();
    });
}

struct Job(u32);
struct Release;

agent! {
    struct Slow { done: Vec<u32> = Vec::new() }

    belief open;

    on Job(n) => { wait!(open).await; self.done.push(n); }
    on Name -> usize => self.done.len(),
    on Release => { +open; }
}

#[test]
fn a_full_backlog_gives_the_message_back_or_makes_the_sender_wait() {
    everywhere_with(&Config::default().backlog(3), |world| {
        let mut place = world.reserve::<Slow>("slow");
        let slow = place.addr();
        (0..3).for_each(|n| slow.send(Job(n)).unwrap());
        let refused = slow.send(Job(3)).unwrap_err();
        assert!(refused.is_full());
        assert_eq!(refused.into_message().0, 3);
        assert_eq!(world.wait(slow.ask(Name)).unwrap_err().kind(), FailureKind::Undelivered);

        assert_eq!(place.take::<Job>().unwrap().0, 0);
        slow.send(Release).unwrap();
        place.spawn(Slow::new()).unwrap();
        world.wait(async {
            for n in 0..500 {
                slow.send_when_ready(Job(n)).await.unwrap();
            }
        });
        slow.stop();
        world.wait(slow.ended());
    });
}

#[test]
fn waiting_plans_count_towards_the_backlog() {
    let mut sim = Sim::with_config(0, Config::default().backlog(2));
    let slow = sim.spawn("slow", Slow::new()).unwrap();
    (0..2).for_each(|n| slow.send(Job(n)).unwrap());
    sim.run().unwrap();
    assert!(slow.send(Job(2)).unwrap_err().is_full());
    sim.update(&slow, Slow::believe_open);
    sim.run().unwrap();
    slow.send(Job(2)).unwrap();
    sim.run().unwrap();
    assert_eq!(sim.peek(&slow).done, [0, 1, 2]);
}

#[derive(Debug)]
enum Order {
    Rest,
    Work(u32),
}

struct Opaque(std::cell::Cell<u8>);

agent! {
    struct Picky { log: Log }
    on Order::Work(hours @ ..=8) => self.log.say(hours),
    on Opaque(cell) if cell.get() > 0 => self.log.say("opaque"),
}

#[test]
fn an_unmatched_message_goes_back_to_the_asker_or_is_reported() {
    on_both(|world| {
        let log = Log::default();
        let picky = world.spawn("picky", Picky::new(log.clone()));
        let refused = world.wait(picky.ask(Order::Work(9))).unwrap_err();
        assert_eq!(refused.to_string(), "no plan applies to the message `Work(9)`");

        picky.send(Order::Rest).unwrap();
        drop(picky.ask(Opaque(0.into())));
        world.wait(picky.ask(Order::Work(8))).unwrap();
        let reports: Vec<_> =
            world.reports().iter().map(|it| format!("{}: {}", it.agent, it.failure)).collect();
        assert_eq!(
            reports,
            [
                "picky: no plan applies to the message `Rest`",
                "picky: no plan applies to the message `Opaque`"
            ]
        );
        assert_eq!(log.take(), "8");
    });
}

#[test]
fn a_sim_fails_on_a_report_that_the_test_does_not_expect() {
    let mut sim = Sim::new(0);
    let picky = sim.spawn("picky", Picky::new(Log::default())).unwrap();
    picky.send(Order::Rest).unwrap();
    assert_eq!(
        sim.run().unwrap_err().to_string(),
        "agent `picky`, at 0ns: no plan applies to the message `Rest`"
    );

    sim.expect(|report| report.failure.kind() == FailureKind::NoPlan);
    picky.send(Order::Rest).unwrap();
    sim.run().unwrap();
    assert_eq!(sim.reports().len(), 1);
}

#[test]
fn a_reserved_address_serves_as_a_mock() {
    on_both(|world| {
        let mut mock = world.reserve::<Twin>("mock");
        let twin = world.spawn("twin", Twin::new(mock.addr()));
        let answer = twin.ask(());
        world.pass(secs(1));
        assert!(mock.take::<()>().is_none());
        mock.take_ask::<Name>().unwrap().1.reply("made up".into());
        assert_eq!(world.wait(answer).unwrap(), "made up");

        mock.addr().send(Name).unwrap();
        drop(mock);
        assert_eq!(world.reported().to_string(), "`Name` was not delivered: `mock` has stopped");
    });
}

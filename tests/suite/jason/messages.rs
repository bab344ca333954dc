//! Telling, asking and signalling.

use agentdsl::prelude::*;

use crate::world::{Log, on_both};

struct Ping;
struct ListSources;
struct Latest;
struct Ponder;

agent! {
    struct Bob { log: Log }

    pub belief rumour;
    pub belief number(u32);
    pub belief unheard_of(u32);

    +rumour from who => self.log.say(who),
    on ListSources => {
        self.log.say(format!("{:?}", query!(who if rumour from who).collect::<Vec<_>>()));
    }
    on Latest -> Option<u32> => query!(n if number(n)).next_back(),
    on Ponder -> u32 => { self.sleep(minutes(1)).await; 42 }
}

use bob::belief::{Number, Rumour, UnheardOf};

struct Do(fn(&Addr<Bob>));

agent! {
    struct Friend { bob: Addr<Bob> }
    on Do(deed) => deed(&self.bob),
}

#[test]
fn s07_each_source_is_heard_once_and_untell_withdraws_only_its_own() {
    on_both(|world| {
        let log = Log::default();
        let bob = world.spawn("bob", Bob::new(log.clone()));
        let [ann, cy] = ["ann", "cy"].map(|name| world.spawn(name, Friend::new(bob.clone())));
        for teller in [&ann, &ann, &cy] {
            world.wait(teller.ask(Do(|bob| bob.tell(Rumour).unwrap()))).unwrap();
        }
        world.wait(ann.ask(Do(|bob| bob.untell(Rumour).unwrap()))).unwrap();
        world.wait(bob.ask(ListSources)).unwrap();
        assert_eq!(log.take(), "ann, cy, [cy]");
    });
}

agent! {
    struct Asker { log: Log, bob: Addr<Bob> }

    start => {
        for n in [1, 2, 10] {
            self.bob.tell(Number(n))?;
        }
        let all: Vec<u32> = self.bob.ask_facts().await?.into_iter().map(|Number(n)| n).collect();
        let unknown = self.bob.ask_facts::<UnheardOf>().await?;
        let slow = self.bob.ask(Ponder).within(secs(1)).await;
        self.log.say(all[0]);
        self.log.say(format!("{all:?}"));
        self.log.say(!unknown.is_empty());
        self.log.say(if slow.is_err() { "timeout" } else { "answer" });

        let latest = self.bob.ask(Latest).await?;
        self.log.say(format!("latest {latest:?}"));
    }
}

/// Jason: 10, [10, 2, 1], false, timeout. Rule 1.
#[test]
fn s25_asking_gives_the_facts_oldest_first_or_none_or_a_timeout() {
    on_both(|world| {
        let log = Log::default();
        let bob = world.spawn("bob", Bob::new(log.clone()));
        world.spawn("ann", Asker::new(log.clone(), bob));
        world.pass(hours(1));
        assert_eq!(log.take(), "1, [1, 2, 10], false, timeout, latest Some(10)");
    });
}

struct Count;

agent! {
    struct Signalled { log: Log }

    pub belief ping;

    on Ping => self.log.say("ping"),
    +ping => self.log.say("told"),
    on Count => self.log.say(query!(ping).count()),
}

#[test]
fn s26_a_signal_is_a_message_which_runs_its_plan_each_time_and_is_not_stored() {
    on_both(|world| {
        let log = Log::default();
        let bob = world.spawn("bob", Signalled::new(log.clone()));
        bob.send(Ping).unwrap();
        bob.send(Ping).unwrap();
        world.wait(bob.ask(Count)).unwrap();
        assert_eq!(log.take(), "ping, ping, 0");

        bob.tell(signalled::belief::Ping).unwrap();
        bob.tell(signalled::belief::Ping).unwrap();
        world.wait(bob.ask(Count)).unwrap();
        assert_eq!(log.take(), "told, 1");
    });
}

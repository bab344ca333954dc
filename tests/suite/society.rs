//! Agents among agents: sharing beliefs and goals, the directory, and each other's lives.

use agentdsl::prelude::*;
use agentdsl::{Ended, Exit, Provider, SpawnError};

use crate::world::{Log, World, everywhere, on_both};

/// Has an agent run some code, so that it is the sender of whatever that sends.
struct Do<A>(Box<dyn FnOnce(&mut A) + Send>);

fn run<A>(world: &mut World, agent: &Addr<A>, deed: impl FnOnce(&mut A) + Send + 'static)
where
    A: agentdsl::Accepts<Do<A>, Reply = ()>,
{
    world.wait(agent.ask(Do(Box::new(deed)))).unwrap();
}

struct WhoAmI;
struct Secret;

agent! {
    struct Clerk { log: Log, boss: Peer }

    pub belief strike;
    pub belief closed(u32);
    pub belief price(char): u32;
    pub rule cheap(item: char) if price(item, p), p < 10;
    pub goal serve(n: u32) -> String;

    +strike => self.log.say("+strike"),
    -strike => self.log.say("-strike"),
    +closed(road) from who => self.log.say(format!("+{road} {who}")),
    -closed(road) from who => self.log.say(format!("-{road} {who}")),

    +!serve(0) => fail!("nothing to serve"),
    +!serve(n) from who => format!("{n} for {who}"),
    on WhoAmI from who -> Peer => who,
    on Secret from self.boss -> bool => true,
    on Secret -> bool => false,
    on Do(deed): Do<Clerk> => deed(self),
}

use clerk::belief::{Cheap, Closed, Price, Strike};

agent! {
    struct Citizen { log: Log, clerk: Addr<Clerk> }

    pub goal visit;

    +!visit => {
        let served = self.clerk.achieve(clerk::goal::Serve { n: 2 }).await?;
        let trusted = self.clerk.ask(Secret).await?;
        let me = self.clerk.ask(WhoAmI).await?;
        self.log.say(format!("{served} {trusted} {}", me == self.addr()));
    }
    on Do(deed): Do<Citizen> => deed(self),
}

struct Town {
    log: Log,
    clerk: Addr<Clerk>,
    ann: Addr<Citizen>,
    cy: Addr<Citizen>,
}

impl Town {
    /// What has been said, once the clerk has read its mail.
    fn said(&self, world: &mut World) -> String {
        run(world, &self.clerk, |_| {});
        self.log.take()
    }
}

fn in_town(test: impl Fn(&mut World, &Town)) {
    everywhere(|world| {
        let (log, boss) = (Log::default(), world.reserve::<Citizen>("ann"));
        let clerk = world.spawn("clerk", Clerk::new(log.clone(), boss.addr().peer()));
        let ann = boss.spawn(Citizen::new(log.clone(), clerk.clone())).unwrap();
        let cy = world.spawn("cy", Citizen::new(log.clone(), clerk.clone()));
        test(world, &Town { log, clerk, ann, cy });
    });
}

#[test]
fn a_fact_stays_while_anyone_supports_it() {
    in_town(|world, town| {
        run(world, &town.ann, |ann| ann.clerk.tell(Strike).unwrap());
        run(world, &town.cy, |cy| cy.clerk.tell(Strike).unwrap());
        run(world, &town.ann, |ann| ann.clerk.untell(Strike).unwrap());
        town.clerk.untell(Strike).unwrap();
        assert_eq!(town.said(world), "+strike");
        run(world, &town.cy, |cy| cy.clerk.untell(Strike).unwrap());
        assert_eq!(town.said(world), "-strike");
    });
}

#[test]
fn a_plan_that_asks_who_hears_of_every_source() {
    in_town(|world, town| {
        run(world, &town.ann, |ann| ann.clerk.tell(Closed(1)).unwrap());
        run(world, &town.cy, |cy| cy.clerk.tell(Closed(1)).unwrap());
        town.clerk.tell(Closed(1)).unwrap();
        run(world, &town.clerk, |clerk| clerk.believe_closed(1));
        run(world, &town.cy, |cy| cy.clerk.untell(Closed(1)).unwrap());
        assert_eq!(town.said(world), "+1 ann, +1 cy, +1 outside, +1 clerk, -1 cy");

        run(world, &town.clerk, |clerk| clerk.forget_closed(None));
        assert_eq!(town.said(world), "-1 ann, -1 outside, -1 clerk");
        assert_eq!(world.wait(town.clerk.ask_facts::<Closed>()).unwrap(), []);
    });
}

#[test]
fn a_told_value_replaces_another_whose_teller_then_has_no_say() {
    in_town(|world, town| {
        run(world, &town.ann, |ann| ann.clerk.tell(Price('a', 20)).unwrap());
        run(world, &town.cy, |cy| cy.clerk.tell(Price('a', 5)).unwrap());
        run(world, &town.ann, |ann| ann.clerk.untell(Price('a', 20)).unwrap());
        assert_eq!(world.wait(town.clerk.ask_facts::<Price>()).unwrap(), [Price('a', 5)]);
    });
}

#[test]
fn a_rule_can_be_asked_and_a_tell_never_overtakes_an_untell() {
    in_town(|world, Town { clerk, .. }| {
        for fact in [Price('a', 1), Price('b', 50), Price('c', 2)] {
            clerk.tell(fact).unwrap();
        }
        clerk.untell(Price('a', 1)).unwrap();
        clerk.tell(Price('a', 1)).unwrap();
        assert_eq!(world.wait(clerk.ask_facts::<Cheap>()).unwrap(), [Cheap('c'), Cheap('a')]);
    });
}

#[test]
fn goals_and_messages_know_their_sender() {
    in_town(|world, town| {
        world.wait(town.ann.achieve(citizen::goal::Visit)).unwrap();
        world.wait(town.cy.achieve(citizen::goal::Visit)).unwrap();
        assert_eq!(town.said(world), "2 for ann true true, 2 for cy false true");
        let served = world.wait(town.clerk.achieve(clerk::goal::Serve { n: 1 }));
        assert_eq!(served.unwrap(), "1 for outside");
    });
}

#[test]
fn a_requested_goal_fails_to_its_requester_or_else_is_reported() {
    in_town(|world, town| {
        let failure = world.wait(town.clerk.achieve(clerk::goal::Serve { n: 0 })).unwrap_err();
        assert_eq!(failure.cause().to_string(), "nothing to serve");
        assert!(world.reports().is_empty());

        drop(town.clerk.achieve(clerk::goal::Serve { n: 0 }));
        town.said(world);
        assert_eq!(world.reported().stack()[0].goal, "serve");
    });
}

#[derive(Clone)]
struct News(&'static str);
struct Quote;
struct Crash;

agent! {
    struct Baker { log: Log, price: u32 }

    start => self.register("bread"),
    stop => self.log.say(format!("{} closes", self.name())),
    on News(news) => self.log.say(format!("{} hears {news}", self.name())),
    on Quote -> u32 => self.price,
    on Crash => panic!("the oven"),
    on Do(deed): Do<Baker> => deed(self),
}

struct Cheapest;

agent! {
    struct Mayor { log: Log }

    on Provider::Arrived { service, who } => self.log.say(format!("+{service} {who}")),
    on Provider::Left { service, who } => self.log.say(format!("-{service} {who}")),
    on Ended { who, exit: Exit::Stopped } => self.log.say(format!("{who} stopped")),
    on Ended { who, .. } => self.log.say(format!("{who} panicked")),
    on Cheapest -> Option<u32> => {
        let bakers = self.find_replying::<Quote, u32>("bread");
        join_all(bakers.iter().map(|baker| baker.ask(Quote))).await?.into_iter().min()
    }
    on Do(deed): Do<Mayor> => deed(self),
}

fn bakers<const N: usize>(world: &World, log: &Log, all: [(&str, u32); N]) -> [Addr<Baker>; N] {
    all.map(|(name, price)| world.spawn(name, Baker::new(log.clone(), price)))
}

#[test]
fn a_subscriber_hears_of_present_providers_arrivals_and_every_kind_of_departure() {
    on_both(|world| {
        let (log, aside) = (Log::default(), Log::default());
        let mayor = world.spawn("mayor", Mayor::new(log.clone()));
        let [a] = bakers(world, &aside, [("a", 1)]);
        run(world, &mayor, |mayor| mayor.subscribe("bread"));
        let [b, c] = bakers(world, &aside, [("b", 1), ("c", 1)]);
        run(world, &a, |a| a.register("bread"));
        run(world, &a, |a| a.register("cake"));
        run(world, &a, |a| a.deregister("bread"));
        b.stop();
        world.wait(b.ended());
        c.send(Crash).unwrap();
        world.pass(secs(1));
        assert_eq!(log.take(), "+bread a, +bread b, +bread c, -bread a, -bread b, -bread c");
        assert_eq!(world.reported().kind(), FailureKind::Panicked);
    });
}

#[test]
fn finding_gives_the_providers_that_accept_the_message() {
    everywhere(|world| {
        let log = Log::default();
        let mayor = world.spawn("mayor", Mayor::new(log.clone()));
        assert_eq!(world.wait(mayor.ask(Cheapest)).unwrap(), None);
        let [_, b] = bakers(world, &log, [("a", 7), ("b", 3)]);
        run(world, &mayor, |mayor| {
            mayor.register("bread");
            mayor.log.say(format!("{:?}", mayor.providers("bread")));
            mayor.log.say(format!("{:?}", mayor.find::<News>("bread")));
            mayor.log.say(format!("{:?}", mayor.find_agents::<Mayor>("bread")));
        });
        assert_eq!(log.take(), "[mayor, a, b], [a, b], [mayor]");
        assert_eq!(world.wait(mayor.ask(Cheapest)).unwrap(), Some(3));
        b.stop();
        world.wait(b.ended());
        assert_eq!(world.wait(mayor.ask(Cheapest)).unwrap(), Some(7));
    });
}

#[test]
fn a_broadcast_reaches_every_other_provider_and_names_one_that_cannot_take_it() {
    on_both(|world| {
        let log = Log::default();
        let mayor = world.spawn("mayor", Mayor::new(log.clone()));
        let [a, _] = bakers(world, &log, [("a", 1), ("b", 1)]);
        run(world, &a, |a| assert_eq!(a.broadcast("bread", News("rain")).unwrap(), 1));
        run(world, &mayor, |mayor| mayor.register("bread"));
        run(world, &a, |a| {
            let failure = a.broadcast("bread", News("sun")).unwrap_err();
            assert!(failure.to_string().contains("`mayor`"), "{failure}");
        });
        world.pass(secs(1));
        assert_eq!(log.take(), "b hears rain, b hears sun");
    });
}

#[test]
fn an_agent_spawns_watches_and_stops_another() {
    everywhere(|world| {
        let log = Log::default();
        let mayor = world.spawn("mayor", Mayor::new(log.clone()));
        let (give, take) = std::sync::mpsc::channel();
        run(world, &mayor, move |mayor| {
            let baker = mayor.spawn("a", Baker::new(mayor.log.clone(), 1)).unwrap();
            assert_eq!(mayor.providers("bread"), [baker.peer()]);
            let twin = mayor.spawn("a", Baker::new(mayor.log.clone(), 2));
            assert!(matches!(twin, Err(SpawnError::NameTaken(_))));
            baker.send(News("last orders")).unwrap();
            mayor.lookup("a").unwrap().stop();
            give.send(baker).unwrap();
        });
        let baker = take.recv().unwrap();
        world.wait(baker.ended());
        // Watching one that has already ended is no way to miss the news.
        run(world, &mayor, move |mayor| mayor.watch(baker));
        run(world, &mayor, |mayor| assert_eq!(mayor.lookup("a"), None));
        assert_eq!(log.take(), "a hears last orders, a closes, a stopped");
    });
}

#[test]
fn a_watcher_is_told_how_each_agent_ended() {
    on_both(|world| {
        let log = Log::default();
        let mayor = world.spawn("mayor", Mayor::new(log.clone()));
        let [a, b] = bakers(world, &log, [("a", 1), ("b", 1)]);
        for baker in [a.clone(), b.clone()] {
            run(world, &mayor, |mayor| mayor.watch(baker));
        }
        run(world, &a, |a| a.stop());
        world.pass(secs(1));
        b.send(Crash).unwrap();
        world.pass(secs(1));
        assert_eq!(log.take(), "a closes, a stopped, b panicked");
        assert_eq!(world.reported().kind(), FailureKind::Panicked);
    });
}

#[tokio::test(start_paused = true)]
async fn a_system_has_ended_when_its_last_agent_has() {
    let (system, log) = (System::new(), Log::default());
    let [a, b, _] =
        ["a", "b", "c"].map(|name| system.spawn(name, Baker::new(log.clone(), 1)).unwrap());
    a.stop();
    assert!(system.ended().within(hours(1)).await.is_err());
    assert_eq!((log.take(), system.population()), ("a closes".into(), 2));

    b.send(Do(Box::new(|b: &mut Baker| b.stop_all()))).unwrap();
    system.ended().within(hours(1)).await.unwrap();
    assert_eq!((log.take().matches("closes").count(), system.population()), (2, 0));
}

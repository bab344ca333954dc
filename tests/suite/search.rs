//! The search for bad runs, and the faults that it varies.

use std::error::Error;

use agentdsl::prelude::*;
use agentdsl::{Faults, Restarting, Search, trace};

#[derive(Debug)]
struct Read;
#[derive(Debug)]
struct Write(u32);
#[derive(Debug)]
struct Go;

agent! {
    struct Account { balance: u32 = 0 }
    on Read -> u32 => self.balance,
    on Write(balance) => self.balance = balance,
}

// The planted bug: it reads and then writes, and another teller may come in between.
agent! {
    struct Teller { account: Addr<Account> }
    on Go => {
        let balance = self.account.ask(Read).await?;
        self.account.send(Write(balance + 10))?;
    }
}

agent! {
    struct Runner { next: Recipient<Go> }
    on Go => self.next.send(Go)?,
}

/// Word reaches the second teller by a long way round, so that in turn it always comes second.
fn two_deposits(sim: &mut Sim) -> Result<(), Box<dyn Error>> {
    let account = sim.spawn("account", Account::new())?;
    let first = sim.spawn("first", Teller::new(account.clone()))?;
    let mut second: Recipient<Go> = sim.spawn("second", Teller::new(account.clone()))?.into();
    for _ in 0..6 {
        second = sim.spawn_unnamed(Runner::new(second))?.into();
    }
    first.send(Go)?;
    second.send(Go)?;
    sim.run()?;
    match sim.peek(&account).balance {
        20 => Ok(()),
        other => Err(format!("the balance is {other}").into()),
    }
}

#[test]
fn the_search_finds_an_ordering_bug_that_the_default_order_hides_and_its_seed_replays() {
    (0..200).for_each(|seed| two_deposits(&mut Sim::new(seed)).unwrap());

    let found = Search::new(0..200).run(two_deposits).unwrap_err();
    assert_eq!((&*found.cause, found.replays), ("the balance is 10", true));
    let read = || trace::received::<Read>();
    found.trace.assert_order([read(), read(), trace::received::<Write>()]);
    assert!(
        found.to_string().starts_with(&format!("the scenario fails under seed {}:", found.seed))
    );

    let again = Search::new(found.seed..found.seed + 1).run(two_deposits).unwrap_err();
    assert_eq!(again.trace.to_string(), found.trace.to_string());
}

#[test]
fn recording_changes_no_run() {
    let search = Search::new(0..0);
    let outcomes = |records| {
        Vec::from_iter((0..300).map(|seed| {
            let mut sim = search.sim(seed);
            if records {
                sim.record();
            }
            two_deposits(&mut sim).is_ok()
        }))
    };
    let plain = outcomes(false);
    assert!(plain.contains(&true) && plain.contains(&false));
    assert_eq!(plain, outcomes(true));
}

#[test]
fn a_scenario_that_depends_on_more_than_its_seed_is_said_to() {
    let mut runs = 0;
    let found = Search::new(0..5).run(|_| {
        runs += 1;
        assert_ne!(runs, 3, "the third run");
        Ok(())
    });
    let found = found.unwrap_err();
    assert_eq!((found.seed, found.replays), (2, false));
    assert!(found.cause.contains("the third run"), "{found}");
}

protocol! {
    Beacon {
        roles Tower, Ship
        parameters out id: u32 key

        Tower -> Ship: flash[out id]
    }
}

agent! {
    struct Tower;
    plays beacon::Tower;
    on enabled beacon::Flash(form) => for id in 0..100 {
        self.emit(form.clone().id(id))?;
        self.sleep(secs(1)).await;
    },
}

agent! {
    struct Ship { lateness: Vec<Duration> = Vec::new() }
    plays beacon::Ship;
    on received beacon::Flash { id } => self.lateness.push(self.now() - secs(id.into())),
}

fn lateness(faults: Faults) -> Vec<Duration> {
    let mut sim = Search::new(0..0).faults(faults).sim(1);
    let (tower, ship) =
        (sim.spawn("tower", Tower::new()).unwrap(), sim.spawn("ship", Ship::new()).unwrap());
    Space::new("sea").cast(beacon::Tower, &tower).cast(beacon::Ship, &ship).open().unwrap();
    sim.run().unwrap();
    sim.peek(&ship).lateness.clone()
}

#[test]
fn a_partition_holds_messages_until_it_ends_or_loses_those_that_are_not_sent_again() {
    let split = Faults::default().partition(0.8, secs(5));
    let held = lateness(split.clone());
    let on_time = held.iter().filter(|it| it.is_zero()).count();
    assert!(held.len() == 100 && (20..90).contains(&on_time), "{held:?}");
    assert_eq!(lateness(split.resend_after(None)), vec![Duration::ZERO; on_time]);
}

#[test]
fn a_crash_loses_the_state_and_a_restarting_agent_carries_on() {
    let faults = Faults::default().crash("account", 0.5, secs(1)..secs(2));
    let found = Search::new(0..50).faults(faults).run(|sim| {
        let account = sim.spawn("account", Restarting::new(1, Account::new))?;
        account.send(Write(10))?;
        sim.run_for(secs(3))?;
        let balance = sim.block_on(account.ask(Read))??;
        if balance == 10 { Ok(()) } else { Err(format!("the balance is {balance}").into()) }
    });
    assert_eq!(found.unwrap_err().cause, "the balance is 0");

    let mut sim = Sim::new(0);
    let account = sim.spawn("account", Account::new()).unwrap();
    sim.crash(&account);
    assert!(matches!(sim.block_on(account.ended()).unwrap(), agentdsl::Exit::Panicked(_)));
}

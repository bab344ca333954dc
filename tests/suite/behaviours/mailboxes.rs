//! What a behaviour receives, and what becomes of the mail that it does not read.

use agentdsl::Config;
use agentdsl::prelude::*;

use super::stage::{Host, Knock, on_stage};
use crate::world::Log;

#[test]
fn several_types_share_one_mailbox_in_order_of_arrival() {
    behaviour! {
        cyclic Desk for Host;
        receives knock: Knock;
        receives small: u32 if *small < 10;
        receives large: u32 if *large >= 10;
        start => agent.sleep(secs(1)).await,
        run => match self.recv().await {
            DeskMail::Knock(Knock(times)) => agent.say(format!("knock {times}")),
            DeskMail::Small(number) => agent.say(format!("small {number}")),
            DeskMail::Large(number) => agent.say(format!("large {number}")),
        }
    }
    on_stage(|stage| {
        stage.add(Desk::new());
        stage.send(30);
        stage.send(Knock(2));
        stage.send(1);
        assert_eq!(stage.after(1), "large 30@1, knock 2@1, small 1@1");
    });
}

#[test]
fn a_message_that_matches_two_templates_of_one_behaviour_arrives_once() {
    behaviour! {
        cyclic Sorter for Host;
        receives small: u32 if *small < 10;
        receives other: u32;
        run => match self.recv().await {
            SorterMail::Small(number) => agent.say(format!("small {number}")),
            SorterMail::Other(number) => agent.say(format!("other {number}")),
        }
    }
    on_stage(|stage| {
        stage.add(Sorter::new());
        stage.send(1);
        stage.send(30);
        assert_eq!(stage.after(0), "small 1@0, other 30@0");
    });
}

#[test]
fn a_template_sees_the_agent_as_it_is_and_its_own_fields_as_they_were() {
    behaviour! {
        cyclic Picky for Host { allowed: Vec<u32> }
        receives knock: Knock if self.allowed.contains(&knock.0), knock.0 > agent.level, not alarm;
        run => {
            self.allowed.clear();
            let Knock(times) = self.recv().await;
            agent.say(times);
        }
    }
    on_stage(|stage| {
        stage.add(Picky::new(vec![1, 2, 3]));
        stage.send(Knock(1));
        stage.send(Knock(4));
        stage.with(|host| host.level = 1);
        stage.send(Knock(1));
        stage.send(Knock(2));
        stage.with(Host::believe_alarm);
        stage.send(Knock(3));
        assert_eq!(stage.after(0), "1@0, 2@0");
        assert_eq!(stage.world.reports().len(), 3);
    });
}

behaviour! {
    /// Reads nothing until the host is calm.
    oneshot Idler for Host { reads: u32 }
    receives knock: Knock;
    run => {
        wait!(calm).await;
        for _ in 0..self.reads { self.recv().await; }
    }
}

#[test]
fn unread_mail_counts_towards_the_backlog() {
    let mut sim = Sim::with_config(0, Config::default().backlog(3));
    let host = sim.spawn("host", Host::new(Log::default())).unwrap();
    sim.update(&host, |host| host.add_behaviour(Idler::new(4)));
    for n in 0..3 {
        host.send(Knock(n)).unwrap();
        sim.run().unwrap();
    }
    assert!(host.send(Knock(3)).unwrap_err().is_full());

    sim.update(&host, Host::believe_calm);
    sim.block_on(host.send_when_ready(Knock(3))).unwrap().unwrap();
    sim.run().unwrap();
    assert!(sim.peek(&host).behaviours().is_empty());
}

#[test]
fn mail_left_unread_is_reported_when_the_behaviour_ends() {
    on_stage(|stage| {
        let idler = stage.add(Idler::new(1));
        stage.send(Knock(1));
        stage.send(Knock(2));
        stage.with(Host::believe_calm);
        assert_eq!(stage.join(idler), Ok(()));
        let lost = stage.world.reported();
        assert_eq!(lost.kind(), FailureKind::Undelivered);
        assert_eq!(lost.to_string(), "`Knock` was never read: the behaviour `Idler` ended");
    });
}

#[test]
fn a_shared_message_is_lost_only_if_no_copy_is_read() {
    for (reads, lost) in [([0, 0], 1), ([0, 1], 0), ([1, 0], 0)] {
        on_stage(|stage| {
            stage.add(Idler::new(reads[0]));
            stage.add(Idler::new(reads[1]));
            stage.send(Knock(1));
            stage.with(Host::believe_calm);
            stage.pass(0);
            assert_eq!((stage.running().len(), stage.world.reports().len()), (0, lost));
        });
    }
}

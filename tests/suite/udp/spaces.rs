//! Casting remote players.

use agentdsl::SpaceError;
use agentdsl::prelude::*;
use serde_json::json;

use super::rig::*;

protocol! {
    pub Briefing {
        roles Chief, Aide[1..], Clerk
        parameters in id: u64 key, out plan: String

        Chief -> Aide, Clerk: brief[in id, out plan]
    }
}

agent! {
    pub struct Chief;
    plays briefing::Chief;

    on enabled briefing::Brief(form) => self.emit(form.plan("march"))?,
}

agent! {
    pub struct Aide { log: Say }
    plays briefing::Aide;

    on received briefing::Brief { plan, .. } from who => self.log.say(format!("aide: {plan} from {who}")),
}

agent! {
    pub struct Clerk { log: Say }
    plays briefing::Clerk;

    on received briefing::Brief { plan, .. } => self.log.say(format!("clerk: {plan}")),
}

#[tokio::test]
async fn a_message_reaches_each_local_recipient_once_and_names_its_sender() {
    let (left, right) = (Host::new(quick_resends()).await, Host::new(quick_resends()).await);
    let (log, mut lines) = Lines::new();
    Space::new("staff")
        .cast_remote(briefing::Chief, right.node.at(left.node.address()))
        .cast(briefing::Aide, &right.system.spawn("aide", Aide::new(log.clone())).unwrap())
        .cast(briefing::Clerk, &right.system.spawn("clerk", Clerk::new(log)).unwrap())
        .open()
        .unwrap();
    let space = Space::new("staff")
        .cast(briefing::Chief, &left.system.spawn("chief", Chief::new()).unwrap())
        .cast_remote(briefing::Aide, left.node.at(right.node.address()))
        .cast_remote(briefing::Clerk, left.node.at(right.node.address()))
        .open()
        .unwrap();

    // Were the input sent, the other node would report it.
    space.input(briefing::Input { id: 1 }).unwrap();
    let from_chief = format!("aide: march from udp://{}", left.node.address());
    assert_eq!(lines.sorted(2).await, [&from_chief, "clerk: march"]);
    left.finish().await;
    right.finish().await;
    assert_eq!(lines.so_far(), [""; 0]);
}

#[tokio::test]
async fn a_message_between_two_remote_players_is_refused() {
    let (mut host, other) = (Host::new(no_resends()).await, Puppet::new().await);
    let remote = host.node.at(other.address());
    let _space = Space::<briefing::Protocol>::new("shop")
        .cast_remote(briefing::Chief, remote.clone())
        .cast_remote(briefing::Aide, remote.clone())
        .cast_remote(briefing::Clerk, remote)
        .open()
        .unwrap();
    let brief = message("Briefing/brief", json!({ "id": 1, "plan": "march" }));
    other.send(&host, json!([brief, message("Briefing/input", json!({ "id": 1 }))])).await;
    for report in host.reports.sorted(2).await {
        assert!(report.ends_with("does not go from a remote player to a local one"), "{report}");
    }
}

#[tokio::test]
async fn what_the_wire_could_not_tell_apart_does_not_open() {
    let (host, other) = (Host::new(no_resends()).await, Puppet::new().await);
    let aide = |name| host.system.spawn(name, Aide::new(Lines::new().0)).unwrap();
    let (ann, bob) = (aide("ann"), aide("bob"));
    let casting = || {
        Space::<briefing::Protocol>::new("staff")
            .cast_remote(briefing::Chief, host.node.at(other.address()))
            .cast_remote(briefing::Clerk, host.node.at(other.address()))
    };
    let two_aides = casting().cast_all(briefing::Aide, [&ann, &bob]).open();
    assert!(matches!(two_aides, Err(SpaceError::SeveralCasts("Aide"))));

    // A space that did not open has not taken the name.
    let space = casting().cast(briefing::Aide, &ann).open().unwrap();
    assert!(matches!(space.join(briefing::Aide, &bob), Err(SpaceError::SeveralCasts("Aide"))));
    assert_eq!(
        casting().cast(briefing::Aide, &bob).open().unwrap_err().to_string(),
        format!("there is already a space named `staff` at `udp://{}`", host.node.address())
    );
}

#[tokio::test]
async fn a_message_that_comes_before_its_recipient_has_joined_is_taken_when_it_is_resent() {
    let (mut host, chief) = (Host::new(no_resends()).await, Puppet::new().await);
    let space = Space::<briefing::Protocol>::new("shop")
        .cast_remote(briefing::Chief, host.node.at(chief.address()))
        .cast_remote(briefing::Clerk, host.node.at(chief.address()))
        .open_waiting()
        .unwrap();
    let brief = stamped(message("Briefing/brief", json!({ "id": 1, "plan": "march" })), 5, 0);
    chief.send(&host, json!([brief])).await;
    assert!(host.reports.next().await.ends_with("the space `shop` lacks a player"));

    let (log, mut lines) = Lines::new();
    space.join(briefing::Aide, &host.system.spawn("aide", Aide::new(log)).unwrap()).unwrap();
    chief.send(&host, json!([brief])).await;
    assert!(lines.next().await.starts_with("aide: march"));
    assert_eq!(chief.receive(1).await, [receipt_for(&brief)]);
}

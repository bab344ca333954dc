//! Words the verifier's findings as errors.

use super::budget::{Exhausted, STEPS};
use super::net::Action;
use super::witness::{Cause, Conflict, DeadEnd, Obstacle};
use super::{find_conflict, find_dead_end};
use crate::diagnostics::Errors;
use crate::protocol::check::Checked;
use crate::protocol::model::{Adornment, MessageId, Protocol, RoleId};

/// How many steps to show from the start of a long run, and how many from its end.
const HEAD: usize = 4;
const TAIL: usize = 10;
/// How many stuck messages to name of each kind: those that bind the output, and root causes.
const OBSTACLES: usize = 3;

/// Verifies each property that the user has not waived, and reports those that fail.
pub(in crate::protocol) fn report(checked: &Checked, errors: &mut Errors) {
    let Checked { protocol, allowed, .. } = checked;
    let mut undecided = Vec::new();
    if !allowed.not_safe {
        match find_conflict(protocol) {
            Ok(None) => {}
            Ok(Some(conflict)) => errors.push(not_safe(checked, &conflict)),
            Err(Exhausted) => undecided.push("safe"),
        }
    }
    if !allowed.not_live {
        match find_dead_end(protocol) {
            Ok(None) => {}
            Ok(Some(dead_end)) => errors.push(not_live(checked, &dead_end)),
            Err(Exhausted) => undecided.push("live"),
        }
    }
    if !undecided.is_empty() {
        errors.push(checked.place.error(
            format!(
                "protocol `{}` is too complex to verify: {} million steps did not decide whether \
                 it is {}",
                protocol.title,
                STEPS / 1_000_000,
                undecided.join(" and "),
            ),
            format!(
                "split it into separate protocols or let fewer messages race; to go on unverified, \
                 write `#[allow(not_{})]`",
                undecided.join(", not_"),
            ),
        ));
    }
}

fn not_safe(checked: &Checked, conflict: &Conflict) -> syn::Error {
    let protocol = &checked.protocol;
    let [first, second] = conflict.messages;
    let parameter = &protocol.parameters[conflict.parameter].name;
    let binder = |id| format!("`{}` in `{}`", sender(protocol, id), label(protocol, id));
    let mut error = checked.message_places[second].error(
        format!(
            "protocol `{}` is not safe: two roles can both bind `{parameter}`, {} and {}\n\
             for example:\n{}",
            protocol.title,
            binder(first),
            binder(second),
            steps(protocol, &conflict.run),
        ),
        format!(
            "let one role choose, and have the other bind `{parameter}` only on an `in` parameter \
             from that choice; to accept the risk, write `#[allow(not_safe)]`"
        ),
    );
    error.combine(checked.message_places[first].note(format!(
        "`{}` is the other message that binds `{parameter}` in `{}`",
        label(protocol, first),
        protocol.title,
    )));
    error
}

fn not_live(checked: &Checked, dead_end: &DeadEnd) -> syn::Error {
    let protocol = &checked.protocol;
    let binds_output = |obstacle: &&Obstacle| {
        let slots = &protocol.messages[obstacle.message].slots;
        slots.iter().any(|it| it.parameter == dead_end.output && it.adornment == Adornment::Out)
    };
    let obstacles = || dead_end.obstacles.iter();
    let roots = || obstacles().filter(|obstacle| obstacle.cause != Cause::Waiting);
    let mut reasons: Vec<String> = (obstacles().filter(binds_output).take(OBSTACLES))
        .chain(roots().filter(|obstacle| !binds_output(obstacle)).take(OBSTACLES))
        .map(|obstacle| reason(protocol, obstacle))
        .collect();
    if reasons.is_empty() {
        reasons
            .push("  - no message binds it; check the order of each reference's arguments".into());
    }
    let story = match dead_end.run.as_slice() {
        [] => "from the start:".to_owned(),
        run => format!("for example:\n{}\nand from then on:", steps(protocol, run)),
    };

    let output = &protocol.parameters[dead_end.output].name;
    let blamed = roots().chain(obstacles()).next();
    blamed.map_or(&checked.place, |obstacle| &checked.message_places[obstacle.message]).error(
        format!(
            "protocol `{}` is not live: an enactment can end with `{output}` unbound\n{story}\n{}",
            protocol.title,
            reasons.join("\n"),
        ),
        format!(
            "let some message bind `{output}` in that case too, or declare it `opt` if it may stay \
             unbound; to accept the risk, write `#[allow(not_live)]`"
        ),
    )
}

fn reason(protocol: &Protocol, obstacle: &Obstacle) -> String {
    let (sender, message) = (sender(protocol, obstacle.message), label(protocol, obstacle.message));
    let parameter = &protocol.parameters[obstacle.parameter].name;
    let why = match obstacle.cause {
        Cause::TooLate => format!("`{parameter}` is already bound"),
        Cause::Waiting => format!("it never learns `{parameter}`"),
        Cause::NoSource => {
            format!("nothing tells it `{parameter}` under that message's keys")
        }
    };
    format!("  - {sender} cannot send `{message}`, because {why}")
}

fn steps(protocol: &Protocol, run: &[Action]) -> String {
    let mut lines: Vec<String> = (1..)
        .zip(run)
        .map(|(number, &action)| format!("  {number}. {}", step(protocol, action)))
        .collect();
    if lines.len() > HEAD + 1 + TAIL {
        let middle = HEAD..lines.len() - TAIL;
        let gap = format!("  ... {} more steps ...", middle.len());
        lines.splice(middle, [gap]);
    }
    lines.join("\n")
}

fn step(protocol: &Protocol, action: Action) -> String {
    let role = |id: RoleId| protocol.roles[id].name.as_str();
    match action {
        Action::Send(id) => {
            let to: Vec<_> = protocol.messages[id].recipients.iter().map(|&it| role(it)).collect();
            format!("{} sends `{}` to {}", sender(protocol, id), label(protocol, id), to.join(", "))
        }
        Action::Receive(id, by) => format!("{} receives `{}`", role(by), label(protocol, id)),
        Action::ReceiveInputs(by) => format!("{} receives the protocol's inputs", role(by)),
        Action::Conflict(..) => "the two conflict".to_owned(),
    }
}

fn sender(protocol: &Protocol, message: MessageId) -> &str {
    &protocol.roles[protocol.messages[message].sender].name
}

/// The message's schema, less the title if the protocol declares it itself.
fn label(protocol: &Protocol, message: MessageId) -> &str {
    let schema = &protocol.messages[message].schema;
    schema.strip_prefix(&format!("{}/", protocol.title)).unwrap_or(schema)
}

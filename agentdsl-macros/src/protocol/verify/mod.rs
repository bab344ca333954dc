//! Decides whether a protocol is safe and live. Knows the model, and nothing of syntax or of Rust.
//!
//! # What a role knows
//!
//! A role's history holds the instances that it has sent or received. An instance *carries* its
//! `in` and `out` parameters. A *form* of a message is a choice of values for its `in` parameters.
//! Its `out` keys count as fresh values, which equal no other.
//!
//! An instance is *related* to a form if it agrees with it on each key of the form that it carries,
//! and either
//!
//! 1. it carries at least one key of the form, or
//! 2. each of its own keys is carried, with the same value, by an instance that is related already.
//!
//! **For a form, a role knows the parameters carried by the related instances in its history.** The
//! form is enabled if the role knows each `in` with that value, knows no `out` and no `nil`, and
//! has not sent it already.
//!
//! By the first case a child sees its parent, a parent sees its children, and siblings do not see
//! each other. The second follows a value that is a key elsewhere: from a complaint to its order,
//! and so to the results sent under that order. It adds nothing if all messages share a key.
//!
//! The public `in` parameters are one more instance, which reaches each role at a time of its own.
//! Its keys are those declared `key`. If it has none, the second case relates it to every form.
//!
//! A store needs one index, from a parameter that is a key of any message, and a value, to the
//! instances that carry it. To test a form, it looks up the form's keys, drops the instances that
//! disagree, and then looks up the values that the others carry, until it finds no more. A new
//! instance can affect only forms whose key values it leads to through that same index.
//!
//! # What is verified
//!
//! The runs of one enactment, in which each key has one value: a message is sent at most once, and
//! not at all once anyone has bound one of its `out` keys, since it would then open another
//! enactment. Messages arrive in any order, and none is lost.
//!
//! - **Safe**: in no run do two roles bind one parameter, in messages that share a key. To be
//!   shared, a key need be a key of only one of the two, and must not be `out` in both.
//! - **Live**: every run that can go no further has bound every public `out` parameter.
//!
//! The verdict says nothing of how several children of one parent interact. If they give different
//! values to a parameter that a message of the parent takes as `in`, any value that it sends
//! contradicts one of them.
//!
//! # How
//!
//! [`encode`] restates the protocol as a [`net`] of events, [`mod@search`] looks there for a run
//! that goes wrong, [`witness`] cuts that run down, and [`mod@report`] words it.

mod budget;
mod encode;
mod net;
mod report;
mod run;
mod search;
mod witness;

use self::budget::{Budget, Exhausted};
use self::encode::Encoder;
#[cfg(test)]
pub(super) use self::net::Action;
use self::net::Net;
pub(super) use self::report::report;
use self::search::{Goal, search};
pub(super) use self::witness::{Conflict, DeadEnd};
use super::model::{Exposure, Protocol};

/// A run in which two roles bind one parameter, if there is one.
pub(super) fn find_conflict(protocol: &Protocol) -> Result<Option<Conflict>, Exhausted> {
    let budget = &mut Budget::default();
    let mut encoder = Encoder::new(protocol, budget)?;
    let conflict = encoder.watch_for_conflicts()?;
    let net = encoder.finish()?;
    let run = search(&net, Goal::Reach(conflict), budget)?;
    Ok(run.map(|run| Conflict::ending(&run, &net)))
}

/// A run after which some public `out` parameter can never be bound, if there is one.
pub(super) fn find_dead_end(protocol: &Protocol) -> Result<Option<DeadEnd>, Exhausted> {
    let budget = &mut Budget::default();
    let net = Encoder::new(protocol, budget)?.finish()?;
    // One search for each output, because each depends on only a part of the protocol.
    for (output, parameter) in protocol.parameters.iter().enumerate() {
        if parameter.exposure == Exposure::Out
            && let Some(run) = search(&net, Goal::Avoid(Net::bound(output)), budget)?
        {
            return Ok(Some(DeadEnd::after(run, output, &net)));
        }
    }
    Ok(None)
}

//! Decides whether a protocol is safe and live. Knows the model, and nothing of syntax or of Rust.
//!
//! # What a role knows
//!
//! A role's history holds the instances that it has sent or received. An instance *carries* its
//! `in` and `out` parameters. A *form* of a message is a choice of values for its `in` parameters.
//! Its `out` keys count as fresh values, which equal no other.
//!
//! A *foreign key* of a message is an `in` parameter that is not a key of that message, but is a key
//! of some other, or of the inputs. The *common keys* of a form and an instance are the form's keys
//! that the instance carries, and the form's foreign keys that are keys of the instance. The two are
//! *related* if they have a common key, and agree on all of them.
//!
//! **For a form, a role knows the parameters carried by the related instances in its history.** The
//! one exception is a foreign key, which only an instance that carries one of the form's own keys
//! can supply. A form is enabled if the role knows each `in` with that value, knows no `out` and no
//! `nil`, and has not sent it already.
//!
//! So a child sees its parent, a parent sees its children, and siblings do not see each other.
//! Nothing is known by way of a key that the message does not itself carry.
//!
//! The public `in` parameters are one more instance, which reaches each role at a time of its own.
//! Its keys are those declared `key`. If it has none, it is related to every form.
//!
//! Which messages can be related, and on which keys, does not depend on values. A store can so keep
//! one index for each message and set of common keys. It finds forms by joining: first the `in`
//! keys, from any instances that carry them, then the foreign keys, then the other parameters.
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
//! [`net`] restates the protocol as events over facts that only ever become true, [`search`] looks
//! there for a run that goes wrong, [`witness`] cuts that run down, and [`report`] words it.

mod budget;
mod net;
mod report;
mod search;
mod witness;

use self::budget::{Budget, Exhausted};
use self::net::Net;
pub(super) use self::report::report;
use self::search::{Goal, search};
pub(super) use self::witness::{Conflict, DeadEnd};
use super::model::{Exposure, Protocol};

/// A run in which two roles bind one parameter, if there is one.
pub(super) fn find_conflict(protocol: &Protocol) -> Result<Option<Conflict>, Exhausted> {
    let budget = &mut Budget::default();
    let mut net = Net::new(protocol, budget)?;
    let conflict = net.watch_for_conflicts(protocol, budget)?;
    let run = search(&net, Goal::Reach(conflict), budget)?;
    Ok(run.map(|run| Conflict::ending(&run, &net)))
}

/// A run after which some public `out` parameter can never be bound, if there is one.
pub(super) fn find_dead_end(protocol: &Protocol) -> Result<Option<DeadEnd>, Exhausted> {
    let budget = &mut Budget::default();
    let net = Net::new(protocol, budget)?;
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

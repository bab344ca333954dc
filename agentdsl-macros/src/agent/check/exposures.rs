//! What an agent opens to the network: one name for each thing, and no plan open by accident.

use std::collections::BTreeMap;

use super::show;
use crate::agent::ast::{Agent, Door, Exposure, Plan, Subject, Trigger};
use crate::diagnostics::Errors;

/// Leaves one exposure for each name.
pub(super) fn check(agent: &mut Agent, errors: &mut Errors) {
    refuse_mixed_endpoints(agent, errors);
    let mut kept: Vec<Exposure> = Vec::new();
    for exposure in std::mem::take(&mut agent.exposures) {
        let (sort, subject) = exposure.subject.identity();
        let mut peers =
            kept.iter().filter(|it| it.door == exposure.door).map(|it| (it, it.subject.identity()));
        let is_renamed = |other: &String| exposure.door == Door::Remote && *other == subject;
        let clash = peers.find(|(it, (its_sort, other))| {
            *its_sort == sort && (it.name == exposure.name || is_renamed(other))
        });
        match clash.map(|(it, (_, other))| (&it.name, other)) {
            None => kept.push(exposure),
            Some((name, other)) if other != subject => errors.at(
                exposure.span,
                format!("`{other}` already goes by the name `{name}` on the network"),
                format!("give this one another, with `#[{}(\"name\")]`", exposure.door.word()),
            ),
            Some((name, _)) if *name != exposure.name => errors.at(
                exposure.span,
                format!("`{subject}` already goes by the name `{name}` on the network"),
                format!("write `#[remote({name:?})]` here too"),
            ),
            Some(_) => {}
        }
    }
    for plan in &agent.plans {
        let Trigger::Message { ty, .. } = &plan.trigger else { continue };
        let identity = ("message", show(ty));
        let mut reaching = kept.iter().filter(|it| it.subject.identity() == identity);
        if let Some(Exposure { door, .. }) = reaching.find(|it| !plan.doors.contains(&it.door)) {
            let (ty, mark) = (&identity.1, door.word());
            errors.at(
                plan.span,
                format!(
                    "`{ty}` can come from the network, and this plan for it is not `#[{mark}]`"
                ),
                "mark it too, or give it a type of message of its own",
            );
        }
    }
    agent.exposures = kept;
}

/// A plan is chosen by its message's type, so each endpoint of that type reaches all of its plans.
fn refuse_mixed_endpoints(agent: &Agent, errors: &mut Errors) {
    let mut names: BTreeMap<String, Vec<&Exposure>> = BTreeMap::new();
    for endpoint in agent.exposures.iter().filter(|it| it.door == Door::Endpoint) {
        names.entry(endpoint.subject.identity().1).or_default().push(endpoint);
    }
    for (ty, marks) in names {
        let is_marked = |plan: &&Plan| {
            matches!(&plan.trigger, Trigger::Message { ty: own, .. } if show(own) == ty)
                && plan.doors.contains(&Door::Endpoint)
        };
        let plans = agent.plans.iter().filter(is_marked).count();
        let misses_a_plan = |name: &str| marks.iter().filter(|it| it.name == name).count() < plans;
        if marks.iter().any(|mark| misses_a_plan(&mark.name))
            && let Some(other) = marks.iter().find(|mark| mark.name != marks[0].name)
        {
            let first = &marks[0].name;
            errors.at(
                other.span,
                format!("the endpoint `{first}` takes `{ty}` too, so either could run either plan"),
                format!("give each a type of its own, such as `struct Name({ty});`"),
            );
        }
    }
}

impl Subject {
    /// Its sort, each of which has its own names on the network, and its name in the program.
    fn identity(&self) -> (&'static str, String) {
        match self {
            Self::Message(ty) => ("message", show(ty)),
            Self::Goal(name) => ("goal", name.to_string()),
            Self::Relation(name) => ("belief", name.to_string()),
        }
    }
}

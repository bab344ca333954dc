//! Protocol messages, as a trace shows them.

use super::instance::Instance;
use super::store::Happening;
use crate::Peer;
use crate::show::shown;
use crate::trace::context::{self, Context};
use crate::trace::{EventId, Step, What, hooks};

/// Makes the event for something that happened in `outer`, and has what it raises follow from it.
/// All that one message brings about follows from its being `observed`, and not from each other.
#[cold]
pub(super) fn note(happening: &Happening, outer: Context, observed: &mut Option<EventId>) {
    context::follow(observed.or(outer.cause));
    match happening {
        Happening::Received(it) => {
            let from = it.schema().sender.map_or(Peer(None), |role| player(it, role));
            context::replace(outer);
            hooks::leading(None, What::Observed { step: step(it), from });
            *observed = context::get().cause;
        }
        Happening::Enabled(it) => hooks::leading(None, What::Enabled { step: step(it) }),
        Happening::Bound(..) | Happening::Completed(_) => {}
    }
}

#[cold]
pub(super) fn note_emitted(instance: &Instance) {
    let to = instance.schema().recipients.iter().map(|role| player(instance, *role)).collect();
    hooks::leading(hooks::place(), What::Emitted { step: step(instance), to });
}

fn player(instance: &Instance, role: usize) -> Peer {
    instance.cast.players[role].port.peer()
}

fn step(instance: &Instance) -> Step {
    let (space, message) = (&instance.cast.space, instance.schema());
    let name = |parameter: usize| space.schema.parameters[parameter].name;
    let key =
        |(key, value)| (name(key), shown(&std::fmt::from_fn(|f| (space.print_key)(key)(value, f))));
    Step {
        message: message.name,
        space: space.name.clone(),
        keys: instance.keys().map(key).collect(),
        binds: message.outs().map(name).collect(),
    }
}

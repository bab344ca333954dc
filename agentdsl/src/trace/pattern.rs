//! Descriptions of events, to look for in a trace.

use std::fmt;

use super::{Ending, Event, What};
use crate::Peer;
use crate::protocol::typed::{Protocol, Role, Sendable};
use crate::show::TypeName;

/// A test on an [`Event`], with words for it in a failed assertion.
#[must_use]
pub struct Pattern {
    words: String,
    test: Box<dyn Fn(&Event) -> bool>,
}

impl Pattern {
    /// Whether the event passes.
    #[must_use]
    pub fn matches(&self, event: &Event) -> bool {
        (self.test)(event)
    }

    /// Only this agent's.
    pub fn by(self, agent: impl Into<Peer>) -> Self {
        let agent = agent.into();
        self.and(format!("by {agent}"), move |event| event.agent == agent)
    }

    /// Only what goes to this agent.
    pub fn to(self, agent: impl Into<Peer>) -> Self {
        let agent = agent.into();
        self.and(format!("to {agent}"), move |event| match &event.what {
            What::Sent { to, .. } | What::Answered { to, .. } => *to == agent,
            What::Emitted { to, .. } => to.contains(&agent),
            _ => false,
        })
    }

    /// Only those whose [`What`] prints with this text in it.
    pub fn containing(self, text: impl Into<String>) -> Self {
        let text = text.into();
        self.and(format!("containing {text:?}"), move |event| {
            event.what.to_string().contains(&text)
        })
    }

    fn and(self, words: String, test: impl Fn(&Event) -> bool + 'static) -> Self {
        matching(format!("{} {words}", self.words), move |event| self.matches(event) && test(event))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words)
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Any event that passes the test.
pub fn matching(words: impl Into<String>, test: impl Fn(&Event) -> bool + 'static) -> Pattern {
    Pattern { words: words.into(), test: Box::new(test) }
}

macro_rules! typed_patterns {
    ($($(#[$doc:meta])* $name:ident: $what:pat => $item:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name<T: 'static>() -> Pattern {
            let words = format!("{} {}", stringify!($name), TypeName::of::<T>());
            matching(words, |event| matches!(&event.what, $what if $item.is::<T>()))
        }
    )*};
}

typed_patterns! {
    /// A message, a goal or a belief of this type was sent, in any manner.
    sent: What::Sent { item, .. } => item;
    /// A message of this type was taken from a mailbox.
    received: What::Received { message, .. } => message;
    /// A fact of this type came to be believed.
    believed: What::Believed { fact } => fact;
    /// A fact of this type ceased to be.
    forgot: What::Forgot { fact } => fact;
    /// A goal of this type was adopted.
    adopted: What::Adopted { goal, .. } => goal;
    /// A goal of this type was achieved.
    achieved: What::GoalEnded { goal, ending: Ending::Achieved, .. } => goal;
    /// A goal of this type failed, and did not recover.
    failed: What::GoalEnded { goal, ending: Ending::Failed(_), .. } => goal;
}

/// No plan applied to something.
pub fn no_plan() -> Pattern {
    matching("no plan", |event| matches!(event.what, What::NoPlan { .. }))
}

/// A state machine entered the state with this name.
pub fn entered(name: &'static str) -> Pattern {
    matching(
        format!("entered {name}"),
        move |event| matches!(event.what, What::Entered { state, .. } if state == name),
    )
}

fn name_of<M: Sendable>() -> &'static str {
    <M::Sender as Role>::Protocol::SCHEMA.messages[M::INDEX].name
}

/// This protocol message was sent.
pub fn emitted<M: Sendable>() -> Pattern {
    let name = name_of::<M>();
    matching(
        format!("emitted {name}"),
        move |event| matches!(&event.what, What::Emitted { step, .. } if step.message == name),
    )
}

/// This protocol message was taken in, and was no duplicate.
pub fn observed<M: Sendable>() -> Pattern {
    let name = name_of::<M>();
    matching(
        format!("observed {name}"),
        move |event| matches!(&event.what, What::Observed { step, .. } if step.message == name),
    )
}

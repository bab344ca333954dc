//! Events in words.

use std::fmt::{self, Display, Formatter, Write};
use std::panic::Location;

use super::{Ending, Event, EventId, Manner, Rejection, Shown, Step, What};
use crate::{Exit, Failure};

impl Display for Event {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?} {} {}", self.id, self.time, self.agent, self.what)?;
        self.location.iter().try_for_each(|at| write!(f, ", at {}", Line(at)))?;
        self.cause.iter().try_for_each(|cause| write!(f, ", after {cause}"))
    }
}

impl Display for EventId {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

impl Display for What {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Spawned { kind } => write!(f, "started, as a {kind}"),
            Self::Ended { exit: Exit::Stopped } => f.write_str("stopped"),
            Self::Ended { exit: Exit::Panicked(why) } => write!(f, "ended: {}", Cause(why)),
            Self::Sent { to, manner: Manner::Send, item } => write!(f, "sent {item} to {to}"),
            Self::Sent { to, manner: Manner::Ask, item } => write!(f, "asked {to} {item}"),
            Self::Sent { to, manner: Manner::Achieve, item } => {
                write!(f, "asked {to} to achieve {item}")
            }
            Self::Sent { to, manner: Manner::Tell, item } => write!(f, "told {to} {item}"),
            Self::Sent { to, manner: Manner::Untell, item } => write!(f, "untold {to} {item}"),
            Self::Received { from, message } => write!(f, "received {message} from {from}"),
            Self::Answered { to, failure: None } => write!(f, "answered {to}"),
            Self::Answered { to, failure: Some(why) } => write!(f, "failed {to}: {}", Cause(why)),
            Self::Believed { fact } => write!(f, "believed {fact}"),
            Self::Forgot { fact } => write!(f, "forgot {fact}"),
            Self::Plan { passed_over } => write!(f, "chose a plan{}", Reasons(passed_over)),
            Self::NoPlan { rejections } if rejections.is_empty() => {
                f.write_str("had no plan: no trigger matches")
            }
            Self::NoPlan { rejections } => write!(f, "had no plan{}", Reasons(rejections)),
            Self::PlanFailed { failure } => write!(f, "had a plan fail: {}", Cause(failure)),
            Self::Adopted { goal, .. } => write!(f, "adopted {goal}"),
            Self::GoalEnded { goal, ending: Ending::Achieved, .. } => write!(f, "achieved {goal}"),
            Self::GoalEnded { goal, ending: Ending::Continued, .. } => {
                write!(f, "went on from {goal}")
            }
            Self::GoalEnded { goal, ending: Ending::Cancelled, .. } => write!(f, "gave up {goal}"),
            Self::GoalEnded { goal, ending: Ending::Failed(why), .. } => {
                write!(f, "failed {goal}: {}", Cause(why))
            }
            Self::BehaviourStarted { view } => write!(f, "began {}", view.name()),
            Self::BehaviourEnded { view } => write!(f, "finished {}", view.name()),
            Self::Entered { view, state } => write!(f, "entered {state} in {}", view.name()),
            Self::Node { view, label, status, .. } => {
                write!(f, "has `{label}` {status:?} in {}", view.name())
            }
            Self::Enabled { step } => write!(f, "may emit {step}"),
            Self::Emitted { step, to } => {
                write!(
                    f,
                    "emitted {step} to {}",
                    Vec::from_iter(to.iter().map(ToString::to_string)).join(", ")
                )
            }
            Self::Observed { step, from } => write!(f, "observed {step} from {from}"),
            Self::Reported { failure } => write!(f, "reported: {}", Cause(failure)),
        }
    }
}

impl Display for Shown {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        one_line(&self.text, f)
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let keys =
            Vec::from_iter(self.keys.iter().map(|(name, value)| format!("{name} = {value}")));
        one_line(&format!("{}[{}]", self.message, keys.join(", ")), f)
    }
}

impl Display for Rejection {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is false at {}", self.part, Line(self.plan))
    }
}

struct Reasons<'a>(&'a [Rejection]);

impl Display for Reasons<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            [] => Ok(()),
            all => {
                write!(f, " ({})", Vec::from_iter(all.iter().map(ToString::to_string)).join("; "))
            }
        }
    }
}

struct Line<'a>(&'a Location<'a>);

impl Display for Line<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.0.file(), self.0.line())
    }
}

struct Cause<'a>(&'a Failure);

impl Display for Cause<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        one_line(&self.0.cause().to_string(), f)
    }
}

/// The text may be a stranger's, who must not be able to forge a line of the log.
fn one_line(text: &str, f: &mut Formatter<'_>) -> fmt::Result {
    text.chars().try_for_each(|it| f.write_char(if it.is_control() { ' ' } else { it }))
}

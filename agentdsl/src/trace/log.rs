//! The events of one run, and assertions on them.

use std::fmt;

use super::{Event, Pattern};

/// How many events a failed assertion shows.
const SHOWN: usize = 40;

/// What a [`Sim`](crate::Sim) has recorded, oldest first. It dereferences to its events, and prints
/// one on each line.
#[derive(Clone, Default)]
pub struct Trace(pub(crate) Vec<Event>);

impl Trace {
    /// The events that match.
    pub fn find(&self, pattern: Pattern) -> impl Iterator<Item = &Event> {
        self.iter().filter(move |event| pattern.matches(event))
    }

    /// The event's cause, then that one's, and so on.
    pub fn why<'a>(&'a self, event: &Event) -> impl Iterator<Item = &'a Event> + use<'a> {
        let cause_of = |event: &Event| {
            let at = self.binary_search_by_key(&event.cause?, |it| it.id).ok()?;
            self.get(at)
        };
        std::iter::successors(cause_of(event), move |event| cause_of(event))
    }

    /// The first event that matches.
    ///
    /// # Panics
    /// If there is none.
    #[track_caller]
    pub fn assert_has(&self, pattern: Pattern) -> &Event {
        match self.iter().find(|event| pattern.matches(event)) {
            Some(event) => event,
            None => panic!("expected `{pattern}`, and the trace has none\n{}", self.tail()),
        }
    }

    /// Checks that nothing matches.
    ///
    /// # Panics
    /// If something does, with its causes.
    #[track_caller]
    pub fn assert_none(&self, pattern: Pattern) {
        if let Some(event) = self.iter().find(|event| pattern.matches(event)) {
            let causes: String =
                self.why(event).take(SHOWN).map(|it| format!("\n  because {it}")).collect();
            panic!("expected no `{pattern}`, and found\n{event}{causes}");
        }
    }

    /// Checks that events match these in turn, with any others in between.
    ///
    /// # Panics
    /// If they do not.
    #[track_caller]
    pub fn assert_order(&self, patterns: impl IntoIterator<Item = Pattern>) {
        let (mut rest, mut last) = (self.iter(), "the start".to_owned());
        for pattern in patterns {
            match rest.find(|event| pattern.matches(event)) {
                Some(event) => last = event.to_string(),
                None => panic!("expected `{pattern}` after {last}\n{}", self.tail()),
            }
        }
    }

    pub(crate) fn tail(&self) -> impl fmt::Display {
        Tail(self)
    }
}

struct Tail<'a>(&'a [Event]);

impl fmt::Display for Tail<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = &self.0[self.0.len().saturating_sub(SHOWN)..];
        write!(f, "the last {} of {} events:", shown.len(), self.0.len())?;
        shown.iter().try_for_each(|event| write!(f, "\n{event}"))
    }
}

impl std::ops::Deref for Trace {
    type Target = [Event];

    fn deref(&self) -> &[Event] {
        &self.0
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|event| writeln!(f, "{event}"))
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

//! What a role can still send or receive, judging only by which messages it has seen.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use super::schema::{MessageSchema, Schema};

/// Answers kept before starting afresh. Real protocols have a few dozen states.
const REMEMBERED: usize = 4096;

/// How one enactment stands. The analysis errs only towards keeping it.
#[derive(Clone, Copy)]
pub(super) struct Prospect {
    /// The role can send and receive nothing more under these keys.
    pub finished: bool,
    /// It is a child with which the role has finished, though its parent may go on.
    pub spent: bool,
}

pub(super) struct Prospects {
    schema: &'static Schema,
    role: usize,
    known: HashMap<Vec<usize>, Prospect, RandomState>,
    question: Vec<usize>,
}

impl Prospects {
    pub(super) fn new(schema: &'static Schema, role: usize) -> Self {
        Self { schema, role, known: HashMap::default(), question: Vec::new() }
    }

    /// For the enactment that has the keys of message `level`, in which and above which the
    /// messages that `add_seen` adds are in the history.
    pub(super) fn judge(
        &mut self,
        level: usize,
        add_seen: impl FnOnce(&mut Vec<usize>),
    ) -> Prospect {
        self.question.clear();
        self.question.push(level);
        add_seen(&mut self.question);
        self.question[1..].sort_unstable();
        if let Some(prospect) = self.known.get(&self.question) {
            return *prospect;
        }
        if self.known.len() >= REMEMBERED {
            self.known.clear();
        }
        let prospect = self.analyse(&self.schema.messages[level], &self.question[1..]);
        *self.known.entry(self.question.clone()).or_insert(prospect)
    }

    fn analyse(&self, level: &MessageSchema, seen: &[usize]) -> Prospect {
        let messages = self.schema.messages;
        let ahead: Vec<_> =
            self.possible(seen).into_iter().filter(|message| message.involves(self.role)).collect();
        let seen = || seen.iter().map(|at| &messages[*at]);
        let is_inherited = |parameter| {
            seen().any(|message| !level.encloses(message) && message.carries(parameter))
        };
        let is_own = |parameter| {
            seen().any(|message| message.carries(parameter)) && !is_inherited(parameter)
        };

        let has_parent = seen().any(|message| !level.encloses(message));
        let is_leaf = !messages
            .iter()
            .any(|it| it.involves(self.role) && level.encloses(it) && !it.encloses(level));
        let needs_it = |(_, message): (usize, &MessageSchema)| {
            !level.encloses(message) && message.ins().chain(message.unknowns()).any(is_own)
        };
        let spent = has_parent
            && is_leaf
            && !ahead.iter().any(|message| level.encloses(message))
            && !self.schema.sent_by(self.role).any(needs_it);
        Prospect { finished: ahead.is_empty(), spent }
    }

    /// The messages not seen that may have been sent, or may yet be, by anyone.
    fn possible(&self, seen: &[usize]) -> Vec<&'static MessageSchema> {
        let messages = self.schema.messages;
        let mut happening: Vec<_> = seen.iter().map(|at| &messages[*at]).collect();
        let unseen = messages
            .iter()
            .enumerate()
            .filter(|(at, _)| !seen.contains(at))
            .map(|(_, message)| message);
        let mut blocked: Vec<_> = unseen
            .filter(|message| !happening.iter().any(|it| self.excludes(it, message)))
            .collect();
        let can_know = |happening: &[&MessageSchema], role, parameter| {
            happening.iter().any(|it| it.involves(role) && it.carries(parameter))
        };
        while let Some(next) = blocked.iter().position(|it| {
            it.sender.is_none_or(|sender| it.ins().all(|p| can_know(&happening, sender, p)))
        }) {
            happening.push(blocked.swap_remove(next));
        }
        happening.split_off(seen.len())
    }

    /// Whether having seen one message rules out another.
    fn excludes(&self, seen: &MessageSchema, other: &MessageSchema) -> bool {
        // Another role's `nil` proves nothing: it may have sent the message before it learnt more.
        let disabled =
            other.sender == Some(self.role) && other.unknowns().any(|it| seen.carries(it));
        let bound_already = (self.schema.safe || seen.sender == other.sender)
            && other.outs().any(|out| seen.outs().any(|it| it == out));
        seen.encloses(other) && (disabled || bound_already)
    }
}

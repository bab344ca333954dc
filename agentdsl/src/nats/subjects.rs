//! Every name that the server sees. An agent's name is in none of them.

use super::address::{Destination, is_plain};

pub(super) struct Subjects {
    pub namespace: String,
}

impl Subjects {
    /// All that the stream keeps.
    pub(super) fn stored(&self) -> String {
        format!("{}.stored.>", self.namespace)
    }

    pub(super) fn queue(&self, destination: Destination<'_>) -> String {
        match destination {
            Destination::Node(node) => format!("{}.stored.node.{node}", self.namespace),
            Destination::Service(name) => {
                format!("{}.stored.service.{}", self.namespace, escape(name))
            }
        }
    }

    /// For what one run of a node leaves to the next.
    pub(super) fn handover(&self, node: &str) -> String {
        format!("{}.stored.handover.{node}", self.namespace)
    }

    /// Reaches the node, or all who share the service, without being stored.
    pub(super) fn direct(&self, destination: Destination<'_>) -> String {
        match destination {
            Destination::Node(node) => format!("{}.node.{node}", self.namespace),
            Destination::Service(name) => format!("{}.service.{}", self.namespace, escape(name)),
        }
    }

    pub(super) fn bulletins(&self) -> String {
        format!("{}.bulletins", self.namespace)
    }

    /// Reaches any process that has the node's name.
    pub(super) fn roll(&self, node: &str) -> String {
        format!("{}.roll.{node}", self.namespace)
    }

    pub(super) fn roll_of_run(&self, node: &str, run: &str) -> String {
        format!("{}.{run}", self.roll(node))
    }
}

/// Any text as one word, which is never a wildcard and never that of another text.
pub(super) fn escape(text: &str) -> String {
    let spell =
        |byte| if is_plain(byte) { char::from(byte).into() } else { format!("={byte:02X}") };
    text.bytes().map(spell).collect()
}

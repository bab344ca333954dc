//! The procedural macros behind `agentdsl`. Depend on that crate, which documents them.

mod diagnostics;
mod protocol;

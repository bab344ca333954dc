//! The diagrams that the macros draw.

/// An agent, a state machine, a tree or a protocol, as [Mermaid](https://mermaid.js.org) text.
///
/// The macros implement it, and put a picture or a table on the type's rustdoc page, or for a
/// protocol on its module's.
///
/// ```
/// use agentdsl::{Diagram, behaviour};
///
/// behaviour! {
///     fsm Door;
///     initial Open -> Shut => Shut,
///     final Shut => {}
/// }
///
/// assert!(Door::MERMAID.starts_with("stateDiagram-v2"));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no diagram",
    note = "agents, `fsm` and `tree` behaviours, and each protocol's `Protocol` type have one"
)]
pub trait Diagram {
    /// The diagram, one statement a line, with no code fence around it.
    const MERMAID: &'static str;
}

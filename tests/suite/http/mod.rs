//! Agents as web services, on real sockets.

mod access;
mod agents;
mod calls;
mod delivery;
#[cfg(feature = "rdf")]
mod greenhouse;
#[cfg(feature = "rdf")]
mod linked_data;
mod rig;

#[test]
fn a_message_without_serde_is_reported_where_its_agent_is_registered() {
    trybuild::TestCases::new().compile_fail("tests/suite/http/ui/*.rs");
}

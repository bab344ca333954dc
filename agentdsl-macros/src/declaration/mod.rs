//! What `agent!` and `behaviour!` have in common outside plans: items, attributes and fields.

pub(crate) mod cfg;
pub(crate) mod fields;
pub(crate) mod fragments;
pub(crate) mod item;

//! Protocols at run time.

pub(crate) mod roles;

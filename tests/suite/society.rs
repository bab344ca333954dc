//! society

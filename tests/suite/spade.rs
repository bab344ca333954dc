//! spade

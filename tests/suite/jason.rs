//! jason

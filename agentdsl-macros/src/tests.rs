//! The macros, run in-process.

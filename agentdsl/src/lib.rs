//! Multi-agent systems in Rust.

//! What every transport has in common, over one of the test's own that is only a channel.

mod mail;
mod refusals;
mod roles;
mod wire;

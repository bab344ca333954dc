//! Addresses, mailboxes and replies: how anything reaches an agent.

pub(crate) mod abroad;
pub(crate) mod address;
pub(crate) mod buffers;
pub(crate) mod cell;
pub(crate) mod envelope;
pub(crate) mod error;
pub(crate) mod handle;
pub(crate) mod identity;
mod lapsing;
pub(crate) mod letter;
pub(crate) mod peer;
pub(crate) mod port;
pub(crate) mod recipient;
pub(crate) mod reply;
pub(crate) mod reserved;

//! Reads and writes users' values. An address among them travels as its text.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde::de::{DeserializeOwned, Error as _};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::{RawValue, to_raw_value};

use super::exchange::Exchange;
use crate::show::TypeName;
use crate::{Addr, Agent, Peer, Recipient};

thread_local! {
    /// The network that a value is being read from or written for.
    static CONTEXT: RefCell<Option<Arc<Exchange>>> = const { RefCell::new(None) };
}

impl Exchange {
    /// Runs users' serde code, where a panic must not take the node down. `None` if it panicked.
    pub(super) fn in_context<T>(&self, code: impl FnOnce() -> T) -> Option<T> {
        let outer = CONTEXT.replace(Some(self.shared()));
        let result = catch_unwind(AssertUnwindSafe(code));
        CONTEXT.set(outer);
        result.ok()
    }

    pub(super) fn write<T: Serialize>(&self, value: &T) -> Result<Box<RawValue>, String> {
        let written =
            self.in_context(|| to_raw_value(value)).ok_or("the code that writes it panicked")?;
        written.map_err(|why| format!("it cannot be written as JSON: {why}"))
    }

    pub(super) fn read<T: DeserializeOwned>(&self, json: &RawValue) -> Result<T, String> {
        let read = self
            .in_context(|| serde_json::from_str(json.get()))
            .ok_or("the code that reads it panicked")?;
        read.map_err(|why| format!("it is ill-formed: {why}"))
    }
}

const OFF_THE_NETWORK: &str = "an agent's address has a meaning only in a message on a network";

fn read<'de, D: Deserializer<'de>>(deserializer: D, kind: Option<&str>) -> Result<Peer, D::Error> {
    let address = String::deserialize(deserializer)?;
    let exchange =
        CONTEXT.with_borrow(Clone::clone).ok_or_else(|| D::Error::custom(OFF_THE_NETWORK))?;
    exchange
        .peer_at(&address, kind)
        .map_err(|why| D::Error::custom(format!("`{address}` is no address: {why}")))
}

impl Serialize for Peer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let exchange =
            CONTEXT.with_borrow(Clone::clone).ok_or_else(|| S::Error::custom(OFF_THE_NETWORK))?;
        let none = || S::Error::custom(format!("`{self}` has no address on this network"));
        exchange.address_of(self).ok_or_else(none)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Peer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read(deserializer, None)
    }
}

impl<A: Agent> Serialize for Addr<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.peer().serialize(serializer)
    }
}

impl<'de, A: Agent> Deserialize<'de> for Addr<A> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let peer = read(deserializer, Some(A::NAME))?;
        peer.addr().ok_or_else(|| D::Error::custom(format!("`{peer}` is not a `{}`", A::NAME)))
    }
}

impl<M: Send + 'static, R: Send + 'static> Serialize for Recipient<M, R> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.peer().serialize(serializer)
    }
}

impl<'de, M: Send + 'static, R: Send + 'static> Deserialize<'de> for Recipient<M, R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match read(deserializer, None)? {
            // A node that only passes the address on need not know the type.
            Peer(Some(cell)) if cell.identity().abroad().is_some() => Ok(Self::distant(cell)),
            // Or else its sender could have a marked plan pass a message to one that is not.
            local
                if !CONTEXT.with_borrow(|it| {
                    it.iter().any(|it| it.catalogue().is_marked::<M>(&local))
                }) =>
            {
                Err(D::Error::custom(format!(
                    "`{local}` does not mark `{}` as `#[remote]`",
                    TypeName::of::<M>()
                )))
            }
            local => local.replying().map_err(|why| D::Error::custom(why.cause())),
        }
    }
}

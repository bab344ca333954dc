//! An agent of any type.

use std::any::{Any, TypeId};
use std::fmt;
use std::future::Future;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::cell::{AnyCell, Awaited, Cell, wait_for};
use crate::show::TypeName;
use crate::trace::{What, hooks};
use crate::{Addr, Agent, Failure, FailureKind, Recipient, Report};

/// Some agent, or the outside: what `from who` binds.
///
/// It compares equal to the [`Addr`] and the [`Recipient`]s of the same agent, and can be a
/// belief's key.
#[derive(Clone)]
pub struct Peer(pub(crate) Option<Arc<dyn AnyCell>>);

/// How an agent ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Exit {
    /// It was stopped.
    Stopped,
    /// It panicked.
    Panicked(Failure),
}

/// Sent to an agent that called [`Agent::watch`].
#[derive(Clone, Debug)]
pub struct Ended {
    /// The agent that ended.
    pub who: Peer,
    /// How.
    pub exit: Exit,
}

impl Peer {
    /// The agent's name: its type's if it has none, and `"outside"` for ordinary code.
    #[must_use]
    pub fn name(&self) -> &str {
        self.0.as_ref().map_or("outside", |cell| cell.name())
    }

    /// Whether this is an agent that still takes mail. A remote one does while its network is open.
    #[must_use]
    pub fn is_alive(&self) -> bool {
        match self.abroad() {
            Some(abroad) => !abroad.route.is_closed(),
            None => self.0.as_ref().is_some_and(|cell| !cell.is_closed()),
        }
    }

    /// Its typed address, if it is an `A`.
    #[must_use]
    pub fn addr<A: Agent>(&self) -> Option<Addr<A>> {
        let cell = self.0.clone()?;
        if self.abroad().is_some_and(|abroad| abroad.kind.as_deref() == Some(A::NAME)) {
            return cell.identity().of_stand_in().map(Cell::new).map(Addr);
        }
        (cell as Arc<dyn Any + Send + Sync>).downcast().ok().map(Addr)
    }

    /// A way to send it `M`.
    ///
    /// # Errors
    /// If it does not accept `M`.
    pub fn recipient<M: Send + 'static>(&self) -> Result<Recipient<M>, Failure> {
        self.replying()
    }

    /// A way to ask it `M` and get `R`.
    ///
    /// # Errors
    /// If it does not accept `M`, or answers with another type.
    pub fn replying<M: Send + 'static, R: Send + 'static>(
        &self,
    ) -> Result<Recipient<M, R>, Failure> {
        let found = self.0.clone().and_then(|cell| match self.abroad() {
            None => cell.port(TypeId::of::<Recipient<M, R>>())?.downcast().ok().map(|port| *port),
            Some(abroad) => (abroad.route.carries(self, TypeId::of::<M>(), TypeId::of::<R>()))
                .then(|| Recipient::distant(cell)),
        });
        found.ok_or_else(|| {
            let hint = self.abroad().map_or("", |_| " that this node knows of: mark its plan `#[remote]`, and pass its type to `know`");
            let text = format!("`{self}` is not a `{}`{hint}", TypeName::of::<Recipient<M, R>>());
            Failure::new(FailureKind::Undelivered, text)
        })
    }

    /// Sends a message to an agent whose type is known only at run time.
    ///
    /// # Errors
    /// If it does not accept `M`, has stopped, or is full.
    #[track_caller]
    pub fn send<M: Send + 'static>(&self, message: M) -> Result<(), Failure> {
        let sent = self.recipient()?.send(message);
        sent.map_err(|refused| Failure::new(FailureKind::Undelivered, refused))
    }

    /// Asks it to stop once it has handled the mail that it already has. A remote agent
    /// cannot be stopped from here, and trying is reported.
    pub fn stop(&self) {
        self.local("stopped").iter().for_each(|cell| cell.request_stop());
    }

    /// Its cell, for something that cannot be done to a remote agent.
    pub(crate) fn local(&self, done: &str) -> Option<Arc<dyn AnyCell>> {
        if self.abroad().is_none() {
            return self.0.clone();
        }
        let text = format!("`{self}` is in another process, so it cannot be {done} from here");
        self.report(Failure::new(FailureKind::Undelivered, text));
        None
    }

    /// Waits for it to end. The end of a remote agent cannot be seen, and trying is reported.
    pub fn ended(&self) -> impl Future<Output = Exit> + Send + use<> {
        let cell = self.local("watched");
        async move {
            let Some(cell) = cell else { return std::future::pending().await };
            wait_for(cell.clone(), Awaited::End).await;
            cell.exit().unwrap_or(Exit::Stopped)
        }
    }

    /// Unique within one world, and the same in every run of a `Sim`.
    pub(crate) fn id(&self) -> u64 {
        self.0.as_ref().map_or(0, |cell| cell.identity().id)
    }

    #[inline]
    pub(crate) fn address(&self) -> usize {
        self.0.as_ref().map_or(0, |cell| Arc::as_ptr(cell).addr())
    }

    #[inline]
    pub(crate) fn is_at<T: ?Sized>(&self, cell: &T) -> bool {
        self.0.as_deref().is_some_and(|own| std::ptr::addr_eq(own, cell))
    }

    #[cold]
    pub(crate) fn report(&self, failure: Failure) {
        crate::runtime::turn::with(|turn| turn.reported.set(Some(failure.kind())));
        if let Some(cell) = &self.0 {
            if hooks::is_heard(cell.identity()) {
                hooks::about(self, failure.location(), What::Reported { failure: failure.clone() });
            }
            let driver = &cell.identity().world.driver;
            let report = Report { agent: self.clone(), time: driver.now(), failure };
            // A handler's panic has been printed by the hook, and is no fault of the agent's.
            drop(std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| driver.report(report))));
        }
    }
}

impl PartialEq for Peer {
    fn eq(&self, other: &Self) -> bool {
        self.address() == other.address()
            || (self.abroad().is_some() && other.abroad().is_some() && self.id() == other.id())
    }
}

impl Eq for Peer {}

/// The order of spawning.
impl Ord for Peer {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        // A remote agent may have several cells, and its id is unique among all worlds.
        let place = |it: &Self| (it.id(), if it.abroad().is_some() { 0 } else { it.address() });
        place(self).cmp(&place(other))
    }
}

impl PartialOrd for Peer {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Peer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(cell) if cell.identity().name.is_none() => {
                f.pad(&format!("{}#{}", cell.name(), self.id()))
            }
            _ => f.pad(self.name()),
        }
    }
}

impl fmt::Debug for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Makes a typed address print, compare and hash as its [`Peer`] does.
macro_rules! behaves_as_peer {
    ($name:ident<$($param:ident: $bound:path),*>) => {
        impl<$($param: $bound + 'static),*> From<&$name<$($param),*>> for Peer {
            fn from(address: &$name<$($param),*>) -> Self {
                address.peer()
            }
        }

        impl<$($param: $bound + 'static),*> From<$name<$($param),*>> for Peer {
            fn from(address: $name<$($param),*>) -> Self {
                address.peer()
            }
        }

        impl<$($param: $bound + 'static),*> PartialEq for $name<$($param),*> {
            fn eq(&self, other: &Self) -> bool {
                self.peer() == other.peer()
            }
        }

        impl<$($param: $bound + 'static),*> Eq for $name<$($param),*> {}

        impl<$($param: $bound + 'static),*> PartialEq<Peer> for $name<$($param),*> {
            fn eq(&self, other: &Peer) -> bool {
                self.peer() == *other
            }
        }

        impl<$($param: $bound + 'static),*> PartialEq<$name<$($param),*>> for Peer {
            fn eq(&self, other: &$name<$($param),*>) -> bool {
                other == self
            }
        }

        impl<$($param: $bound + 'static),*> std::hash::Hash for $name<$($param),*> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.peer().hash(state);
            }
        }

        impl<$($param: $bound + 'static),*> std::fmt::Display for $name<$($param),*> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&self.peer(), f)
            }
        }

        impl<$($param: $bound + 'static),*> std::fmt::Debug for $name<$($param),*> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}
pub(super) use behaves_as_peer;

impl From<&Peer> for Peer {
    fn from(peer: &Peer) -> Self {
        peer.clone()
    }
}

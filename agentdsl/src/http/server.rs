//! A service on a socket of its own.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::{TcpListener, ToSocketAddrs, lookup_host};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::config::Access;
use super::{Service, ServiceError};
use crate::loopback::is_loopback;

/// A [`Service`] that is listening. Dropping it stops that, and leaves the agents running.
#[derive(Debug)]
#[must_use = "the server stops when this is dropped"]
pub struct Server {
    address: SocketAddr,
    /// Dropping it is the signal.
    open: oneshot::Sender<()>,
    task: JoinHandle<std::io::Result<()>>,
    patience: Duration,
}

impl Service {
    /// Starts to serve the [`router`](Service::router).
    ///
    /// # Errors
    /// If the address cannot be bound, or if it is not loopback and the [`Config`](super::Config)
    /// has no token and is not open to anyone.
    pub async fn bind(&self, address: impl ToSocketAddrs) -> Result<Server, ServiceError> {
        let addresses: Vec<_> = lookup_host(address).await?.collect();
        if self.0.config.access == Access::Loopback
            && let Some(exposed) = addresses.iter().find(|it| !is_loopback(it.ip()))
        {
            return Err(ServiceError::NotLoopback(*exposed));
        }
        let listener = TcpListener::bind(&addresses[..]).await?;
        let (address, (open, closed)) = (listener.local_addr()?, oneshot::channel());
        let serving = axum::serve(listener, self.router::<()>().into_make_service())
            .with_graceful_shutdown(async { _ = closed.await });
        let task = tokio::spawn(serving.into_future());
        Ok(Server { address, open, task, patience: self.0.config.timeout })
    }
}

impl Server {
    /// Where it listens, with the port that was chosen if 0 was asked for.
    #[must_use]
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Stops listening, and waits for the requests under way, for at most the service's timeout.
    pub async fn close(self) {
        drop(self.open);
        _ = tokio::time::timeout(self.patience, self.task).await;
    }
}

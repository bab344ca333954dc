//! Agents as web services, at AJAN's paths.
//!
//! A [`Service`] has agent types as templates. Clients create agents from them, and post to their
//! `#[endpoint("name")]` plans. A [`Call`] goes the other way, from a plan to another service. The
//! manual's `docs/http.md` is the full reference.
//!
//! ```
//! use agentdsl::http::{Call, Service};
//! use agentdsl::prelude::*;
//!
//! #[derive(serde::Deserialize)]
//! struct Add(u32);
//!
//! agent! {
//!     struct Counter { total: u32 = 0 }
//!
//!     #[endpoint("add")]
//!     on Add(n) -> u32 => { self.total += n; self.total }
//! }
//!
//! # tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
//! let service = Service::new(&System::new());
//! service.register("urn:example:Counter", "Counter", Counter::new)?;
//! service.create("urn:example:Counter", "visits")?;
//! let server = service.bind("127.0.0.1:0").await?;
//!
//! let url = format!("http://{}/ajan/agents/visits?capability=add", server.address());
//! assert_eq!(Call::post(url).json(&2).await?.json::<u32>()?, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(()) })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod body;
mod call;
mod config;
mod creation;
mod description;
mod endpoint;
mod guard;
mod hosted;
mod media;
mod problem;
mod routes;
mod server;
mod service;
mod visit;

pub use self::call::{Call, CallError, Reply};
pub use self::config::Config;
pub use self::endpoint::Endpoints;
pub use self::server::Server;
pub use self::service::{Service, ServiceError};

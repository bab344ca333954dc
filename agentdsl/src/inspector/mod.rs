//! A web page that shows what agents believe and do, and why.
//!
//! An [`Inspector`] serves it live, for a [`System`] or a [`Sim`]. A [`Recording`] saves a `Sim`'s
//! run as one file. The manual's `docs/inspector.md` is the full reference.
//!
//! ```
//! use agentdsl::inspector::Inspector;
//! use agentdsl::prelude::*;
//!
//! # tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
//! let system = System::new();
//! let inspector = Inspector::serve(&system)?;
//! println!("{}", inspector.url());
//! # std::io::Result::Ok(()) })?;
//! # std::io::Result::Ok(())
//! ```

mod gate;
mod journal;
mod live;
mod page;
mod recording;
mod requests;
mod server;
mod table;
mod update;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use self::live::Live;
pub use self::recording::Recording;
use self::server::Server;
use crate::show::opaque_debug;
use crate::{Sim, System};

/// Serves the live page on loopback, from a thread of its own, until it is dropped.
///
/// A [`Sim`] starts **paused**: its `run` methods wait until the page lets them go on, or until this
/// is dropped.
#[must_use = "the page is served only until this is dropped"]
pub struct Inspector {
    live: Arc<Live>,
    server: Server,
}

/// What an [`Inspector`] shows: a `&System` or a `&Sim`.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// Agents on Tokio.
    System(&'a System),
    /// A simulation.
    Sim(&'a Sim),
}

impl<'a> From<&'a System> for Subject<'a> {
    fn from(system: &'a System) -> Self {
        Self::System(system)
    }
}

impl<'a> From<&'a Sim> for Subject<'a> {
    fn from(sim: &'a Sim) -> Self {
        Self::Sim(sim)
    }
}

impl Inspector {
    /// Serves the page on a free port. The agents may be running already.
    ///
    /// # Errors
    /// If no port or thread can be had.
    pub fn serve<'a>(subject: impl Into<Subject<'a>>) -> io::Result<Self> {
        Self::serve_on(subject, 0)
    }

    /// Like [`serve`](Self::serve), on this port, so that an open page finds the next run.
    ///
    /// # Errors
    /// Also if the port is taken.
    pub fn serve_on<'a>(subject: impl Into<Subject<'a>>, port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            let help = "choose another, or let `Inspector::serve` find a free one";
            let text = format!("the inspector cannot listen on port {port}: {error}; {help}");
            io::Error::new(error.kind(), text)
        })?;
        let live = Arc::new(Live::new(subject.into()));
        Ok(Self { server: Server::start(listener, live.clone())?, live })
    }

    /// The page's address.
    #[must_use]
    pub fn url(&self) -> String {
        format!("http://{}/", self.server.address)
    }

    /// Runs the simulation as the page directs, for good. An error is printed, and pauses it.
    ///
    /// # Panics
    /// If `sim` is not the one that this shows.
    #[track_caller]
    pub fn keep_running(&self, sim: &mut Sim) -> ! {
        let gate =
            self.live.gate_of(sim).expect("pass the `Sim` that `Inspector::serve` was given");
        loop {
            let ran = sim.run();
            if let Err(error) = &ran {
                eprintln!("agentdsl: {error}");
            }
            gate.rest(ran.is_err());
        }
    }
}

impl Drop for Inspector {
    fn drop(&mut self) {
        self.live.release();
    }
}

opaque_debug!(Inspector);

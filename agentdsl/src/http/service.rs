//! The templates and the agents of one service.

use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use axum::Router;
use oxiri::Iri;

use super::config::{Access, Config};
use super::endpoint::Endpoints;
use super::hosted::{Hosted, Knowledge, Template};
use super::{description, guard, routes};
use crate::show::opaque_debug;
use crate::sync::{OnDrop, lock};
use crate::{Peer, SpawnError, System};

const LONGEST_ID: usize = 255;

/// Why a [`Service`] could not do what it was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServiceError {
    /// A template's IRI or the public URL is not an absolute IRI.
    #[error("`{0}` is not an absolute IRI: {1}")]
    InvalidIri(String, String),
    /// The token is empty, or is not one that a header can carry.
    #[error("a token is one or more visible ASCII characters, with no spaces or line ends")]
    InvalidToken,
    /// Another template has that IRI.
    #[error("there is already a template <{0}>")]
    TemplateTaken(String),
    /// No template has that IRI.
    #[error("there is no template <{0}>; `/ajan/templates` lists them")]
    UnknownTemplate(String),
    /// The id could not be part of a URL.
    #[error(
        "{0:?} cannot be an agent's id: that is 1 to 255 bytes, with no control characters, and not `.` or `..`"
    )]
    InvalidId(String),
    /// The service has reached its [`agent_limit`](Config::agent_limit).
    #[error("the service has its limit of {0} agents; delete one first")]
    TooManyAgents(usize),
    /// The agent could not be spawned, as when its id is taken.
    #[error(transparent)]
    Spawn(#[from] SpawnError),
    /// The address is not loopback, and the [`Config`] does not allow that.
    #[error("{0} is not a loopback address; {help}", help = guard::OPEN_IT)]
    NotLoopback(SocketAddr),
    /// The address could not be bound.
    #[error("cannot listen there: {0}")]
    Bind(#[from] io::Error),
}

/// Templates, and the agents made from them, behind AJAN's routes. Clones share them.
#[derive(Clone)]
pub struct Service(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub config: Config,
    system: System,
    runtime: tokio::runtime::Handle,
    templates: Mutex<BTreeMap<String, Arc<Template>>>,
    agents: Mutex<BTreeMap<String, Arc<Hosted>>>,
    /// The agents that are being spawned, which count towards the limit.
    starting: AtomicUsize,
}

impl Service {
    /// A service for loopback only, whose agents run in `system`.
    ///
    /// # Panics
    /// Outside a Tokio runtime.
    #[must_use]
    pub fn new(system: &System) -> Self {
        Self::unchecked(system, Config::default())
    }

    /// Like [`new`](Service::new), with other settings.
    ///
    /// # Errors
    /// If the token or the public URL is not valid.
    ///
    /// # Panics
    /// Outside a Tokio runtime.
    pub fn with_config(system: &System, config: Config) -> Result<Self, ServiceError> {
        config.public_url.as_deref().map(check_iri).transpose()?;
        if let Access::Token(token) = &config.access
            && (token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()))
        {
            return Err(ServiceError::InvalidToken);
        }
        Ok(Self::unchecked(system, config))
    }

    fn unchecked(system: &System, config: Config) -> Self {
        let (system, runtime) = (system.clone(), tokio::runtime::Handle::current());
        let (templates, agents, starting) = Default::default();
        Self(Arc::new(Shared { config, system, runtime, templates, agents, starting }))
    }

    /// Offers an agent type as a template. `make` is called for each agent that is created.
    ///
    /// # Errors
    /// If the IRI is not one, or is taken.
    pub fn register<A: Endpoints>(
        &self,
        iri: &str,
        label: &str,
        make: impl Fn() -> A + Send + Sync + 'static,
    ) -> Result<(), ServiceError> {
        check_iri(iri)?;
        let template = Template::new(iri.to_owned(), label.to_owned(), make);
        let mut templates = lock(&self.0.templates);
        if templates.contains_key(iri) {
            return Err(ServiceError::TemplateTaken(iri.to_owned()));
        }
        templates.insert(iri.to_owned(), Arc::new(template));
        Ok(())
    }

    /// Creates an agent, as a client could. Its id is its name in the `System`.
    ///
    /// # Errors
    /// If there is no such template, the id is not valid or is taken, or the service is full.
    pub fn create(&self, template: &str, id: &str) -> Result<Peer, ServiceError> {
        let template = self.0.template_for(template, id)?;
        let knowledge =
            description::self_knowledge(self.0.config.public_url.as_deref(), id, &template);
        Ok(self.0.host(template, id, &knowledge)?.peer.clone())
    }

    /// The routes, all under `/ajan`, to serve alone or to merge or nest in another router.
    ///
    /// The router cannot tell what address it is bound to. With neither a token nor
    /// [`open_to_anyone`](Config::open_to_anyone), it refuses requests for any host but loopback.
    /// It refuses clients elsewhere too, if it is served with `into_make_service_with_connect_info`.
    pub fn router<S: Clone + Send + Sync + 'static>(&self) -> Router<S> {
        routes::all().with_state(self.clone())
    }
}

fn check_iri(iri: &str) -> Result<(), ServiceError> {
    Iri::parse(iri).map(drop).map_err(|it| ServiceError::InvalidIri(iri.to_owned(), it.to_string()))
}

impl Shared {
    pub(super) fn templates(&self) -> Vec<Arc<Template>> {
        lock(&self.templates).values().cloned().collect()
    }

    pub(super) fn agents(&self) -> Vec<Arc<Hosted>> {
        lock(&self.agents).values().cloned().collect()
    }

    pub(super) fn agent(&self, id: &str) -> Option<Arc<Hosted>> {
        lock(&self.agents).get(id).cloned()
    }

    /// The template for an agent that is about to be created with this id.
    pub(super) fn template_for(&self, iri: &str, id: &str) -> Result<Arc<Template>, ServiceError> {
        if matches!(id, "" | "." | "..") || id.len() > LONGEST_ID || id.contains(char::is_control) {
            return Err(ServiceError::InvalidId(id.chars().take(LONGEST_ID + 1).collect()));
        }
        let template = lock(&self.templates).get(iri).cloned();
        template.ok_or_else(|| ServiceError::UnknownTemplate(iri.to_owned()))
    }

    pub(super) fn host(
        self: &Arc<Self>,
        template: Arc<Template>,
        id: &str,
        knowledge: &Knowledge,
    ) -> Result<Arc<Hosted>, ServiceError> {
        // A `start` plan is the user's code, so no lock is held while it runs.
        let _place = {
            let agents = lock(&self.agents);
            if agents.get(id).is_some_and(|agent| agent.peer.is_alive()) {
                return Err(SpawnError::NameTaken(id.to_owned()).into());
            }
            if agents.len() + self.starting.load(Relaxed) >= self.config.agent_limit {
                return Err(ServiceError::TooManyAgents(self.config.agent_limit));
            }
            self.starting.fetch_add(1, Relaxed);
            OnDrop(&self.starting, |starting: &mut &AtomicUsize| _ = starting.fetch_sub(1, Relaxed))
        };
        let agent = Arc::new(template.spawn(&self.system, id, knowledge)?);
        let mut agents = lock(&self.agents);
        agents.insert(id.to_owned(), agent.clone());
        drop((_place, agents));

        let (service, peer) = (Arc::downgrade(self), agent.peer.clone());
        self.runtime.spawn(async move {
            peer.ended().await;
            service.upgrade().inspect(|service| service.forget(&peer));
        });
        Ok(agent)
    }

    /// Drops an agent that has ended, unless another has its id by now.
    pub(super) fn forget(&self, ended: &Peer) {
        let mut agents = lock(&self.agents);
        if agents.get(ended.name()).is_some_and(|agent| agent.peer == *ended) {
            agents.remove(ended.name());
        }
    }
}

opaque_debug!(Service);

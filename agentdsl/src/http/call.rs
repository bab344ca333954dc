//! A request from a plan to another service.

use std::error::Error;
use std::pin::Pin;
use std::sync::LazyLock;
use std::time::Duration;

use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderMap, Method};
use reqwest::{Client, RequestBuilder};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::media::JSON;
#[cfg(feature = "rdf")]
use super::media::MediaType;
#[cfg(feature = "rdf")]
use crate::rdf::{Format, Graph};
use crate::show::opaque_debug;

/// One pool of connections for all agents.
static CLIENT: LazyLock<reqwest::Result<Client>> =
    LazyLock::new(|| Client::builder().no_proxy().build());

/// Why a [`Call`] has no reply, or a [`Reply`] no value.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CallError {
    /// The whole reply did not arrive in time.
    #[error("the service did not answer within {0:?}")]
    TimedOut(Duration),
    /// The status, after any redirections, was not 2xx.
    #[error("the service answered {status}: {body}")]
    Status {
        /// The status.
        status: u16,
        /// The start of the body.
        body: String,
    },
    /// The reply's body is over the [`limit`](Call::limit).
    #[error("the reply is over the limit of {0} bytes")]
    TooLarge(usize),
    /// The request could not be made or sent.
    #[error("the call failed: {0}")]
    Failed(String),
    /// The reply is not what it was read as.
    #[error("the reply cannot be read: {0}")]
    Unreadable(String),
}

/// reqwest keeps what went wrong in its error's sources. The URL is left out, as it may be secret.
fn failed(error: reqwest::Error) -> CallError {
    let error = error.without_url();
    let chain = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    CallError::Failed(chain.map(ToString::to_string).collect::<Vec<_>>().join(": "))
}

/// An HTTP request. Awaiting it sends it, and giving up the wait abandons it.
///
/// It needs Tokio, so it fails in a `Sim`. For `https`, add `reqwest` with one of its TLS features
/// to the program's dependencies.
#[must_use = "a call does nothing unless it is awaited"]
pub struct Call {
    request: Result<RequestBuilder, CallError>,
    timeout: Duration,
    limit: usize,
}

impl Call {
    /// A `GET`.
    pub fn get(url: impl AsRef<str>) -> Self {
        Self::new(Method::GET, url.as_ref())
    }

    /// A `POST`.
    pub fn post(url: impl AsRef<str>) -> Self {
        Self::new(Method::POST, url.as_ref())
    }

    /// A `PUT`.
    pub fn put(url: impl AsRef<str>) -> Self {
        Self::new(Method::PUT, url.as_ref())
    }

    /// A `DELETE`.
    pub fn delete(url: impl AsRef<str>) -> Self {
        Self::new(Method::DELETE, url.as_ref())
    }

    fn new(method: Method, url: &str) -> Self {
        let client = CLIENT.as_ref().map_err(|error| CallError::Failed(error.to_string()));
        let request = client.map(|client| client.request(method, url));
        Self { request, timeout: Duration::from_secs(25), limit: 16 << 20 }
    }

    /// Sends a graph, as Turtle, or as TriG if it has named graphs.
    #[cfg(feature = "rdf")]
    pub fn graph(self, graph: &Graph) -> Self {
        let is_plain = graph.iter().all(|quad| quad.graph_name.is_default_graph());
        self.graph_as(graph, if is_plain { Format::Turtle } else { Format::TriG })
    }

    /// Sends a graph in this format.
    #[cfg(feature = "rdf")]
    pub fn graph_as(self, graph: &Graph, format: Format) -> Self {
        self.body(format.media_type(), graph.to_text(format))
    }

    /// Sends a value as JSON.
    pub fn json(self, value: &(impl Serialize + ?Sized)) -> Self {
        self.body(JSON, serde_json::to_string(value))
    }

    fn body(self, media_type: &str, text: Result<String, impl Error>) -> Self {
        let text = text.map_err(|error| CallError::Failed(error.to_string()));
        let request =
            self.request.and_then(|it| Ok(it.header(CONTENT_TYPE, media_type).body(text?)));
        Self { request, ..self }
    }

    /// Adds a header. The call fails if a header cannot have this name or value.
    pub fn header(self, name: &str, value: &str) -> Self {
        Self { request: self.request.map(|it| it.header(name, value)), ..self }
    }

    /// Sends `Authorization: Bearer token`, which a redirection to another host does not get.
    pub fn token(self, token: &str) -> Self {
        Self { request: self.request.map(|it| it.bearer_auth(token)), ..self }
    }

    /// How long the whole exchange may take. The default is 25 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// The largest body of the reply, in bytes. The default is 16 MiB.
    pub fn limit(self, bytes: usize) -> Self {
        Self { limit: bytes, ..self }
    }

    async fn exchange(self) -> Result<Reply, CallError> {
        let (client, request) = self.request?.build_split();
        let mut request = request.map_err(failed)?;
        let sends_json = request.headers().get(CONTENT_TYPE).is_some_and(|it| it == JSON);
        let accepted = if cfg!(feature = "rdf") && !sends_json { RDF_FIRST } else { JSON_FIRST };
        request
            .headers_mut()
            .entry(ACCEPT)
            .or_insert(axum::http::HeaderValue::from_static(accepted));

        let mut response = client.execute(request).await.map_err(failed)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            if body.len() + chunk.len() > self.limit {
                return Err(CallError::TooLarge(self.limit));
            }
            body.extend_from_slice(&chunk);
        }
        let status = response.status().as_u16();
        if !response.status().is_success() {
            let body = String::from_utf8_lossy(&body).trim().chars().take(1000).collect();
            return Err(CallError::Status { status, body });
        }
        let (url, headers) = (response.url().to_string(), std::mem::take(response.headers_mut()));
        Ok(Reply { status, url, headers, body })
    }
}

const JSON_FIRST: &str = "application/json, */*;q=0.1";
const RDF_FIRST: &str = "text/turtle, application/trig;q=0.9, application/n-triples;q=0.9, \
                         application/rdf+xml;q=0.8, application/ld+json;q=0.8, */*;q=0.1";

impl IntoFuture for Call {
    type Output = Result<Reply, CallError>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async {
            if tokio::runtime::Handle::try_current().is_err() {
                let why =
                    "it needs Tokio: run the agent on a `System`, and spawn it inside the runtime";
                return Err(CallError::Failed(why.into()));
            }
            let limit = self.timeout;
            tokio::time::timeout(limit, self.exchange())
                .await
                .map_err(|_| CallError::TimedOut(limit))?
        })
    }
}

/// What a service answered, with a status of 2xx.
pub struct Reply {
    status: u16,
    url: String,
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Reply {
    /// The status.
    #[must_use]
    pub fn status(&self) -> u16 {
        self.status
    }

    /// Where it came from, after any redirections.
    #[must_use]
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A header, if it is there and is ASCII.
    #[must_use]
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The body.
    #[must_use]
    pub fn bytes(&self) -> &[u8] {
        &self.body
    }

    /// The body, read as JSON.
    ///
    /// # Errors
    /// If it is not a `T`.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, CallError> {
        serde_json::from_slice(super::body::without_mark(&self.body))
            .map_err(|error| CallError::Unreadable(format!("invalid JSON: {error}")))
    }

    /// The body, read as the RDF that its `Content-Type` names. An empty one is an empty graph,
    /// and relative IRIs are resolved against the [`url`](Reply::url).
    ///
    /// # Errors
    /// If it is not RDF, or is not valid.
    #[cfg(feature = "rdf")]
    pub fn graph(&self) -> Result<Graph, CallError> {
        let media_type = MediaType::of_content(&self.headers).name;
        match Format::from_media_type(media_type) {
            _ if self.body.is_empty() => Ok(Graph::new()),
            Some(format) => Graph::parse_at(&self.body, format, &self.url)
                .map_err(|error| CallError::Unreadable(error.to_string())),
            None => Err(CallError::Unreadable(format!(
                "its `Content-Type` is `{media_type}`, which is not RDF"
            ))),
        }
    }
}

opaque_debug!(Call, Reply);

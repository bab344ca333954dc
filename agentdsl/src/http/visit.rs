//! One request that has been admitted: what it says, and how to answer it.

use std::borrow::Cow;
use std::sync::Arc;

use axum::body::{self, Bytes, HttpBody};
use axum::extract::{FromRequest, FromRequestParts, NestedPath, RawPathParams, Request};
use axum::http::header::{
    CONTENT_TYPE, RETRY_AFTER, VARY, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::Response;
use http_body_util::LengthLimitError;
use serde_json::Value;
use tokio::time::timeout;

use super::body::Body;
use super::hosted::Hosted;
use super::media::{MediaType, Syntax};
use super::problem::Problem;
use super::service::Shared;
use super::{Service, description, guard};
#[cfg(feature = "rdf")]
use crate::rdf::{Format, Graph};

/// Work on more bytes than this would hold up the other tasks of a thread.
const LARGE: usize = 32 << 10;

pub(super) struct Visit {
    pub service: Arc<Shared>,
    pub request: Parts,
    path: Option<RawPathParams>,
    bytes: Bytes,
}

/// No handler can run without one, so none can forget the guard or the limits.
impl FromRequest<Service> for Visit {
    type Rejection = Response;

    async fn from_request(request: Request, service: &Service) -> Result<Self, Response> {
        let (mut request, body) = request.into_parts();
        let path = RawPathParams::from_request_parts(&mut request, service).await.ok();
        let mut visit = Self { service: service.0.clone(), request, path, bytes: Bytes::new() };
        match visit.admit(body).await {
            Ok(()) => Ok(visit),
            Err(problem) => Err(visit.refuse(&problem)),
        }
    }
}

impl Visit {
    async fn admit(&mut self, body: body::Body) -> Result<(), Problem> {
        let config = &self.service.config;
        guard::admit(&self.request, config)?;
        let limit = config.body_limit;
        let too_large = || {
            let why = format!("the body is over the limit of {limit} bytes");
            Problem::new(StatusCode::PAYLOAD_TOO_LARGE, why)
        };
        if body.size_hint().lower() > limit as u64 {
            return Err(too_large());
        }
        let read = timeout(config.timeout, body::to_bytes(body, limit)).await.map_err(|_| {
            let why = format!("the body did not arrive within {:?}", config.timeout);
            Problem::new(StatusCode::REQUEST_TIMEOUT, why)
        })?;
        self.bytes = read.map_err(|error| match error.into_inner() {
            error if error.is::<LengthLimitError>() => too_large(),
            error => Problem::malformed(format_args!("the body could not be read: {error}")),
        })?;
        Ok(())
    }

    /// A part of the path. If an outer router has one of the same name, ours is the later.
    pub(super) fn segment(&self, name: &str) -> &str {
        let segments = self.path.iter().flatten().filter(|(key, _)| *key == name);
        segments.last().map_or("", |(_, value)| value)
    }

    pub(super) fn parameter(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut pairs = form_urlencoded::parse(self.request.uri.query()?.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value)
    }

    pub(super) fn agent(&self) -> Result<Arc<Hosted>, Problem> {
        let id = self.segment("id");
        let unknown =
            || Problem::new(StatusCode::NOT_FOUND, format_args!("there is no agent `{id}`"));
        self.service.agent(id).ok_or_else(unknown)
    }

    /// What comes before `/ajan` in a link.
    pub(super) fn base(&self) -> Result<String, Problem> {
        if let Some(url) = &self.service.config.public_url {
            return Ok(url.clone());
        }
        let nest = self.request.extensions.get::<NestedPath>().map_or("", NestedPath::as_str);
        let nest = nest.split_terminator('/').skip(1).map(|part| {
            let name = part.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
            let value = self.path.iter().flatten().find(|(key, _)| Some(*key) == name);
            value.map_or(format!("/{part}"), |(_, value)| {
                format!("/{}", description::escaped(value))
            })
        });
        let (host, nest) = (guard::host(&self.request), nest.collect::<String>());
        let base = format!("http://{host}{nest}");
        match oxiri::Iri::parse(&*base) {
            Ok(iri) if iri.authority() == Some(host) => Ok(base),
            _ => Err(Problem::malformed(format_args!("`{host}` is not a host"))),
        }
    }

    /// Runs `work` on the body, on a thread of its own if that is large.
    pub(super) async fn with_body<T: Send + 'static>(
        &self,
        work: impl FnOnce(Body<'_>) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let headers = &self.request.headers;
        if self.bytes.len() <= LARGE {
            return work(Body { media_type: MediaType::of_content(headers), bytes: &self.bytes });
        }
        let (headers, bytes) = (headers.clone(), self.bytes.clone());
        aside(move || work(Body { media_type: MediaType::of_content(&headers), bytes: &bytes }))
            .await
    }

    /// Waits for an agent.
    pub(super) async fn patiently<T>(&self, answer: impl Future<Output = T>) -> Result<T, Problem> {
        let limit = self.service.config.timeout;
        timeout(limit, answer).await.map_err(|_| {
            let why = format!("the agent has the request, but did not answer within {limit:?}");
            Problem::new(StatusCode::GATEWAY_TIMEOUT, why)
        })
    }

    /// Answers with one resource, or with an array of them.
    pub(super) async fn describe(&self, resources: Value) -> Result<Response, Problem> {
        let syntax = Syntax::for_answer(&self.request.headers);
        if resources.is_array() {
            return aside(move || write(resources, syntax)).await;
        }
        write(resources, syntax)
    }

    #[cfg(feature = "rdf")]
    pub(super) async fn give_graph(&self, graph: Graph) -> Result<Response, Problem> {
        let syntax = Syntax::for_answer(&self.request.headers);
        // A statement is about this many bytes.
        if graph.len() * 100 > LARGE {
            return aside(move || write_graph(&graph, syntax)).await;
        }
        write_graph(&graph, syntax)
    }

    pub(super) fn refuse(&self, Problem { status, message }: &Problem) -> Response {
        let syntax = Syntax::for_answer(&self.request.headers);
        let mut response = write(description::error(message), syntax).unwrap_or_default();
        *response.status_mut() = *status;
        response.headers_mut().extend(match *status {
            StatusCode::UNAUTHORIZED => {
                Some((WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")))
            }
            StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, HeaderValue::from_static("1"))),
            _ => None,
        });
        response
    }
}

async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    tokio::task::spawn_blocking(work).await.map_err(Problem::internal)?
}

pub(super) fn respond(content_type: &'static str, body: impl Into<body::Body>) -> Response {
    let mut response = Response::new(body.into());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

fn negotiated(syntax: Syntax, text: String) -> Response {
    let mut response = respond(syntax.content_type(), text);
    let headers = [(VARY, "accept"), (X_CONTENT_TYPE_OPTIONS, "nosniff")];
    response.headers_mut().extend(headers.map(|(name, it)| (name, HeaderValue::from_static(it))));
    response
}

fn write(resources: Value, syntax: Syntax) -> Result<Response, Problem> {
    let document = description::document(resources);
    match syntax {
        Syntax::Json | Syntax::JsonLd => Ok(negotiated(syntax, format!("{document}\n"))),
        #[cfg(feature = "rdf")]
        Syntax::Rdf(_) => write_graph(&description::to_graph(&document), syntax),
    }
}

#[cfg(feature = "rdf")]
fn write_graph(graph: &Graph, syntax: Syntax) -> Result<Response, Problem> {
    let format = if let Syntax::Rdf(format) = syntax { format } else { Format::JsonLd };
    let text = graph.to_text(format).map_err(|error| {
        Problem::new(
            StatusCode::NOT_ACCEPTABLE,
            format_args!("{format} cannot express this: {error}"),
        )
    })?;
    Ok(negotiated(syntax, text))
}

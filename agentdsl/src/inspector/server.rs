//! The inspector's socket. It has a thread of its own, so agents that hold theirs cannot hang it.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::middleware::{Next, from_fn};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use super::live::{Command, Live};
use super::page::Page;
use crate::either;
use crate::loopback::{host, is_from_another_site, is_loopback_name};

const LARGEST_BODY: usize = 4096;

type Refusal = (StatusCode, String);

pub(super) struct Server {
    pub address: SocketAddr,
    /// Dropping the sender ends the thread.
    serving: Option<(oneshot::Sender<()>, JoinHandle<io::Result<()>>)>,
}

impl Server {
    pub(super) fn start(listener: TcpListener, live: Arc<Live>) -> io::Result<Self> {
        let (address, (open, closed)) = (listener.local_addr()?, oneshot::channel());
        let (started, outcome) = std::sync::mpsc::channel();
        let serve = move || {
            listener.set_nonblocking(true)?;
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener)?;
                _ = started.send(());
                either(closed, axum::serve(listener, router(live)).into_future()).await;
                Ok(())
            })
        };
        let thread = std::thread::Builder::new().name("agentdsl-inspector".into()).spawn(serve)?;
        if outcome.recv().is_err() {
            let ended = thread.join().ok().and_then(Result::err);
            return Err(ended.unwrap_or_else(|| io::Error::other("the inspector did not start")));
        }
        Ok(Self { address, serving: Some((open, thread)) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((open, thread)) = self.serving.take() {
            drop(open);
            _ = thread.join();
        }
    }
}

/// The one `GET` gives a page with no data in it, so a link or a tag elsewhere gains nothing.
fn router(live: Arc<Live>) -> Router {
    Router::new()
        .route("/", get(page))
        .route("/news", post(news))
        .route("/command", post(command))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .layer(from_fn(guard))
        .with_state(live)
}

async fn guard(request: Request, next: Next) -> Response {
    let (request, body) = request.into_parts();
    let response = if !is_loopback_name(host(&request)) {
        (StatusCode::FORBIDDEN, "open the inspector at 127.0.0.1 or localhost").into_response()
    } else if is_from_another_site(&request, |_| false) {
        (StatusCode::FORBIDDEN, "another site's page cannot use the inspector").into_response()
    } else {
        next.run(Request::from_parts(request, body)).await
    };
    let headers = [
        (CACHE_CONTROL.as_str(), "no-store"),
        ("x-content-type-options", "nosniff"),
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
    ];
    (headers, response).into_response()
}

async fn page() -> impl IntoResponse {
    let Page { policy, html } = Page::live();
    ([(CONTENT_SECURITY_POLICY, policy + "; frame-ancestors 'none'")], Html(html))
}

async fn news(State(live): State<Arc<Live>>, body: Bytes) -> Result<impl IntoResponse, Refusal> {
    let news = live.answer(parse(&body)?).await;
    let json = serde_json::to_string(&news).expect("news is text, numbers and lists");
    Ok(([(CONTENT_TYPE, "application/json")], json))
}

async fn command(State(live): State<Arc<Live>>, body: Bytes) -> Result<StatusCode, Refusal> {
    let (run, command): (String, Command) = parse(&body)?;
    let obeyed = if run == live.run() { live.obey(command) } else { Err("that run has ended") };
    obeyed.map(|()| StatusCode::NO_CONTENT).map_err(|why| (StatusCode::CONFLICT, why.into()))
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(body).map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))
}

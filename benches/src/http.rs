//! A JSON endpoint, beside a bare axum handler that does the same work behind a lock.
//!
//! Sixty-four clients post over loopback, each on a connection of its own. They write and read raw
//! bytes, so that as little as possible of the time is theirs.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use agentdsl::http::Service;
use agentdsl::prelude::*;
use axum::extract::State;
use axum::{Json, Router, routing};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Builder;
use tokio::task::JoinSet;

use crate::row::{Row, Target, time};
use crate::runtime::run_task;
use crate::size::Size;

const CLIENTS: u64 = 64;

#[derive(Deserialize)]
struct Add {
    amount: u64,
}

#[derive(Serialize)]
struct Total {
    total: u64,
}

agent! {
    struct Counter { total: u64 = 0 }

    #[endpoint("add")]
    on Add { amount } -> Total => {
        self.total += amount;
        Total { total: self.total }
    }
}

pub fn rows(size: Size) -> Vec<Row> {
    let each = size.of(1000);
    let row = Row::new("http/json_endpoint", Target::Ratio(0.8), move || trial(ours, each));
    vec![row.beside("axum", move || trial(bare, each))]
}

fn ours() -> Router {
    let service = Service::new(&System::new());
    service.register("urn:bench:Counter", "Counter", Counter::new).expect("the IRI is valid");
    service.create("urn:bench:Counter", "counter").expect("the id is free");
    service.router()
}

fn bare() -> Router {
    async fn add(State(total): State<Arc<Mutex<u64>>>, Json(add): Json<Add>) -> Json<Total> {
        let mut total = total.lock().expect("nothing panics with the lock");
        *total += add.amount;
        Json(Total { total: *total })
    }
    Router::new().route("/ajan/agents/counter", routing::post(add)).with_state(Arc::default())
}

fn trial(router: fn() -> Router, each: u64) -> f64 {
    let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.expect("a Tokio runtime");
    let sockets = run_task(&runtime, async move {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let address = listener.local_addr().expect("it is bound");
        tokio::spawn(axum::serve(listener, router().into_make_service()).into_future());
        connect(address).await
    });
    // Each total from 1 to the number of requests is answered once.
    let requests = CLIENTS * each;
    time(requests, requests * (requests + 1) / 2, || {
        run_task(&runtime, async move {
            let clients: JoinSet<_> = sockets.into_iter().map(|it| post(it, each)).collect();
            clients.join_all().await.into_iter().sum::<u64>()
        })
    })
}

async fn connect(address: SocketAddr) -> Vec<TcpStream> {
    let mut sockets = Vec::new();
    for _ in 0..CLIENTS {
        sockets.push(TcpStream::connect(address).await.expect("the server listens"));
    }
    sockets
}

/// The sum of the totals in the answers.
async fn post(mut socket: TcpStream, times: u64) -> u64 {
    const REQUEST: &[u8] = b"POST /ajan/agents/counter?capability=add HTTP/1.1\r\n\
        Host: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: 12\r\n\r\n\
        {\"amount\":1}";

    let (mut sum, mut answer) = (0, Vec::with_capacity(1024));
    for _ in 0..times {
        socket.write_all(REQUEST).await.expect("the connection stays open");
        answer.clear();
        while !answer.ends_with(b"}") {
            assert!(socket.read_buf(&mut answer).await.is_ok_and(|read| read > 0));
        }
        let text = str::from_utf8(&answer[..answer.len() - 1]).expect("the answer is text");
        let total = text.rsplit(':').next().filter(|_| text.starts_with("HTTP/1.1 200"));
        sum += total.and_then(|it| it.parse::<u64>().ok()).expect("the answer is a total");
    }
    sum
}

//! A service with one template, and a client for it.

use std::sync::{Arc, Mutex};

use agentdsl::http::{Config, Server, Service};
use agentdsl::prelude::*;
use reqwest::{Client, Method, RequestBuilder};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

pub const TALLY: &str = "urn:test:Tally";

#[derive(Deserialize)]
pub struct Add(u32);

#[derive(Deserialize)]
pub struct Divide {
    by: u32,
}

#[derive(Serialize)]
pub struct Quotient {
    whole: u32,
}

#[derive(Deserialize)]
pub struct Note(String);

#[derive(Deserialize)]
pub struct Hold;

#[derive(Deserialize)]
pub struct Slow;

#[derive(Deserialize)]
pub struct Quit;

/// What a test and its agents both see.
pub struct Desk {
    pub added: Mutex<Vec<u32>>,
    pub notes: Mutex<Vec<String>>,
    pub gate: Semaphore,
}

agent! {
    pub struct Tally { desk: Arc<Desk>, total: u32 = 0 }

    start => { self.add_behaviour(Idle::new()); self.add_behaviour(Settle::new()); }
    stop => {
        self.sleep(millis(20)).await;
        self.desk.notes.lock().unwrap().push("stopped".into());
    }

    #[endpoint("add")]
    on Add(n) => { self.total += n; self.desk.added.lock().unwrap().push(n); }

    #[endpoint("divide it")]
    on Divide { by } -> Quotient if by < 100 => {
        Quotient { whole: self.total.checked_div(by).ok_or("division by zero")? }
    }

    #[endpoint("note")]
    on Note(text) => self.desk.notes.lock().unwrap().push(text),

    #[endpoint("hold")]
    #[atomic]
    on Hold => { let desk = self.desk.clone(); desk.gate.acquire().await?.forget(); }

    #[endpoint("slow")]
    on Slow -> bool => { self.sleep(hours(1)).await; true }

    #[endpoint("quit")]
    on Quit => self.stop(),
}

behaviour! {
    tree Idle for Tally;
    sequence { fallback { check agent.total > 0; do true; } invert { wait hours(1); } do true; }
}

behaviour! {
    fsm Settle;
    initial Begin -> Done => Done,
    final Done => {}
}

pub struct Rig {
    pub system: System,
    pub service: Service,
    pub server: Server,
    pub desk: Arc<Desk>,
    pub client: Client,
}

impl Rig {
    /// With one agent, `ann`.
    pub async fn new() -> Self {
        Self::with(agentdsl::Config::default(), Config::default()).await
    }

    pub async fn with(limits: agentdsl::Config, config: Config) -> Self {
        let system = System::with_config(limits);
        let service = Service::with_config(&system, config).unwrap();
        let (added, notes) = Default::default();
        let desk = Arc::new(Desk { added, notes, gate: Semaphore::new(0) });
        let shared = desk.clone();
        service.register(TALLY, "A tally", move || Tally::new(shared.clone())).unwrap();
        service.create(TALLY, "ann").unwrap();
        let server = service.bind("127.0.0.1:0").await.unwrap();
        Self { system, service, server, desk, client: client() }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/ajan/{path}", self.server.address())
    }

    /// One that wants JSON back.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, self.url(path)).header("accept", "application/json")
    }

    pub fn json(&self, path: &str, body: impl ToString) -> RequestBuilder {
        let request = self.request(Method::POST, path).body(body.to_string());
        request.header("content-type", "application/json")
    }

    pub async fn get(&self, path: &str) -> (u16, Value) {
        answer(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, capability: &str, body: impl ToString) -> (u16, Value) {
        answer(self.json(&format!("agents/ann?capability={capability}"), body)).await
    }

    pub async fn create(&self, id: &str) -> (u16, Value) {
        answer(self.json("agents", json!({ "agentId": id, "agentTemplate": TALLY }))).await
    }

    /// Once `ann` has handled all that was posted.
    pub async fn total(&self) -> Value {
        self.post("divide+it", r#"{"by": 1}"#).await.1["whole"].take()
    }
}

pub fn client() -> Client {
    Client::builder().no_proxy().build().unwrap()
}

pub async fn text(request: RequestBuilder) -> (u16, String) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

/// The status, and the JSON or else `null`. Of an error it gives only the message.
pub async fn answer(request: RequestBuilder) -> (u16, Value) {
    let (status, text) = text(request).await;
    let mut value =
        if text.is_empty() { Value::Null } else { serde_json::from_str(&text).unwrap() };
    (status, if status == 200 { value } else { value["label"].take() })
}

#[track_caller]
pub fn assert_refused((status, message): (u16, Value), expected: u16, cause: &str) {
    assert!(status == expected && message.as_str().unwrap().contains(cause), "{status} {message}");
}

//! Speaks to an inspector as its page does.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use agentdsl::inspector::Inspector;
use serde_json::{Value, json};

/// Tries until there is a value. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(seen) => assert!(began.elapsed() < Duration::from_secs(60), "{seen}"),
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub struct Client {
    pub host: String,
}

impl Client {
    pub fn of(inspector: &Inspector) -> Self {
        Self { host: inspector.url().trim_start_matches("http://").trim_end_matches('/').into() }
    }

    /// The status, the head and the body of the response.
    pub fn exchange(&self, request: &str, headers: &str, body: &str) -> (u16, String, String) {
        let mut socket = TcpStream::connect(&self.host).unwrap();
        let length = format!("connection: close\r\ncontent-length: {}", body.len());
        let request = format!("{request} HTTP/1.1\r\n{headers}\r\n{length}\r\n\r\n{body}");
        socket.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        socket.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), head.into(), body.into())
    }

    pub fn post(&self, path: &str, body: &Value) -> (u16, String) {
        let headers = format!("host: {0}\r\norigin: http://{0}", self.host);
        let (status, _, body) = self.exchange(&format!("POST {path}"), &headers, &body.to_string());
        (status, body)
    }

    pub fn news(&self, question: Value) -> Value {
        let (status, body) = self.post("/news", &question);
        assert_eq!(status, 200, "{body}");
        serde_json::from_str(&body).unwrap()
    }

    /// A command, for the run that is being served.
    pub fn addressed(&self, command: Value) -> Value {
        json!([self.news(json!({}))["seen"]["run"], command])
    }

    #[track_caller]
    pub fn command(&self, command: Value) {
        assert_eq!(self.post("/command", &self.addressed(command)), (204, String::new()));
    }

    /// Null if the agent, numbered in the order of spawning, did not answer.
    pub fn snapshot(&self, agent: u64) -> Value {
        let update = &self.news(json!({ "agent": agent }))["update"];
        expand(&update["table"], &update["snapshots"][0][2])
    }

    pub fn answered_snapshot(&self, agent: u64) -> Value {
        eventually(|| Some(self.snapshot(agent)).filter(Value::is_object).ok_or("no answer".into()))
    }
}

fn expand(table: &Value, place: &Value) -> Value {
    match place.as_u64().map_or(&Value::Null, |place| &table[place as usize]) {
        Value::Array(all) => all.iter().map(|it| expand(table, it)).collect(),
        Value::Object(all) => {
            all.iter().map(|(key, it)| (key.clone(), expand(table, it))).collect()
        }
        plain => plain.clone(),
    }
}

pub fn facts(snapshot: &Value) -> Vec<&str> {
    let beliefs = snapshot["beliefs"].as_array().unwrap().iter();
    beliefs
        .flat_map(|it| it["facts"]["items"].as_array().unwrap())
        .flat_map(Value::as_str)
        .collect()
}

//! What stands for a process in these tests, and a bare socket to play the other side by hand.

use std::net::SocketAddr;

use agentdsl::prelude::*;
use agentdsl::udp::{self, Node};
use serde_json::{Value, json};
use tokio::net::UdpSocket;

pub use crate::lines::{Lines, Say, eventually};

pub const ANY_PORT: &str = "127.0.0.1:0";

/// So that a test sees each message once.
pub fn no_resends() -> udp::Config {
    udp::Config::default().back_off(hours(1), hours(1))
}

pub fn quick_resends() -> udp::Config {
    udp::Config::default().back_off(millis(5), millis(50)).tries(u32::MAX)
}

pub struct Host {
    pub system: System,
    pub node: Node,
    pub reports: Lines,
}

impl Host {
    pub async fn new(config: udp::Config) -> Self {
        Self::on(System::new(), config).await
    }

    pub async fn on(system: System, config: udp::Config) -> Self {
        let (log, reports) = Lines::new();
        system.on_report(move |report| log.say(report.failure.cause().to_string()));
        let node = Node::bind_with(&system, ANY_PORT, config).await.unwrap();
        Self { system, node, reports }
    }

    /// Sends what is left, stops the agents, and checks that there are no unread reports.
    pub async fn finish(mut self) {
        eventually(self.node.close()).await;
        eventually(self.system.shutdown()).await;
        assert_eq!(self.reports.so_far(), [""; 0]);
    }
}

pub struct Puppet(UdpSocket);

impl Puppet {
    pub async fn new() -> Self {
        Self::at(ANY_PORT).await
    }

    pub async fn at(address: &str) -> Self {
        Self(UdpSocket::bind(address).await.unwrap())
    }

    pub fn address(&self) -> SocketAddr {
        self.0.local_addr().unwrap()
    }

    pub async fn send_to(&self, address: SocketAddr, datagram: &[u8]) {
        self.0.send_to(datagram, address).await.unwrap();
    }

    pub async fn send(&self, host: &Host, datagram: Value) {
        self.send_to(host.node.address(), datagram.to_string().as_bytes()).await;
    }

    pub async fn receive_bytes(&self) -> Vec<u8> {
        let mut datagram = vec![0; 1 << 16];
        let length = eventually(self.0.recv(&mut datagram)).await.unwrap();
        datagram.truncate(length);
        datagram
    }

    /// The entries of as many datagrams as it takes to have `count`.
    pub async fn receive(&self, count: usize) -> Vec<Value> {
        let mut entries = Vec::new();
        while entries.len() < count {
            entries.extend(entries_of(&self.receive_bytes().await));
        }
        entries
    }

    /// The entries that have arrived and not been received.
    pub async fn rest(&self) -> Vec<Value> {
        self.send_to(self.address(), b"end").await;
        let mut entries = Vec::new();
        loop {
            match &self.receive_bytes().await[..] {
                b"end" => return entries,
                datagram => entries.extend(entries_of(datagram)),
            }
        }
    }
}

pub fn entries_of(datagram: &[u8]) -> Vec<Value> {
    serde_json::from_slice(datagram).unwrap()
}

/// A message as Python writes it.
pub fn message(schema: &str, payload: Value) -> Value {
    json!({ "schema": schema, "payload": payload, "meta": { "system": "shop" } })
}

pub fn rfq(order: u64) -> Value {
    message("Purchase/rfq", json!({ "orderID": order, "item": "pen" }))
}

/// The same as a node writes it.
pub fn stamped(mut message: Value, run: u32, number: u64) -> Value {
    message["meta"]["agentdsl"] = json!({ "run": run, "number": number });
    message
}

pub fn receipt_for(message: &Value) -> Value {
    let stamp = &message["meta"]["agentdsl"];
    json!([stamp["run"], [stamp["number"]]])
}

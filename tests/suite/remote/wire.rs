//! A transport as a user would write one. Addresses are `node/agent`, and frames travel as JSON.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use agentdsl::prelude::*;
use agentdsl::remote::Network;
use agentdsl::remote::transport::{Exchange, Frame, Limits, Link, Ticket, Transport};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::lines::Lines;

pub const LIMITS: Limits = Limits { queue: 1000, queue_bytes: 1 << 20, message_size: 10_000 };

#[derive(Clone, Default)]
pub struct Wire {
    nodes: Arc<Mutex<HashMap<String, UnboundedSender<String>>>>,
    /// What was sent to a node that is not there.
    pub stranded: Arc<Mutex<Vec<(String, Ticket)>>>,
}

pub struct Process {
    pub system: System,
    pub network: Network,
    pub exchange: Arc<Exchange>,
    pub reports: Lines,
}

impl Wire {
    pub fn process(&self, name: &'static str) -> Process {
        self.process_on(name, System::new())
    }

    pub fn process_on(&self, name: &'static str, system: System) -> Process {
        let (log, reports) = Lines::new();
        system.on_report(move |it| log.say(format!("{}: {}", it.agent, it.failure.cause())));
        let exchange = Exchange::new(&system, name, LIMITS, End(self.clone(), name));
        let (sender, mut frames) = unbounded_channel::<String>();
        self.nodes.lock().unwrap().insert(name.to_owned(), sender);
        let receiver = exchange.clone();
        tokio::spawn(async move {
            while let Some(json) = frames.recv().await {
                receiver.receive(serde_json::from_str(&json).unwrap(), None, None).await;
            }
        });
        Process { system, network: exchange.network(), exchange, reports }
    }

    pub fn inject(&self, node: &str, frame: serde_json::Value) {
        self.nodes.lock().unwrap()[node].send(frame.to_string()).unwrap();
    }

    pub fn take_stranded(&self) -> Vec<(String, Ticket)> {
        std::mem::take(&mut self.stranded.lock().unwrap())
    }
}

struct End(Wire, &'static str);

impl Transport for End {
    fn address_of(&self, exchange: &Exchange, local: &Peer) -> Option<String> {
        Some(format!("{}/{}", self.1, exchange.local_name(local)))
    }

    fn agent_at(&self, exchange: &Exchange, address: &str) -> Option<Peer> {
        exchange.local_agent(address.strip_prefix(self.1)?.strip_prefix('/')?)
    }

    fn link(&self, _: &Exchange, address: &str) -> Result<Arc<dyn Link>, String> {
        address.find('/').ok_or("write `node/agent`")?;
        Ok(Arc::new(Strand(self.0.clone(), address.to_owned())))
    }
}

struct Strand(Wire, String);

impl Link for Strand {
    fn address(&self) -> &str {
        &self.1
    }

    fn send(&self, frame: Frame, ticket: Ticket) {
        let json = serde_json::to_string(&frame).unwrap();
        let node = self.0.nodes.lock().unwrap().get(self.1.split('/').next().unwrap()).cloned();
        match node {
            Some(node) => node.send(json).map_or((), |()| ticket.accepted()),
            None => self.0.stranded.lock().unwrap().push((json, ticket)),
        }
    }
}

//! A mind with a remote body, and an engine on loopback that a test plays by hand.

use std::net::SocketAddr;

use agentdsl::prelude::*;
use agentdsl::vesna::{Body, RemoteBody};
use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;

use super::minds::{Noticed, Watcher, cause};

pub const ARRIVED: &str = r#"{"sender":"body","receiver":"vesna","type":"signal",
    "data":{"type":"movement","status":"completed","reason":"destination_reached"}}"#;

/// Turns a hang into a failure.
pub async fn soon<T>(wait: impl IntoFuture<Output = T>) -> T {
    wait.within(minutes(2)).await.expect("it never happened")
}

/// A port that is ours, and refuses connections until it listens.
pub fn closed_port() -> (TcpSocket, SocketAddr) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

pub struct Mind {
    pub system: System,
    pub watcher: Addr<Watcher>,
    pub body: Body,
    pub reports: UnboundedReceiver<String>,
}

impl Mind {
    pub fn new(body: RemoteBody) -> Self {
        let system = System::new();
        let (log, reports) = unbounded_channel();
        system.on_report(move |report| _ = log.send(cause(report.failure)));
        let body = Body::from(system.spawn("ann's body", body).unwrap());
        let watcher = system.spawn("ann", Watcher::new(body.clone())).unwrap();
        Self { system, watcher, body, reports }
    }

    pub async fn connected() -> (Self, Engine, TcpListener) {
        let (port, address) = closed_port();
        let listener = port.listen(8).unwrap();
        (Self::new(RemoteBody::new(address.into())), Engine::accept(&listener).await, listener)
    }

    pub async fn noticed(&self) -> Vec<String> {
        self.watcher.ask(Noticed).await.unwrap()
    }

    /// One whole walk, after which all that the engine sent before has been handled.
    pub async fn walk_with(&self, engine: &mut Engine) {
        let walk = self.body.walk_to("hall");
        assert_eq!(engine.receive().await["data"]["target"], "hall");
        engine.send(ARRIVED).await;
        soon(walk).await.unwrap();
    }

    /// Stops the agents, and gives the reports.
    pub async fn finish(mut self) -> Vec<String> {
        soon(self.system.shutdown()).await;
        std::iter::from_fn(|| self.reports.try_recv().ok()).collect()
    }
}

pub struct Engine(pub WebSocketStream<TcpStream>);

impl Engine {
    pub async fn accept(listener: &TcpListener) -> Self {
        let (stream, _) = soon(listener.accept()).await.unwrap();
        stream.set_nodelay(true).unwrap();
        Self(tokio_tungstenite::accept_async(stream).await.unwrap())
    }

    pub async fn frame(&mut self) -> Message {
        soon(self.0.next()).await.unwrap().unwrap()
    }

    pub async fn receive(&mut self) -> Value {
        let Message::Text(text) = self.frame().await else { panic!("expected a text frame") };
        serde_json::from_str(&text).unwrap()
    }

    pub async fn send(&mut self, frame: impl Into<Message>) {
        self.0.send(frame.into()).await.unwrap();
    }
}

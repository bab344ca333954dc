//! A TCP relay that a test can stall and cut, as a network would.

use std::net::SocketAddr;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Open,
    /// What either side sends is lost, and neither is told.
    Swallowing,
    /// Only what the server sends is lost.
    Deaf,
    /// Only what the client sends is lost.
    Mute,
    /// Connections are closed, and so are new ones.
    Cut,
}

pub struct Relay {
    pub address: SocketAddr,
    state: watch::Sender<State>,
    connections: watch::Sender<usize>,
    swallowed: watch::Sender<usize>,
    _accepting: JoinSet<()>,
}

impl Relay {
    pub async fn to(server: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let state = watch::Sender::new(State::Open);
        let (connections, swallowed) = (watch::Sender::new(0), watch::Sender::new(0));
        let shared = (state.subscribe(), connections.clone(), swallowed.clone());
        let mut accepting = JoinSet::new();
        accepting.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                let (state, connections, swallowed) = shared.clone();
                connections.send_modify(|count| *count += 1);
                tokio::spawn(async move {
                    join(client, server, state, &swallowed).await;
                    connections.send_modify(|count| *count -= 1);
                });
            }
        });
        Self { address, state, connections, swallowed, _accepting: accepting }
    }

    pub async fn set(&self, state: State) {
        self.swallowed.send_replace(0);
        self.state.send_replace(state);
        if state == State::Cut {
            self.connections.subscribe().wait_for(|count| *count == 0).await.unwrap();
        }
    }

    /// Waits until this many bytes have been lost since the state was set.
    pub async fn has_swallowed(&self, bytes: usize) {
        self.swallowed.subscribe().wait_for(|lost| *lost >= bytes).await.unwrap();
    }
}

async fn join(
    mut client: TcpStream,
    server: SocketAddr,
    state: watch::Receiver<State>,
    swallowed: &watch::Sender<usize>,
) {
    let Ok(mut server) = TcpStream::connect(server).await else { return };
    client.set_nodelay(true).and(server.set_nodelay(true)).unwrap();
    let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
    let passes = |partly| [State::Open, partly].contains(&state.borrow());
    let mut changes = state.clone();
    tokio::select! {
        biased;
        _ = changes.wait_for(|state| *state == State::Cut) => {}
        () = pass(from_client, to_server, swallowed, || passes(State::Deaf)) => {}
        () = pass(from_server, to_client, swallowed, || passes(State::Mute)) => {}
    }
}

async fn pass(
    mut from: ReadHalf<'_>,
    mut to: WriteHalf<'_>,
    swallowed: &watch::Sender<usize>,
    is_open: impl Fn() -> bool,
) {
    let mut buffer = [0; 8192];
    while let Ok(length @ 1..) = from.read(&mut buffer).await {
        if !is_open() {
            swallowed.send_modify(|lost| *lost += length);
        } else if to.write_all(&buffer[..length]).await.is_err() {
            return;
        }
    }
}

//! The task that keeps a body connected. Nothing else here does I/O.

use std::error::Error;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::runtime;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use super::{Address, RemoteBody, wire};
use crate::complaints::Complaints;
use crate::{Addr, Within, millis, secs};

const FIRST_PAUSE: Duration = millis(25);
const LONGEST_PAUSE: Duration = secs(1);
/// For a handshake or a write. An engine that takes longer has hung.
const PATIENCE: Duration = secs(10);
const LARGEST_FRAME: usize = 1 << 20;

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;
type Trouble = Box<dyn Error + Send + Sync>;

/// What the task tells its body.
#[derive(Debug)]
pub enum News {
    /// Each connection has an outbox of its own, so that no frame is left over for the next.
    Up(mpsc::UnboundedSender<Outgoing>),
    Down(String),
}

#[derive(Debug)]
pub struct Outgoing {
    pub(super) text: String,
    pub(super) written: oneshot::Sender<()>,
}

/// The running task. Dropping this ends it.
pub(super) struct Link {
    wanted: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

impl Link {
    pub(super) fn open(address: Address, body: Addr<RemoteBody>) -> Result<Self, &'static str> {
        let runtime = runtime::Handle::try_current()
            .map_err(|_| "a `RemoteBody` needs a `System`: in a `Sim`, use a `SimulatedBody`")?;
        let (wanted, unwanted) = oneshot::channel();
        let complaints = Complaints::new(body.peer());
        let keeper = Keeper { address, body, complaints, socket: None };
        Ok(Self { wanted, task: runtime.spawn(keeper.run(unwanted)) })
    }

    /// Ends the task, and gives a future of its having said goodbye.
    pub(super) fn close(self) -> JoinHandle<()> {
        drop(self.wanted);
        self.task
    }
}

struct Keeper {
    address: Address,
    body: Addr<RemoteBody>,
    complaints: std::sync::Arc<Complaints>,
    socket: Option<Socket>,
}

impl Keeper {
    async fn run(mut self, unwanted: oneshot::Receiver<()>) {
        tokio::select! {
            _ = unwanted => {}
            () = self.stay_connected() => {}
        }
        if let Some(socket) = &mut self.socket {
            _ = socket.close(None).within(PATIENCE).await;
        }
    }

    async fn stay_connected(&mut self) {
        let mut pause = FIRST_PAUSE;
        loop {
            let why = match self.connect().await {
                Ok(socket) => {
                    let since = Instant::now();
                    let Err(why) = self.converse(socket).await;
                    self.socket = None;
                    tracing::warn!(target: "agentdsl", body = %self.body, "link lost: {why}");
                    // An engine that hangs up at once is not called again at full speed.
                    if since.elapsed() > LONGEST_PAUSE {
                        pause = FIRST_PAUSE;
                    }
                    format!("{}: {why}", self.address)
                }
                Err(why) => format!("{}: {why}; check that the scene is running", self.address),
            };
            _ = self.body.send_when_ready(News::Down(why)).await;
            sleep(pause).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    async fn connect(&self) -> Result<Socket, Trouble> {
        let limit = Some(LARGEST_FRAME);
        let config = WebSocketConfig::default().max_frame_size(limit).max_message_size(limit);
        let connecting = connect_async_with_config(self.address.to_string(), Some(config), true);
        Ok(connecting.within(PATIENCE).await??.0)
    }

    async fn converse(&mut self, socket: Socket) -> Result<std::convert::Infallible, Trouble> {
        let Self { address, body, complaints, socket: place } = self;
        let socket = place.insert(socket);
        let (sender, mut outbox) = mpsc::unbounded_channel();
        body.send_when_ready(News::Up(sender)).await?;
        loop {
            let received = tokio::select! {
                Some(Outgoing { text, written }) = outbox.recv() => {
                    socket.send(Message::text(text)).within(PATIENCE).await??;
                    _ = written.send(());
                    continue;
                }
                received = socket.next() => received.ok_or("the engine closed the connection")?,
            };
            let refuse = |why: &dyn Error| {
                complaints.make(format_args!("refused a frame from {address}: {why}"));
            };
            match received {
                Ok(frame) if frame.is_text() || frame.is_binary() => {
                    match wire::decode(&frame.into_data()) {
                        // One at a time, so that a flood waits in the engine and not in memory.
                        Ok(percept) => handed_over(body, percept).await,
                        Err(why) => refuse(&why),
                    }
                }
                Ok(_) => {}
                Err(why) => {
                    if is_bad_frame(&why) {
                        refuse(&why);
                    }
                    return Err(why.into());
                }
            }
        }
    }
}

/// The handle is not awaited, so that a failure is the body's own report.
async fn handed_over(body: &Addr<RemoteBody>, percept: crate::vesna::Percept) {
    body.act(percept).finished().await;
}

/// Whether the engine broke the rules of WebSockets, after which the link cannot be read.
fn is_bad_frame(error: &tungstenite::Error) -> bool {
    use tungstenite::Error::{Capacity, Protocol, Utf8};
    use tungstenite::error::ProtocolError::ResetWithoutClosingHandshake;

    match error {
        Protocol(ResetWithoutClosingHandshake) => false,
        other => matches!(other, Capacity(_) | Protocol(_) | Utf8(_)),
    }
}

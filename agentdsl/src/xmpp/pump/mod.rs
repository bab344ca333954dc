//! The task that keeps one agent logged in: it serves a connection, and replaces one that breaks.
//!
//! tokio-xmpp's own `StanzaStream` will not do for this. It drops unacknowledged stanzas when a
//! resumption fails, and reads a stranger's stanza to any depth.

mod inbound;
mod ledger;
mod traffic;

use std::collections::VecDeque;
use std::fmt::Display;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{mpsc, oneshot, watch};
use tokio_xmpp::parsers::iq::Iq;
use tokio_xmpp::parsers::{roster, sm};

use self::ledger::Ledger;
pub(super) use self::ledger::Outgoing;
use self::traffic::Traffic;
use super::lines::Lines;
use super::login::{Login, Receipts};
use super::roster::Roster;
use super::session::Line;
use super::stream::{Break, Stream};
use super::{Connection, LoginError, Step};
use crate::remote::transport::{Exchange, Frame};
use crate::sync::lock;
use crate::time::{millis, secs};
use crate::{FailureKind, Peer};

const FIRST_PAUSE: Duration = millis(50);
const LONGEST_PAUSE: Duration = secs(10);

pub(super) struct Pump {
    exchange: Arc<Exchange>,
    lines: Lines,
    line: Arc<Line>,
    login: Login,
    outbox: mpsc::UnboundedReceiver<Outgoing>,
    ledger: Ledger,
    /// `None` between sessions.
    receipts: Option<Receipts>,
    /// How many stanzas have been taken from the server in this session, modulo 2^32.
    taken: u32,
    /// Hashes of the latest messages' senders and ids, now and when a session was last lost.
    recent: VecDeque<u64>,
    earlier: VecDeque<u64>,
    /// Frames for the exchange, and the one that it is busy with.
    arrivals: VecDeque<Frame>,
    delivery: Option<Pin<Box<dyn Future<Output = ()> + Send>>>,
    /// Told when the server has first taken the agent's presence.
    announced: Option<oneshot::Sender<()>>,
    is_leaving: bool,
}

impl Pump {
    /// Logs in, and waits until the server knows that the agent is online.
    pub(super) async fn start(
        exchange: Arc<Exchange>,
        lines: Lines,
        agent: Peer,
        login: Login,
    ) -> Result<Arc<Line>, LoginError> {
        let (sender, outbox) = mpsc::unbounded_channel();
        let line = Arc::new(Line {
            jid: login.jid.clone(),
            agent,
            stanza_size: login.dialer.config.stanza_size,
            outbox: sender,
            leave: watch::Sender::new(false),
            status: Mutex::default(),
            roster: Mutex::default(),
        });
        let admitted = match &line.agent {
            agent if agent.abroad().is_some() => Err(format!("`{agent}` is in another process")),
            agent if agent.0.is_some() && !agent.is_alive() => {
                Err(format!("`{agent}` has stopped"))
            }
            _ if exchange.is_closed() => Err("the node has closed".to_owned()),
            _ => lines.add(&line),
        };
        admitted.map_err(|why| login.error(Step::Account, why))?;

        let (announced, announcement) = oneshot::channel();
        let mut pump = Self {
            exchange,
            lines,
            line: line.clone(),
            login: login.clone(),
            outbox,
            ledger: Ledger::default(),
            receipts: None,
            taken: 0,
            recent: VecDeque::new(),
            earlier: VecDeque::new(),
            arrivals: VecDeque::new(),
            delivery: None,
            announced: Some(announced),
            is_leaving: false,
        };
        let connected = pump.connect(login.account.register).await;
        let (stream, _) = connected.inspect_err(|error| pump.give_up(&error.to_string()))?;
        tokio::spawn(pump.run(stream));
        // Being late is no failure: all the mail that the server had stored comes first.
        match tokio::time::timeout(login.dialer.config.timeout, announcement).await {
            Ok(Err(_)) => Err(login.error(Step::Session, "it ended at once")),
            Ok(Ok(())) | Err(_) => Ok(line),
        }
    }

    async fn run(mut self, mut stream: Stream) {
        let why = loop {
            let Err(broken) = Traffic::new(&mut self, stream).run().await else {
                break "its sender has logged out".to_owned();
            };
            match self.recover(broken).await {
                Ok(next) => stream = next,
                Err(why) => break why,
            }
        };
        self.finish_deliveries().await;
        self.give_up(&why);
    }

    async fn recover(&mut self, broken: Break) -> Result<Stream, String> {
        self.finish_deliveries().await;
        match &broken {
            // Taking the session back would begin an endless contest.
            Break::Ended(condition) if condition.name == "conflict" => {
                return Err(self.refused("it has logged in elsewhere"));
            }
            // Once it is counted, the server will not send it again.
            Break::Unreadable(why) if !self.is_leaving => {
                self.taken = self.taken.wrapping_add(1);
                self.complain(format_args!("skipped a stanza that cannot be read: {why}"));
            }
            _ => {}
        }
        self.tell(Connection::Lost);

        let (departure, patience) = (self.departure(), self.login.dialer.config.timeout);
        let reconnected = tokio::select! {
            reconnected = self.reconnect() => Some(reconnected),
            () = departure => None,
        };
        let reconnected = match reconnected {
            None if self.ledger.is_empty() && self.outbox.is_empty() => None,
            None => tokio::time::timeout(patience, self.reconnect()).await.ok(),
            some => some,
        };
        reconnected
            .unwrap_or_else(|| Err(format!("its sender logged out with no connection ({broken})")))
    }

    async fn reconnect(&mut self) -> Result<Stream, String> {
        let mut pause = FIRST_PAUSE;
        loop {
            // Agents that lost their server together do not all come back at once.
            tokio::time::sleep(pause.mul_f64(rand::random_range(0.5..1.0))).await;
            match self.connect(false).await {
                Ok((stream, news)) => {
                    self.tell(news);
                    return Ok(stream);
                }
                Err(error) if error.is_lasting() => return Err(self.refused(error)),
                Err(error) if pause == LONGEST_PAUSE => {
                    self.complain(format_args!("is still trying: {error}"))
                }
                Err(error) => tracing::debug!(%error, "will try again"),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn connect(&mut self, register: bool) -> Result<(Stream, Connection), LoginError> {
        let (features, mut stream) = self.login.authenticate(register).await?;
        if let Some(Receipts::Counted(Some(id))) = &self.receipts
            && features.stream_management.is_some()
        {
            let request = sm::Resume { h: self.taken, previd: id.clone() };
            let answer = self.login.resume(&mut stream, request).await?;
            let is_sound = answer.taken.is_some_and(|count| self.acknowledge(count));
            if answer.granted && is_sound {
                self.ledger.rewind();
                return Ok((stream, Connection::Resumed));
            }
        }
        if self.receipts.take().is_some() {
            self.complain("could not resume its session, so mail for it may have been lost");
            self.ledger
                .abandon_written("the connection broke, and the session could not be resumed");
            self.edit_roster(Roster::clear);
            self.earlier = self.recent.clone();
        }
        self.receipts = Some(self.login.bind(&features, &mut stream).await?);
        self.taken = 0;
        let roster = Iq::from_get("roster", roster::Roster { ver: None, items: Vec::new() });
        let presence = lock(&self.line.status).stanza();
        self.ledger.begin_with([
            Outgoing::Iq(roster.into()),
            Outgoing::Presence(presence.into(), self.announced.take()),
        ]);
        Ok((stream, Connection::Renewed))
    }

    /// Ends when the agent does, or is logged out.
    fn departure(&self) -> impl Future<Output = ()> + Send + use<> {
        let (ended, mut leave) = (self.line.agent.ended(), self.line.leave.subscribe());
        async move {
            tokio::select! {
                _ = ended => {}
                _ = leave.wait_for(|leave| *leave) => {}
            }
        }
    }

    fn refused(&self, why: impl Display) -> String {
        self.complain(format_args!("is logged out: {why}"));
        self.tell(Connection::Refused);
        format!("its sender is logged out: {why}")
    }

    fn complain(&self, trouble: impl Display) {
        let Line { agent, jid, .. } = &*self.line;
        let agent = if agent.0.is_some() { agent } else { &self.exchange.me };
        self.exchange.complaints.make_for(
            agent,
            FailureKind::Protocol,
            format_args!("`{jid}` {trouble}"),
        );
    }

    /// Fails all that is unsent.
    fn give_up(&mut self, why: &str) {
        self.ledger.abandon_all(why);
        while let Ok(stanza) = self.outbox.try_recv() {
            stanza.fail(why);
        }
    }
}

/// The outbox closes after this, which is what `log_out` waits for.
impl Drop for Pump {
    fn drop(&mut self) {
        self.lines.remove(&self.line);
    }
}

//! From a JID and a password to a session: each step of a login, with an error that names it.

mod credentials;
mod error;
mod tls;

use std::sync::Arc;

use futures_util::SinkExt;
use tokio::io::BufStream;
use tokio::net::TcpStream;
use tokio::sync::OnceCell;
use tokio_rustls::TlsConnector;
use tokio_xmpp::connect::AsyncReadAndWrite;
use tokio_xmpp::jid::BareJid;
use tokio_xmpp::minidom::Element;
use tokio_xmpp::parsers::bind::{BindQuery, BindResponse};
use tokio_xmpp::parsers::iq::Iq;
use tokio_xmpp::parsers::stream_features::StreamFeatures;
use tokio_xmpp::parsers::{ns, sm, starttls};
use xso::AsXml;

use self::credentials::Doorway;
use self::error::Cause;
pub use self::error::{LoginError, Step};
use super::stream::{self, Break, Socket, Stream};
use super::xml::Condition;
use super::{Account, Config, lines};

const PORT: u16 = 5222;

/// It is fixed, so that a restarted program replaces the session that the server still holds for it.
const RESOURCE: &str = "agentdsl";

/// What the logins of one node share.
pub(super) struct Dialer {
    pub config: Config,
    tls: OnceCell<TlsConnector>,
}

impl Dialer {
    pub(super) fn new(config: Config) -> Self {
        Self { config, tls: OnceCell::new() }
    }

    async fn tls(&self) -> Result<&TlsConnector, Cause> {
        let load = || async {
            let roots = self.config.root_certificate.clone();
            tokio::task::spawn_blocking(move || tls::connector(roots.as_deref())).await?
        };
        self.tls.get_or_try_init(load).await
    }
}

/// All that it takes to log one account in, as often as need be.
#[derive(Clone)]
pub(super) struct Login {
    pub dialer: Arc<Dialer>,
    pub account: Account,
    pub jid: BareJid,
    resource: String,
}

/// How the server confirms what it has taken.
pub(super) enum Receipts {
    /// By stream management, with the id for resuming if it allows that.
    Counted(Option<sm::StreamId>),
    /// Only by answering a ping that was sent afterwards.
    Pinged,
}

/// The server's answer to a resumption, with how many of our stanzas it had taken, if it says.
pub(super) struct Resumption {
    pub granted: bool,
    pub taken: Option<u32>,
}

impl Login {
    pub(super) fn new(dialer: Arc<Dialer>, mut account: Account) -> Result<Self, LoginError> {
        let invalid = |why| LoginError::new(&account.jid, Step::Account, why);
        let jid = lines::account(&account.jid).map_err(invalid)?;
        // The library's error would quote the password.
        let password = stringprep::saslprep(&account.password)
            .map_err(|_| invalid("the password has a character that SASL forbids".to_owned()))?;
        account.password = password.into_owned();
        let resource = account.jid.split_once('/').map_or(RESOURCE, |(_, it)| it).to_owned();
        Ok(Self { dialer, account, jid, resource })
    }

    pub(super) async fn authenticate(
        &self,
        register: bool,
    ) -> Result<(StreamFeatures, Stream), LoginError> {
        let (features, plain) = self.step(Step::Connection, self.connect()).await?;
        let (features, mut socket) = self.step(Step::Tls, self.encrypt(&features, plain)).await?;
        let (name, password) =
            (self.jid.node().map_or("", |it| it.as_str()), &self.account.password);
        let mut doorway = Doorway { socket: &mut socket, features: &features, name, password };
        let declined =
            if register { self.step(Step::Registration, doorway.register()).await? } else { None };
        match (self.step(Step::Authentication, doorway.authenticate()).await, declined) {
            (Err(error), Some(why)) if error.is_lasting() => {
                Err(self.error(Step::Registration, why))
            }
            (outcome, _) => outcome,
        }?;
        self.step(Step::Session, async { Ok(self.open(socket).await?) }).await
    }

    /// Begins a new session.
    pub(super) async fn bind(
        &self,
        features: &StreamFeatures,
        stream: &mut Stream,
    ) -> Result<Receipts, LoginError> {
        self.step(Step::Session, async {
            let request = Iq::from_set("bind", BindQuery::new(Some(self.resource.clone())));
            let answer = exchange(stream, &request).await?;
            let bound =
                answer.get_child("bind", ns::BIND).map(|it| BindResponse::try_from(it.clone()));
            let Some(Ok(BindResponse { jid })) = bound else {
                return Err(format!("the server refused ({})", Condition::of(&answer)).into());
            };
            if jid.to_bare() != self.jid {
                return Err(Cause::lasting(format!("the server calls it `{jid}`: log in as that")));
            }
            if features.stream_management.is_none() {
                return Ok(Receipts::Pinged);
            }
            let answer = exchange(stream, &sm::Enable::new().with_resume()).await?;
            Ok(sm::Enabled::try_from(answer).map_or(Receipts::Pinged, |enabled| {
                Receipts::Counted(enabled.id.filter(|_| enabled.resume))
            }))
        })
        .await
    }

    pub(super) async fn resume(
        &self,
        stream: &mut Stream,
        request: sm::Resume,
    ) -> Result<Resumption, LoginError> {
        self.step(Step::Session, async {
            let answer = exchange(stream, &request).await?;
            let taken = answer.attr("h").and_then(|count| count.parse().ok());
            Ok(Resumption { granted: answer.is("resumed", ns::SM), taken })
        })
        .await
    }

    /// Runs one step, within the time limit.
    async fn step<T>(
        &self,
        step: Step,
        work: impl Future<Output = Result<T, Cause>>,
    ) -> Result<T, LoginError> {
        let limit = self.dialer.config.timeout;
        let late = |_| Err(format!("`{}` did not answer within {limit:?}", self.server()).into());
        let outcome = tokio::time::timeout(limit, work).await.unwrap_or_else(late);
        outcome.map_err(|cause| self.error(step, cause))
    }

    pub(super) fn error(&self, step: Step, cause: impl Into<Cause>) -> LoginError {
        LoginError::new(&self.jid, step, cause)
    }

    fn server(&self) -> String {
        let by_default = || format!("{}:{PORT}", self.jid.domain());
        self.dialer.config.server.clone().unwrap_or_else(by_default)
    }

    async fn connect(&self) -> Result<(StreamFeatures, Stream<BufStream<TcpStream>>), Cause> {
        let (server, domain) = (self.server(), self.jid.domain());
        let socket = TcpStream::connect(&server).await.map_err(|why| {
            format!(
                "`{server}`: {why}. Start the server, or give its `host:port` to `Config::server`"
            )
        })?;
        socket.set_nodelay(true)?;
        let opened = self.open(BufStream::new(socket)).await;
        Ok(opened.map_err(|why| format!("{why}. Is `{server}` the XMPP server of `{domain}`?"))?)
    }

    async fn encrypt(
        &self,
        features: &StreamFeatures,
        mut plain: Stream<BufStream<TcpStream>>,
    ) -> Result<(StreamFeatures, Socket), Cause> {
        let connector = self.dialer.tls().await?;
        if !features.can_starttls() {
            return Err("the server does not offer STARTTLS: give it a certificate".into());
        }
        plain.send(&starttls::Request).await?;
        if !stream::read(&mut plain).await?.is("proceed", ns::TLS) {
            return Err("the server refused STARTTLS: see its log".into());
        }
        let socket = plain.into_inner().into_inner();
        let socket = tls::secure(connector, self.jid.domain().as_str(), socket).await?;
        let (features, stream) = self.open(BufStream::new(socket)).await?;
        Ok((features, stream.into_inner()))
    }

    async fn open<Io: AsyncReadAndWrite>(
        &self,
        io: Io,
    ) -> Result<(StreamFeatures, Stream<Io>), Break> {
        stream::open(io, self.jid.domain().as_str(), self.dialer.config.timeouts()).await
    }
}

async fn exchange(stream: &mut Stream, request: &(impl AsXml + Sync)) -> Result<Element, Break> {
    stream.send(request).await?;
    stream::read(stream).await
}

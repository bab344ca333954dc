//! The exchanges that involve the password: registration and SASL.
//!
//! tokio-xmpp logs all that passes through its streams, so these use the socket directly.

use sasl::client::Mechanism;
use sasl::client::mechanisms::{Plain, Scram};
use sasl::common::Credentials;
use sasl::common::scram::{Sha1, Sha256};
use tokio::io::AsyncWriteExt;
use tokio_xmpp::minidom::Element;
use tokio_xmpp::parsers::ibr::LegacyQuery;
use tokio_xmpp::parsers::iq::Iq;
use tokio_xmpp::parsers::ns;
use tokio_xmpp::parsers::sasl::{Auth, Challenge, Response, Success};
use tokio_xmpp::parsers::stream_features::StreamFeatures;
use xso::AsXml;

use super::error::Cause;
use crate::xmpp::stream::{Socket, read_unlogged};
use crate::xmpp::xml::Condition;

type AnyMechanism = Box<dyn Mechanism + Send>;

/// A stream that is open and encrypted, whose owner is yet to be proved.
pub(super) struct Doorway<'a> {
    pub socket: &'a mut Socket,
    pub features: &'a StreamFeatures,
    pub name: &'a str,
    pub password: &'a str,
}

impl Doorway<'_> {
    /// Creates the account. If the server declines, the account may exist all the same, so this
    /// gives the reason for the caller to use if authentication fails.
    pub(super) async fn register(&mut self) -> Result<Option<String>, Cause> {
        let query = LegacyQuery {
            username: Some(self.name.to_owned()),
            password: Some(self.password.to_owned()),
            ..LegacyQuery::default()
        };
        let answer = self.exchange(Iq::from_set("register", query)).await?;
        let refusal = (answer.attr("type") != Some("result")).then(|| Condition::of(&answer));
        Ok(refusal.filter(|it| it.name != "conflict").map(|condition| {
            format!(
                "the server refused to create the account ({condition}). Have its administrator \
                 create it; if it exists, check the password"
            )
        }))
    }

    pub(super) async fn authenticate(&mut self) -> Result<(), Cause> {
        let mut mechanism = self.mechanism()?;
        let first = Auth { mechanism: mechanism.name().parse()?, data: mechanism.initial() };
        let mut answer = self.exchange(first).await?;
        while answer.is("challenge", ns::SASL) {
            let challenge = Challenge::try_from(answer)?;
            // Deriving a key is slow by design.
            let respond = move || (mechanism.response(&challenge.data), mechanism);
            let data;
            (data, mechanism) = tokio::task::spawn_blocking(respond).await?;
            answer = self.exchange(Response { data: data? }).await?;
        }
        if answer.is("success", ns::SASL) {
            return Ok(mechanism.success(&Success::try_from(answer)?.data)?);
        }
        let condition = Condition::of(&answer);
        Err(match condition.name.as_str() {
            "not-authorized" | "account-disabled" | "credentials-expired" => {
                Cause::lasting(format!(
                    "the server refused the name or the password ({condition}). Check them, or \
                     create the account with `Account::register`"
                ))
            }
            _ => format!("the server answered {condition}").into(),
        })
    }

    /// The strongest that the server offers.
    fn mechanism(&self) -> Result<AnyMechanism, Cause> {
        let offered = &self.features.sasl_mechanisms;
        let credentials =
            |name: &str| Credentials::default().with_username(name).with_password(self.password);
        let escaped = self.name.replace('=', "=3D").replace(',', "=2C");
        Ok(if offered.contains("SCRAM-SHA-256") {
            Box::new(Scram::<Sha256>::from_credentials(credentials(&escaped))?)
        } else if offered.contains("SCRAM-SHA-1") {
            Box::new(Scram::<Sha1>::from_credentials(credentials(&escaped))?)
        } else if offered.contains("PLAIN") {
            Box::new(Plain::from_credentials(credentials(self.name))?)
        } else {
            return Err(format!("the server offers {offered:?}: turn on SCRAM or PLAIN").into());
        })
    }

    async fn exchange(&mut self, request: impl AsXml) -> Result<Element, Cause> {
        self.socket.write_all(&xso::to_vec(&request)?).await?;
        self.socket.flush().await?;
        Ok(read_unlogged(self.socket).await?)
    }
}

//! A frame as a `<message>` stanza, in whichever of three forms its recipient reads.

mod spade;

use std::borrow::Cow;

use serde_json::Value;
use serde_json::value::to_raw_value;
use tokio_xmpp::jid::{BareJid, Jid};
use tokio_xmpp::minidom::Element;
use tokio_xmpp::parsers::ns;
use xso::AsXml;

use self::spade::Form;
use super::agentspeak;
use super::xml::check_text;
use crate::Message;
use crate::remote::transport::{Frame, MESSAGE, Verb};

const OURS: &str = "urn:agentdsl:frame:1";

const ILLOCUTIONS: [(Verb, &str); 3] =
    [(Verb::Tell, "tell"), (Verb::Untell, "untell"), (Verb::Achieve, "achieve")];

/// What a recipient reads, apart from a [`Message`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Frames,
    SpadeBdi,
}

#[derive(AsXml)]
#[xml(namespace = ns::JABBER_CLIENT, name = "message")]
pub(super) struct Mail {
    #[xml(attribute = "type")]
    kind: &'static str,
    /// Random, so that no stranger can forge its bounce. A request's number follows a dash.
    #[xml(attribute)]
    pub id: String,
    #[xml(attribute)]
    pub to: Jid,
    #[xml(extract(default, fields(text(type_ = String))))]
    body: Option<String>,
    #[xml(child(default))]
    form: Option<Form>,
    #[xml(extract(default, namespace = OURS, fields(text(type_ = String))))]
    frame: Option<String>,
}

impl Mail {
    pub(super) fn new(frame: &Frame, to: &BareJid, dialect: Dialect) -> Result<Self, String> {
        let request =
            frame.id.filter(|_| matches!(frame.verb, Verb::Send | Verb::Achieve | Verb::Facts));
        let request = request.map(|number| format!("-{number}")).unwrap_or_default();
        let id = format!("{:016x}{request}", rand::random::<u64>());
        let mail =
            Self { kind: "chat", id, to: to.clone().into(), body: None, form: None, frame: None };
        if (frame.verb, &*frame.name, frame.id) == (Verb::Send, MESSAGE, None) {
            mail.carrying(serde_json::from_str(frame.value.get()).map_err(|why| why.to_string())?)
        } else if dialect == Dialect::SpadeBdi {
            mail.carrying(for_spade_bdi(frame)?)
        } else {
            let json = serde_json::to_string(frame).map_err(|why| why.to_string())?;
            // Of the characters that XML forbids, these are the two that JSON leaves unescaped.
            let json = json.replace('\u{fffe}', "\\ufffe").replace('\u{ffff}', "\\uffff");
            Ok(Self { frame: Some(json), ..mail })
        }
    }

    fn carrying(self, Message { to, body, thread, metadata, .. }: Message) -> Result<Self, String> {
        check_text("its body", &body)?;
        // A reply goes to the resource that asked.
        let resource = Jid::new(&to).ok().filter(|it| it.to_bare() == self.to);
        let form = Form::new(thread, metadata)?;
        Ok(Self { to: resource.unwrap_or(self.to), body: Some(body), form, ..self })
    }
}

/// The number of the request that a stanza with this id carried.
pub(super) fn request_in(id: &str) -> Option<u64> {
    id.split_once('-')?.1.parse().ok()
}

fn for_spade_bdi(frame: &Frame) -> Result<Message, String> {
    let illocution = ILLOCUTIONS.iter().find(|(verb, _)| *verb == frame.verb);
    let (_, force) = illocution
        .ok_or("a spade-bdi agent takes only `tell`, `untell`, `achieve` and a posted `Message`")?;
    let arguments: Vec<Value> =
        serde_json::from_str(frame.value.get()).map_err(|why| why.to_string())?;
    let literal = agentspeak::write(&frame.name, &arguments)?;
    Ok(Message::new("", literal).meta("performative", "BDI").meta("ilf_type", *force))
}

/// The frame in a stanza, if it has one. Only the server's word is taken for who sent it to whom.
pub(super) fn read(stanza: &Element, from: &Jid, to: &BareJid) -> Result<Option<Frame>, String> {
    let frame = if let Some(json) = stanza.get_child("frame", OURS) {
        serde_json::from_str(&json.text()).map_err(|why| format!("it is ill-formed: {why}"))?
    } else if let Some(message) = spade::read(stanza) {
        from_spade(Message { to: to.to_string(), sender: from.to_string(), ..message })?
    } else {
        return Ok(None);
    };
    Ok(Some(Frame { to: to.to_string(), from: Some(from.to_string()), ..frame }))
}

fn from_spade(message: Message) -> Result<Frame, String> {
    let has = |key, value| message.metadata.get(key).is_some_and(|it| it == value);
    let illocution = ILLOCUTIONS.iter().find(|(_, force)| has("ilf_type", *force));
    let (verb, name, value) = match illocution.filter(|_| has("performative", "BDI")) {
        Some((verb, force)) => {
            let unreadable =
                |why| format!("its `{force}` is no AgentSpeak literal that can be used: {why}");
            let (name, arguments) = agentspeak::read(&message.body).map_err(unreadable)?;
            (*verb, name.to_owned().into(), to_raw_value(&arguments))
        }
        None => (Verb::Send, Cow::Borrowed(MESSAGE), to_raw_value(&message)),
    };
    Ok(Frame::new(verb, String::new(), name, value.map_err(|why| why.to_string())?))
}

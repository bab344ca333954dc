//! Decides whether what has arrived may reach an agent, and hands it over.

use std::net::SocketAddr;
use std::sync::Arc;

use super::codec::BadValue;
use super::node::Exchange;
use super::remote::RemotePlayer;
use super::wire::{self, Entry, Message, Meta};
use crate::Peer;
use crate::mail::error::Refusal;

/// Why a datagram, or one entry of it, was refused.
#[derive(Debug, thiserror::Error)]
pub(super) enum Rejection {
    #[error("it is not a JSON array: {0}")]
    NotAnArray(serde_json::Error),
    #[error("it is not a message: {0}")]
    NotAMessage(serde_json::Error),
    #[error("it is a receipt, and no player is at that address")]
    StrayReceipt,
    #[error("there is no space named `{0}`")]
    UnknownSystem(String),
    #[error("the space `{0}` lacks a player")]
    NotReady(String),
    #[error("the protocol `{0}` has no message `{1}`")]
    UnknownSchema(&'static str, String),
    #[error("`{0}` does not go from a remote player to a local one")]
    WrongDirection(&'static str),
    #[error("`{0}` may come only from `{1}`")]
    WrongSender(&'static str, Peer),
    #[error("in `{0}`, {1}")]
    BadValue(&'static str, BadValue),
    #[error("{0}")]
    Undelivered(crate::Failure),
}

pub(super) fn receive(
    exchange: &Exchange,
    datagram: &[u8],
    source: SocketAddr,
    mut reject: impl FnMut(Rejection),
) {
    let entries = match wire::unpack(datagram) {
        Ok(entries) => entries,
        Err(why) => return reject(Rejection::NotAnArray(why)),
    };
    let link = exchange.link(source);
    for entry in entries {
        match (entry, &link) {
            (Err(why), _) => reject(Rejection::NotAMessage(why)),
            (Ok(Entry::Receipt(_)), None) => reject(Rejection::StrayReceipt),
            (Ok(Entry::Receipt(receipt)), Some(link)) => link.take_receipt(receipt),
            // A copy means that its receipt was lost. By now its recipient may well have stopped.
            (Ok(Entry::Message(message)), Some(link))
                if let Some(stamp) = message.meta.stamp
                    && link.has_taken(stamp) =>
            {
                link.acknowledge(stamp);
            }
            (Ok(Entry::Message(message)), _) => {
                deliver(exchange, message, source).unwrap_or_else(&mut reject);
            }
        }
    }
}

/// Gives a message to all of its local recipients, or to none.
fn deliver(exchange: &Exchange, message: Message<'_>, source: SocketAddr) -> Result<(), Rejection> {
    let Message { schema: name, payload, meta: Meta { system, stamp } } = message;
    let space = exchange.space(&system).ok_or_else(|| Rejection::UnknownSystem(system.into()))?;
    let cast = space.only_cast().ok_or_else(|| Rejection::NotReady(space.name.clone()))?;
    let mut messages = space.schema.messages.iter().enumerate();
    let (index, schema) = messages
        .find(|(_, message)| message.name == name)
        .ok_or_else(|| Rejection::UnknownSchema(space.schema.name, name.into()))?;

    let port = |role: usize| &*cast.players[role].port;
    let recipients = schema.recipients.iter().map(|role| port(*role));
    let recipients: Vec<_> = recipients.filter(|it| RemotePlayer::behind(*it).is_none()).collect();
    let sender = (schema.sender.map(port).and_then(RemotePlayer::behind))
        .filter(|_| !recipients.is_empty())
        .ok_or(Rejection::WrongDirection(schema.name))?;
    if !(sender.is_reached_through(exchange) && sender.link().could_have_sent(source, stamp)) {
        return Err(Rejection::WrongSender(schema.name, sender.link().peer.clone()));
    }

    let instance = sender.codec.decode(cast.clone(), index, &payload);
    let instance = Arc::new(instance.map_err(|why| Rejection::BadValue(schema.name, why))?);
    for recipient in &recipients {
        match recipient.check_room() {
            Ok(()) => {}
            // With no receipt it will be sent again, so nothing is lost yet.
            Err(Refusal::Full) if stamp.is_some() => return Ok(()),
            Err(why) => {
                return Err(Rejection::Undelivered(why.failure(&instance, &recipient.peer())));
            }
        }
    }
    match stamp {
        Some(stamp) => sender.link().acknowledge(stamp),
        None => sender.link().expect_no_receipts(),
    }
    recipients.iter().for_each(|recipient| recipient.deliver(&instance));
    Ok(())
}

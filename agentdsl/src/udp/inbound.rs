//! Decides whether what has arrived may reach an agent, and hands it over.

use std::any::Any;
use std::net::SocketAddr;

use super::node::Station;
use super::transport::Way;
use super::wire::{self, Entry, Message, Meta};
use crate::mail::error::Refusal;
use crate::remote::roles;

/// Why a datagram, or one entry of it, was refused.
#[derive(Debug, thiserror::Error)]
pub(super) enum Rejection {
    #[error("it is not a JSON array: {0}")]
    NotAnArray(serde_json::Error),
    #[error("it is not a message: {0}")]
    NotAMessage(serde_json::Error),
    #[error("it is a receipt, and no player is at that address")]
    StrayReceipt,
    #[error("the space `{0}` lacks a player")]
    NotReady(String),
    #[error(transparent)]
    Refused(#[from] roles::Rejection),
    #[error("{0}")]
    Undelivered(crate::Failure),
}

pub(super) fn receive(
    station: &Station,
    datagram: &[u8],
    source: SocketAddr,
    mut reject: impl FnMut(Rejection),
) {
    let entries = match wire::unpack(datagram) {
        Ok(entries) => entries,
        Err(why) => return reject(Rejection::NotAnArray(why)),
    };
    let link = station.link(source);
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
                deliver(station, message, source).unwrap_or_else(&mut reject);
            }
        }
    }
}

/// Gives a message to all of its local recipients, or to none.
fn deliver(station: &Station, message: Message<'_>, source: SocketAddr) -> Result<(), Rejection> {
    let Message { schema: name, payload, meta: Meta { system, stamp } } = message;
    let space = station.exchange.spaces.named(&system)?;
    let cast = space.only_cast().ok_or_else(|| Rejection::NotReady(space.name.clone()))?;
    let mut way = None;
    let (instance, recipients) =
        station.exchange.read_role_message(&cast, (&name, &payload), |sender| {
            way = (sender.link() as &dyn Any).downcast_ref::<Way>();
            way.is_some_and(|way| way.link.could_have_sent(source, stamp))
        })?;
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
    way.iter().for_each(|Way { link, .. }| match stamp {
        Some(stamp) => link.acknowledge(stamp),
        None => link.expect_no_receipts(),
    });
    recipients.iter().for_each(|recipient| recipient.deliver(&instance));
    Ok(())
}
